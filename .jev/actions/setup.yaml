description: Install the development dependencies in .venv
run:
  - python3 -m venv .venv
  - .venv/bin/pip install --quiet --editable '.[test]'
accept:
  - run: .venv/bin/pytest --version
