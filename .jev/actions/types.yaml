description: Check the types with mypy
aliases: [typecheck]
effect: check
run: mypy
inputs: [jevdo, pyproject.toml]
