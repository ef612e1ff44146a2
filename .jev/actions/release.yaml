description: "Release a new version: bump it, update the changelog, build and tag"
examples: [cut a release]
effect: irreversible
needs: [verify-before-push]
params:
  bump:
    description: The part of the version to raise
    choices: [patch, minor, major]
    default: patch
run: python3 scripts/release.py "$bump"
accept:
  - run: git describe --exact-match
  - file: dist/*.whl
  - file: dist/*.tar.gz
