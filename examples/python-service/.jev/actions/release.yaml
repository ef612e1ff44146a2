description: Release the service locally, as the new current version
needs: [test, build]
run: scripts/release.sh
accept:
  - run: cmp dist/greeter.pyz releases/current/greeter.pyz
