description: Check the code style with ruff
examples: [check the code style, run the linter, look for unused imports]
effect: check
run: ruff check
inputs: ["*.py", pyproject.toml]
hooks: [pre-commit]
