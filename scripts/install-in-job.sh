#!/usr/bin/env bash
# For action.yml: install this copy of jev in an environment of its own, once a job.
set -euo pipefail

home="$RUNNER_TEMP/jev-$(cksum <<< "$GITHUB_ACTION_PATH" | cut -d ' ' -f 1)"

if [[ ! -x $home/bin/jev ]]; then
  # The job's index and proxy apply. Its rules on what to install, and where, are about its own packages.
  unset PIP_CONSTRAINT PIP_NO_DEPS PIP_PREFIX PIP_PYTHON PIP_REQUIRE_HASHES PIP_TARGET PIP_USER PYTHONHOME PYTHONPATH
  "${JEV_PYTHON:-python3}" -I -m venv "$home/venv"
  "$home/venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-compile "${GITHUB_ACTION_PATH}[ci]"
  # Only jev goes on PATH: the environment's python and pip would shadow the job's.
  mkdir -p "$home/bin"
  ln -sf "$home/venv/bin/jev" "$home/bin/jev"
fi

echo "$home/bin" >> "$GITHUB_PATH"
echo "python=$home/venv/bin/python" >> "$GITHUB_OUTPUT"
