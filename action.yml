name: jev
description: Check a repository's library of reviewed Actions, and run a request with it.
branding:
  icon: check-circle
  color: green

inputs:
  request:
    description: What to do, by name or in plain words. Without one, the library is only checked.
    default: ""
  project:
    description: One project of a monorepo.
    default: ""
  params:
    description: Parameter values, one NAME=VALUE a line.
    default: ""
  args:
    description: Arguments for one named Action, one a line.
    default: ""
  confirm:
    description: Confirm an irreversible Action that the request names.
    default: "false"
  check:
    description: Check the whole library first. Without it, Actions that are not reviewed are still refused.
    default: "true"
  working-directory:
    description: Where the repository is checked out.
    default: "."
  python:
    description: A Python 3.11+ on the runner to install jev with. By default one is set up, for jev alone.
    default: ""

outputs:
  outcome:
    description: passed, failed, unverified, declined, refused or invalid.
    value: ${{ steps.jev.outputs.outcome }}
  receipts:
    description: The run's receipts, as a JSON list.
    value: ${{ steps.jev.outputs.receipts }}
  matrix:
    description: When there is no request, the library's checks as a job matrix.
    value: ${{ steps.jev.outputs.matrix }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install jev
      shell: bash
      env:
        JEV_PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/scripts/install-in-job.sh"

    # Inputs travel as variables, never as shell text. -I keeps the job's PYTHONPATH and files out of jev's imports.
    - id: jev
      name: Run jev
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        JEV_PYTHON: ${{ steps.install.outputs.python }}
        JEV_INPUT_REQUEST: ${{ inputs.request }}
        JEV_INPUT_PROJECT: ${{ inputs.project }}
        JEV_INPUT_PARAMS: ${{ inputs.params }}
        JEV_INPUT_ARGS: ${{ inputs.args }}
        JEV_INPUT_CONFIRM: ${{ inputs.confirm }}
        JEV_INPUT_CHECK: ${{ inputs.check }}
      run: exec "$JEV_PYTHON" -I -m jevdo github
