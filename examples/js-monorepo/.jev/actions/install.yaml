description: Install the dependencies and link the workspaces
run: npm ci --no-audit --no-fund
# Skipped as a need while these files are unchanged and the links are still there.
inputs: [package.json, package-lock.json, packages/*/package.json]
accept:
  - file: node_modules/@shop/money/package.json
