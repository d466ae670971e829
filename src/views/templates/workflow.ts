import { isHostedByGitHub } from "../../core/forge/destination.js";

/** By the file at the root that calls for it. Of each group, the first that fits is taken. */
const INSTALLS: readonly Readonly<Record<string, string>>[] = [
  {
    "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
    "yarn.lock": "corepack enable && yarn install",
    "package-lock.json": "npm ci",
  },
  {
    "uv.lock": "pipx install uv && uv sync --frozen",
    "requirements.txt": "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
  },
  { "go.sum": "go mod download" },
  { "Cargo.lock": "cargo fetch" },
];

/** The commands that install the packages of a project with these files. */
export function installCommands(files: readonly string[]): string[] {
  return INSTALLS.flatMap((group) => Object.entries(group).find(([file]) => files.includes(file))?.[1] ?? []);
}

export function installSteps(files: readonly string[]): string {
  return installCommands(files)
    .map((command) => `      - run: ${command}\n`)
    .join("");
}

/** The Action cannot do this itself: github.com fails a job that so much as names version 3. */
const UPLOAD_WITH_V3 = `          artifact: ""
      # Enterprise Server and Gitea 1.25 refuse later versions.
      - uses: actions/upload-artifact@v3-node20
        if: \${{ !cancelled() && steps.cbc.outputs.reports != '' }}
        with:
          name: cbc
          path: \${{ steps.cbc.outputs.reports }}
`;

/** A GitHub workflow that gates every pull request of a project with these files. `action` is as `uses` takes it. */
export function workflowOf(action: string, files: readonly string[], forgeUrl: string): string {
  return `name: cbc

# Never pull_request_target: the checks run the pull request's code, which must get no secrets.
# A merge queue wants the verdict on its own commit too.
on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: read

concurrency:
  group: cbc-\${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Install here what the project's checks need.
${installSteps(files)}      - uses: ${action}
        id: cbc
        with:
          max-risk: medium
${isHostedByGitHub(forgeUrl) ? "" : UPLOAD_WITH_V3}`;
}
