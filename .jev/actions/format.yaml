description: Format the code and apply the linter's fixes
aliases: [fmt]
run:
  - ruff check --fix-only
  - ruff format
