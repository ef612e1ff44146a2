description: Run the unit tests
effect: check
run: scripts/test.sh "$@"
inputs: [greeter, tests]
hooks: [pre-push]
