description: Check that the code is formatted, without changing it
effect: check
run: ruff format --check
hooks: [pre-commit]
