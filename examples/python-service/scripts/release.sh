#!/usr/bin/env bash
# Install the build as releases/N and point releases/current at it.
set -euo pipefail

if [[ ! -f dist/greeter.pyz ]]; then
  echo "There is no build to release" >&2
  exit 1
fi

number=1
while [[ -e releases/$number ]]; do number=$((number + 1)); done
mkdir -p "releases/$number"
cp dist/greeter.pyz "releases/$number/"
if [[ -L releases/current ]]; then
  readlink releases/current > "releases/$number/previous"
fi
ln -sfn "$number" releases/current
echo "Release $number is current"
