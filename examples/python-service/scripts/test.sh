#!/usr/bin/env bash
# Run the unit tests and keep their report in var/.
set -euo pipefail

mkdir -p var
python3 -m unittest discover -s tests "$@" 2>&1 | tee var/test-report.txt
