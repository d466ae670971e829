import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { PROJECT_FILES } from "../../config/project-config.js";
import { UsageError } from "../../core/errors.js";
import type { Difference } from "../../core/ports/judge.js";
import { detectCommands, projectAt } from "../../runners/detect.js";
import type { Detected } from "../../runners/runner.js";
import { readIfPresent, writeAtomically } from "../../system/files.js";
import { GITLAB_JOB_FILE, GITLAB_PIPELINE, gitlabJobOf } from "../../views/templates/gitlab-pipeline.js";
import { remediationFiles } from "../../views/templates/remediation-workflows.js";
import { workflowOf } from "../../views/templates/workflow.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { targetBranchOf } from "../forge/forge.js";
import { openProject } from "../session/project.js";
import { type Options, withSession } from "../session/session.js";
import { tryChecks } from "./try-checks.js";

export interface Initialised {
  store: string;
  file: string;
  /** False if the file was there already. It is never overwritten. */
  written: boolean;
  checks: Detected[];
  /** Where those checks fare otherwise in a workspace than in the checkout. They are run only if the file is written. */
  differences: Difference[];
  /** With `github` or `gitlab`. Until an `action` is named, the line that names cbc is for the user to complete. */
  workflow?: { file: string; written: boolean; action: string | null };
  /** With `gitlab`: the project's own pipeline, which has to include that file. One that exists is never changed. */
  pipeline?: { file: string; written: boolean; includes_job: boolean };
  /** The dispatcher, the workflow that it dispatches, and their config. */
  remediation?: { file: string; written: boolean }[];
}

export interface InitOptions extends Options {
  repository?: string;
  /** Also write a workflow that gates pull requests. */
  github?: boolean;
  /** Also write a GitLab job that gates merge requests. */
  gitlab?: boolean;
  /** Also write the workflows that work remediations. The default is to, where a store is shared or mirrored. */
  remediation?: boolean;
  /** Where cbc's repository is on GitHub, as OWNER/REPO@REF. */
  action?: string;
}

const WORKFLOW_FILE = ".github/workflows/cbc.yml";
const ACTION = /^[\w.-]+\/[\w./-]+@[\w./-]+$/;

/** Creates the store, and writes a cbc.yaml that lists the checks found in the project. */
export async function init(options: InitOptions = {}): Promise<Initialised> {
  const {
    action = null,
    gitlab = false,
    github = (action !== null && !gitlab) || options.remediation === true,
  } = options;
  if (github && gitlab)
    throw new UsageError("--gitlab does not go with --github or --remediation", "Run `cbc init` once for each forge.");
  if (action !== null && !ACTION.test(action))
    throw new UsageError(`"${action}" does not name an Action`, "Write it as OWNER/REPO@REF.");
  return withSession(options, async (session) => {
    const opened = await openProject(session, options.repository ?? ".");
    const { checkout, objectStore, repository } = opened;
    const project = await projectAt(repository, (await commitWorkingTree(objectStore)).commit);
    const checks = await detectCommands(project, "");
    const file = join(checkout.root, PROJECT_FILES.find((name) => project.files.includes(name)) ?? PROJECT_FILES[0]);
    const { differences = [] } = existsSync(file) ? {} : await tryChecks(session, opened);
    const made = { store: session.home, file, written: writeIfAbsent(file, template(checks)), checks, differences };
    const uses = action ?? "OWNER/correct-by-construction@main";
    if (gitlab) return { ...made, ...writeGitLabJob(checkout.root, gitlabJobOf(uses, project.files), action) };
    if (!github) return made;

    const { urls, config } = session;
    const workflow = join(checkout.root, WORKFLOW_FILE);
    const written = writeIfAbsent(workflow, workflowOf(uses, project.files, config.forge.url));
    const gated = { ...made, workflow: { file: workflow, written, action } };
    if (!(options.remediation ?? (urls.store ?? urls.mirror) !== null)) return gated;

    const branch = checkout.repository ? await targetBranchOf(checkout.repository, config.forge) : "main";
    const texts = remediationFiles({ action: uses, files: project.files, forgeUrl: config.forge.url, branch });
    const remediation = Object.entries(texts).map(([path, text]) => {
      const own = join(checkout.root, path);
      return { file: own, written: writeIfAbsent(own, text) };
    });
    return { ...gated, remediation };
  });
}

function writeGitLabJob(root: string, job: string, action: string | null): Pick<Initialised, "workflow" | "pipeline"> {
  const [file, pipeline] = [join(root, GITLAB_JOB_FILE), join(root, ".gitlab-ci.yml")];
  const written = writeIfAbsent(pipeline, GITLAB_PIPELINE);
  return {
    workflow: { file, written: writeIfAbsent(file, job), action },
    pipeline: { file: pipeline, written, includes_job: readIfPresent(pipeline)?.includes(GITLAB_JOB_FILE) === true },
  };
}

function writeIfAbsent(file: string, text: string): boolean {
  if (existsSync(file)) return false;
  writeAtomically(file, text);
  return true;
}

function template(checks: readonly Detected[]): string {
  const listed =
    checks.length > 0
      ? stringify({ checks: checks.map(({ command, cwd }) => (cwd ? { command, cwd } : { command })) })
      : "# checks:\n#   - command: make test\n";
  return `# How cbc judges changes to this repository. It is read from a change's base, so commit it.

# Each check runs in a clean checkout. It may also have a name, cwd, env, timeout_seconds,
# and paths: globs outside which a change does not need it.
${listed}
# Installs the dependencies, with the network: in a worker's clone, and where cbc cannot by itself.
# setup: npm ci
# Runs in each tree before its checks.
# build: npm run build

# Ignored files that the checks need and that hold credentials. Most others are found unasked.
# carry: [.env.test]

# policy:
#   # A change to any of these waits for a person.
#   protected_paths: [migrations]
#   large_diff_lines: 400
`;
}
