import { basename, join, relative } from "node:path";
import { readProjectConfig } from "../../config/committed-config.js";
import { PROJECT_FILES } from "../../config/project-config.js";
import type { Task } from "../../config/task-file.js";
import { committedText, readExactText, readText } from "../../config/text-file.js";
import { thresholdsFrom } from "../../config/zones-config.js";
import { INSTRUCTION_FILES } from "../../core/agent-files.js";
import { unique } from "../../core/collections.js";
import type { Contract, Intent } from "../../core/contract.js";
import { decode } from "../../core/decode.js";
import { UsageError } from "../../core/errors.js";
import { kindOf } from "../../core/file-kind.js";
import type { ChallengerOptions, Overrides } from "../../core/options.js";
import { ancestry, folderOf, isWithin, joinPath } from "../../core/paths.js";
import { excerpt, firstLine } from "../../core/text.js";
import { projectAt } from "../../runners/detect.js";
import { contains, isFile, realPath } from "../../system/files.js";
import type { StartingPoint } from "../../workspaces/starting-point.js";
import { deliveryFor } from "../forge/forge.js";
import type { OpenProject } from "../session/project.js";
import type { Session } from "../session/session.js";
import type { AgentSelection } from "./agent-choice.js";
import { analysisFrom } from "./analysis.js";
import { budgetFor, challengeLimitsFrom } from "./budget.js";
import { checksFrom } from "./checks.js";
import { remoteFrom } from "./contree.js";
import { setupAndBuildFrom } from "./environment.js";
import { refuseCredentialInGoal, withoutCredential } from "./goal.js";
import { loosenedLimits } from "./loosened-limits.js";
import { probingFrom } from "./probing.js";

export interface ContractInputs extends Partial<AgentSelection> {
  task: Task & Pick<Contract, "issue">;
  overrides: Overrides & ChallengerOptions;
  folder: string;
  base: StartingPoint;
  agent: string;
  advisory: boolean;
}

const DEFAULT_LARGE_DIFF_LINES = 400;
const MAX_INSTRUCTION_CHARS = 32_000;
/** What `structural` stands for, unless a declared check has that name. */
const STRUCTURAL_CHECKS = ["syntax", "references"];

/** The built-in checks without which a claim is not shown. */
const REQUIRED_BY_INTENT: Record<Intent, string[]> = {
  change: [],
  fix: [],
  refactor: ["behaviour"],
  delete: ["references"],
};

/** Freezes what a run is judged under. All that comes from the repository is read from the base. */
export async function draftContract(
  session: Session,
  project: OpenProject,
  { task, overrides, folder, base, agent, gearbox = null, reviewer = null, challenger, advisory }: ContractInputs,
): Promise<Contract> {
  refuseCredentialInGoal(session, task);
  const { config } = session;
  const baseFiles = await projectAt(project.repository, base.commit);
  const projectConfig = await readProjectConfig(project.repository, base.commit, folder);
  const uncommittedConfig = PROJECT_FILES.find(
    (name) => !projectConfig && isFile(join(project.checkout.root, folder, name)),
  );
  if (uncommittedConfig && session.options.config === undefined) {
    session.options.onNotice?.(
      `${uncommittedConfig} is not in the base commit, so it is not used. Commit it there. To try it first, pass --config ${uncommittedConfig}.`,
    );
  }
  for (const notice of loosenedLimits(session, overrides)) session.options.onNotice?.(notice);
  const fromRepository = (paths: readonly string[] = []): string[] =>
    paths.map((path) => joinPath(projectConfig?.folder ?? "", path));
  const intent = overrides.intent ?? task.intent;
  const { analysis, required } = analysisFrom({
    task,
    folder,
    flags: overrides,
    operator: config,
    repository: projectConfig,
  });
  const probed = probingFrom({ task, folder, operator: config, repository: projectConfig }, overrides);
  const checks = await checksFrom({
    project: baseFiles,
    folder,
    task,
    commands: overrides.checks ?? [],
    operator: config,
    repository: projectConfig,
  });
  const callsAgent = !advisory || challenger !== undefined;

  return {
    repository: project.checkout.root,
    folder,
    base: base.commit,
    base_has_uncommitted_work: base.hasUncommittedWork,
    left_out: base.leftOut,
    title: task.title ?? firstLine(task.prompt, 72),
    goal: task.prompt,
    ...(task.issue && { issue: task.issue }),
    intent,
    allowed_files: task.allowed_files.map((path) => joinPath(folder, path) || "**"),
    targets: [],
    allow_protected: overrides.allowProtected === true,
    may_change_tests: [...task.may_change_tests, ...(overrides.mayChangeTests ?? [])],
    checks,
    required_checks: unique(
      [...task.required_checks, ...required, ...REQUIRED_BY_INTENT[intent], ...probed.required].flatMap((name) =>
        name === "structural" && !checks.some((check) => check.name === name) ? STRUCTURAL_CHECKS : name,
      ),
    ),
    holdout: await Promise.all(
      task.holdout.map((file) => storeHoldout(session, project, file, baseFiles.files, folder)),
    ),
    environment: {
      isolated: project.sandbox !== null,
      ...(project.sandbox?.name === "Seatbelt" && { shares_ports: true }),
      network: config.network,
      ...remoteFrom(session, checks, overrides.sandbox),
      ...(await setupAndBuildFrom(baseFiles, { operator: config, repository: projectConfig })),
      carry: [...config.carry, ...fromRepository(projectConfig?.config.carry)],
    },
    analysis,
    probing: probed.probing,
    policy: {
      protected_paths: [
        ...config.policy.protected_paths,
        ...fromRepository(projectConfig?.config.policy.protected_paths),
      ],
      zones: thresholdsFrom(config.policy.zones, projectConfig?.config.policy.zones),
      large_diff_lines: Math.min(
        config.policy.large_diff_lines ?? DEFAULT_LARGE_DIFF_LINES,
        projectConfig?.config.policy.large_diff_lines ?? Number.POSITIVE_INFINITY,
      ),
    },
    budget: budgetFor(config.budget, task, overrides, callsAgent),
    agent,
    gearbox,
    reviewer,
    ...(challenger && { challenger: { agent: challenger, ...challengeLimitsFrom(config.budget) } }),
    diagnose_after: config.diagnose_after || null,
    remediate: !advisory && (overrides.remediate ?? config.remediate),
    doubt_points: [...task.doubt_points, ...task.review_checks],
    program_text: callsAgent
      ? withoutCredential(session, await programText(project, base.commit, folder, task), "program.md")
      : "",
    agent_instructions: callsAgent
      ? withoutCredential(
          session,
          await agentInstructions(project, base.commit, folder),
          "a file of instructions for agents",
        )
      : "",
    advisory,
    experiment: false,
    ...(advisory ? { delivery: "none" } : await deliveryFor(session, project)),
  };
}

async function programText(
  { repository, checkout }: OpenProject,
  base: string,
  folder: string,
  task: Task,
): Promise<string> {
  const inRepository = await Promise.all(
    unique(["", folder]).map((parent) => committedText(repository, base, joinPath(parent, "program.md"))),
  );
  const file = task.folder === undefined ? null : join(task.folder, "program.md");
  const isSameFile =
    file !== null && ["", folder].some((parent) => realPath(file) === join(checkout.root, parent, "program.md"));
  const besideTask = file !== null && !isSameFile && isFile(file) ? readText(file, "program file") : null;
  return [...inRepository, besideTask].flatMap((text) => text?.replace(/\r\n?/g, "\n").trim() || []).join("\n\n");
}

/** The agents' own loading of these files is off, since it would also run the repository's hooks. */
async function agentInstructions({ repository }: OpenProject, base: string, folder: string): Promise<string> {
  const paths = ancestry(folder)
    .reverse()
    .flatMap((parent) => INSTRUCTION_FILES.map((name) => joinPath(parent, name)));
  const files = await Promise.all(paths.map((path) => repository.bytes(base, path)));
  const texts = files.map((bytes) => bytes && decode(bytes).replace(/\r\n?/g, "\n"));
  // One is often only a link to another.
  const own = texts.flatMap((text) => (text && !/^@?[\w./]+\.md$/.test(text.trim()) ? [text.trim()] : []));
  return excerpt(unique(own).join("\n\n"), MAX_INSTRUCTION_CHARS);
}

/** A held-out test goes into the store, and will run beside the project's own tests of its language. */
async function storeHoldout(
  { store }: Session,
  { checkout }: OpenProject,
  file: string,
  files: readonly string[],
  folder: string,
): Promise<Contract["holdout"][number]> {
  const text = readExactText(file, "held-out test");
  const real = realPath(file);
  if (contains(checkout.root, real) && files.includes(relative(checkout.root, real))) {
    throw new UsageError(
      `the held-out test ${file} is in the repository, where an agent can read it`,
      "Move it outside, or have git ignore it.",
    );
  }
  const extension = file.slice(file.lastIndexOf("."));
  const siblings = files.filter(
    (path) => isWithin(folder, path) && kindOf(path) === "test" && path.endsWith(extension),
  );
  const [nearest] = siblings.sort((a, b) => a.split("/").length - b.split("/").length);
  return {
    path: joinPath(nearest === undefined ? folder : folderOf(nearest), basename(file)),
    blob: await store.putBlob(text, { verbatim: true }),
  };
}
