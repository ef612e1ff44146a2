description: Build the wheel and the source distribution
run: uv build
accept:
  - file: dist/*.whl
  - file: dist/*.tar.gz
