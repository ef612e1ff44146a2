description: Build the service into one executable file
run: python3 scripts/build.py
accept:
  - file: dist/greeter.pyz
