name: Correct by Construction
description: Judges a pull request by its own tests, and passes only if it may merge without a person.
branding:
  icon: check-circle
  color: green

inputs:
  max-risk:
    description: A verified change whose risk is higher is held until a person approves it (low, medium or high).
    default: medium
  base:
    description: The commit that the change is compared with. By default, it follows from the event.
    default: ""
  intent:
    description: What the change claims (change, fix, refactor or delete).
    default: change
  isolation:
    description: With auto, checks run under bubblewrap where the runner allows that. Or required, or off. The default is that of the operator's config, or else auto.
    default: ""
  arguments:
    description: Further arguments of `cbc ci`, one a line.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: .
  artifact:
    description: The name of the artifact that holds the attestation and the reports. Empty uploads none.
    default: cbc
  token:
    description: Fetches the base, and reads the reviews. It needs no write access.
    default: ${{ github.token }}

outputs:
  verdict:
    description: VERIFIED, FALSIFIED, TIMED_OUT or UNPROVEN.
    value: ${{ steps.gate.outputs.verdict }}
  risk:
    description: low, medium or high.
    value: ${{ steps.gate.outputs.risk }}
  outcome:
    description: admitted, held or refused.
    value: ${{ steps.gate.outputs.outcome }}
  reports:
    description: The folder with attestation.json, run_ledger.json, result.json, findings.sarif and junit.xml.
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Find the base
      id: base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        NAMED_BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        QUEUE_BRANCH: ${{ github.event.merge_group.head_ref }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/action/find-base.sh"

    - name: Build cbc
      shell: bash
      env:
        ISOLATION: ${{ inputs.isolation }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Judge the change
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.base.outputs.base }}
        MAX_RISK: ${{ inputs.max-risk }}
        INTENT: ${{ inputs.intent }}
        ISOLATION: ${{ inputs.isolation }}
        ARGUMENTS: ${{ inputs.arguments }}
        CBC_FORGE_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/action/judge.sh"

    - name: Upload the attestation
      if: ${{ !cancelled() && inputs.artifact != '' && steps.gate.outputs.reports != '' }}
      # Enterprise Server and Gitea 1.25 refuse this version, and that must not fail a change that is verified.
      continue-on-error: ${{ github.server_url != 'https://github.com' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.reports }}
        overwrite: true
