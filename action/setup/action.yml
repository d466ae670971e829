name: Set up Correct by Construction
description: Builds cbc, and puts it on the PATH of the job's later steps.

inputs:
  isolation:
    description: Unless it is off, bubblewrap is installed where that can be done.
    default: auto

runs:
  using: composite
  steps:
    - name: Build cbc
      shell: bash
      env:
        ISOLATION: ${{ inputs.isolation }}
      run: bash "$GITHUB_ACTION_PATH/../install.sh"

    - name: Put it on the PATH
      shell: bash
      run: |
        mkdir -p "$RUNNER_TEMP/cbc-bin"
        ln -sf "$GITHUB_ACTION_PATH/../../bin/cbc.js" "$RUNNER_TEMP/cbc-bin/cbc"
        echo "$RUNNER_TEMP/cbc-bin" >>"$GITHUB_PATH"
