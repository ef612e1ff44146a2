#!/usr/bin/env bash
# Point releases/current at the release that it replaced.
set -euo pipefail

if [[ ! -f releases/current/previous ]]; then
  echo "There is no earlier release to go back to" >&2
  exit 1
fi

previous=$(< releases/current/previous)
ln -sfn "$previous" releases/current
echo "Release $previous is current again"
