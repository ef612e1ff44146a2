description: Run the test suite
effect: check
run: pytest --numprocesses auto
timeout: 45m
