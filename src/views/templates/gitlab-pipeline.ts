import { installCommands } from "./workflow.js";

export const GITLAB_JOB_FILE = ".gitlab/cbc.yml";
export const GITLAB_PIPELINE = `include:\n  - local: ${GITLAB_JOB_FILE}\n`;

/** A GitLab job that gates every merge request of a project with these files. `source` is OWNER/REPO@REF on GitHub. */
export function gitlabJobOf(source: string, files: readonly string[]): string {
  const [repository, ref] = source.split("@");
  const installs = installCommands(files).map((command) => `    - ${command}\n`);
  return `cbc:
  # Any image will do that has git, Node 20.19 or later, and what the project's checks need.
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  timeout: 30m
  variables:
    # All of the history, since a file's risk depends on how often it has changed.
    GIT_DEPTH: "0"
    CBC_SOURCE: https://github.com/${repository}.git
    CBC_REF: ${JSON.stringify(ref)}
  before_script:
    - cbc_folder=$(mktemp -d)
    - git -C "$cbc_folder" init --quiet
    - git -C "$cbc_folder" fetch --quiet --depth=1 "$CBC_SOURCE" "$CBC_REF"
    - git -C "$cbc_folder" checkout --quiet FETCH_HEAD
    - node "$cbc_folder/scripts/set-up.js"
    # Install here what the project's checks need.
${installs.join("")}  script:
    # Only a pipeline for merged results has the target's commit, and it runs on a merge with that.
    - >-
      node "$cbc_folder/bin/cbc.js" ci --head HEAD --max-risk medium
      --base "\${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      --junit cbc-reports/junit.xml --codequality cbc-reports/codequality.json --result cbc-reports/result.json
  artifacts:
    when: always
    paths: [cbc-reports]
    reports:
      junit: cbc-reports/junit.xml
      codequality: cbc-reports/codequality.json
`;
}
