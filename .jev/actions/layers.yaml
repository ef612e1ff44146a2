description: Check that imports between the layers point one way
examples: [check the architecture]
effect: check
run: lint-imports --no-cache
inputs: [jevdo, pyproject.toml]
