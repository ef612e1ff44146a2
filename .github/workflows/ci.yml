name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  library:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.jev.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
      - id: jev
        uses: ./

  checks:
    name: ${{ matrix.name }}
    needs: library
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.library.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install --editable '.[test]'
      - uses: ./
        with:
          request: ${{ matrix.action }}
          project: ${{ matrix.project }}
          params: ${{ matrix.params }}
          check: false

  # Plain steps, so that a broken action.yml is reported by something that does not depend on it.
  lint-workflows:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install check-jsonschema
      - run: check-jsonschema --builtin-schema vendor.github-actions action.yml
      - run: check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
