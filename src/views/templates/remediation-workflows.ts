// The files with which GitHub Actions works a team's remediations. They decide nothing: each step only calls cbc.
import { installSteps } from "./workflow.js";

export const JOB_WORKFLOW = "cbc-remediate.yml";
/** Below `actions`, a change to it is one to CI, and so waits for a person. */
const CONFIG = ".github/actions/cbc/config.yaml";

export interface RemediationTerms {
  /** cbc's own Action, as `uses` takes it. */
  action: string;
  /** The project's. */
  files: readonly string[];
  forgeUrl: string;
  branch: string;
}

const CHECKOUT = `      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false`;

const SECRETS = `          CBC_STORE: \${{ secrets.CBC_STORE }}
          CBC_FORGE_TOKEN: \${{ secrets.CBC_FORGE_TOKEN }}
          # Or, in place of that token, a GitHub App.
          CBC_FORGE_APP_ID: \${{ vars.CBC_FORGE_APP_ID }}
          CBC_FORGE_APP_PRIVATE_KEY: \${{ secrets.CBC_FORGE_APP_PRIVATE_KEY }}`;

/** Each file's text, by its path. */
export function remediationFiles({ action, files, forgeUrl, branch }: RemediationTerms): Record<string, string> {
  const setUp = `      - uses: ${action.replace("@", "/action/setup@")}`;
  return {
    ".github/workflows/cbc-dispatch.yml": `name: cbc dispatch

on:
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: cbc-dispatch

jobs:
  dispatch:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
${CHECKOUT}
${setUp}
        with:
          isolation: "off"
      - run: cbc actions dispatch --config ${CONFIG}
        env:
${SECRETS}
`,

    [`.github/workflows/${JOB_WORKFLOW}`]: `name: cbc remediate
# The dispatcher knows its jobs by the ticket at the end.
run-name: Remediate \${{ inputs.task }} \${{ inputs.ticket }}

on:
  workflow_dispatch:
    inputs:
      task:
        description: The task's id
        required: true
      ticket:
        description: Leave it empty
        required: false

permissions:
  contents: read

concurrency: cbc-remediate-\${{ inputs.task }}

jobs:
  remediate:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
${CHECKOUT}
      # Install here what the project's checks need, and the agents that your tasks name.
${installSteps(files)}      - run: npm install --global @anthropic-ai/claude-code
      # Ubuntu forbids the user namespaces that keep an agent and its tests away from this job's secrets.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
${setUp}
      - run: cbc actions work --config ${CONFIG} -- "$TASK"
        env:
          TASK: \${{ inputs.task }}
${SECRETS}
          ANTHROPIC_API_KEY: \${{ secrets.ANTHROPIC_API_KEY }}
`,

    [CONFIG]: `# The operator's config for cbc's jobs on GitHub Actions.

# With \`branch\` nothing is pushed, and \`cbc apply ID --branch\` fetches the result from the store.
delivery: pull-request
forge:
  url: ${JSON.stringify(forgeUrl)}
  branch: ${JSON.stringify(branch)}

# For a task, over all of its runs.
budget:
  cost_usd: 10
`,
  };
}
