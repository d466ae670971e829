import { CheckEntry, type FoundConfig, type ProjectConfig } from "../../config/project-config.js";
import type { Task } from "../../config/task-file.js";
import type { Check } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { isWithin, joinPath, leavesRoot, relativeTo } from "../../core/paths.js";
import { firstLine } from "../../core/text.js";
import { detectCommands, runnerOf } from "../../runners/detect.js";
import { RUNNERS, runnerNamed } from "../../runners/registry.js";
import { reports } from "../../runners/reports/reports.js";
import type { Project } from "../../runners/runner.js";
import { timeoutSecondsFrom } from "./budget.js";
import { servicesFor } from "./environment.js";

export interface CheckSources {
  project: Project;
  folder: string;
  task: Task;
  /** From --check. */
  commands: readonly string[];
  operator: ProjectConfig;
  repository: FoundConfig | null;
}

interface Draft {
  entry: CheckEntry;
  origin: Check["origin"];
}

const ORACLE_PREFIX = { shell: "", pytest: "python3 -m pytest ", python: "python3 " };
const MAX_NAME_CHARS = 40;

/** The task's oracles, then the checks from the first of these that has any: --check, the operator, cbc.yaml, detection. */
export async function checksFrom(sources: CheckSources): Promise<Check[]> {
  const checks: Check[] = [];
  for (const draft of [...taskChecks(sources), ...(await projectChecks(sources))]) {
    const check = await complete(draft, sources);
    if (check.origin !== "oracle" && checks.some((other) => covers(other, check))) continue;
    const isTaken = (name: string): boolean => checks.some((other) => other.name === name);
    const { name } = check;
    for (let number = 2; isTaken(check.name); number++) check.name = `${name} ${number}`;
    checks.push(check);
  }
  return checks;
}

function taskChecks({ task: { oracles, verification }, folder }: CheckSources): Draft[] {
  const { crosshair_enabled, crosshair_command } = verification;
  const named = crosshair_enabled && crosshair_command ? [{ name: "crosshair", command: crosshair_command }] : [];
  return [
    ...oracles.map(
      ({ kind, command, ...rest }): Draft => ({
        entry: CheckEntry.parse({
          ...rest,
          command: `${ORACLE_PREFIX[kind]}${command}`.trim(),
          cwd: folder || undefined,
        }),
        origin: "oracle",
      }),
    ),
    ...named.map(
      (entry): Draft => ({ entry: CheckEntry.parse({ ...entry, cwd: folder || undefined }), origin: "declared" }),
    ),
  ];
}

async function projectChecks({ project, folder, commands, operator, repository }: CheckSources): Promise<Draft[]> {
  const below = (parent: string, entries: readonly CheckEntry[]): CheckEntry[] =>
    entries.map((entry) => ({
      ...entry,
      cwd: joinPath(parent, entry.cwd),
      paths: entry.paths.map((path) => joinPath(parent, path)),
    }));
  const declared = [
    below(
      folder,
      commands.map((command) => CheckEntry.parse(command)),
    ),
    below(folder, operator.checks),
    below(repository?.folder ?? "", repository?.config.checks ?? []).filter(({ cwd }) => isWithin(folder, cwd)),
  ].find((entries) => entries.length > 0);
  if (declared) return declared.map((entry) => ({ entry, origin: "declared" }));
  const detected = await detectCommands(project, folder);
  return detected.map(({ command, cwd }) => ({ entry: { ...CheckEntry.parse(command), cwd }, origin: "detected" }));
}

async function complete(
  { entry, origin }: Draft,
  { project, folder, task, operator, repository }: CheckSources,
): Promise<Check> {
  const runner = entry.runner ?? (entry.reports.length > 0 ? reports : await runnerOf(project, entry)).name;
  if (!RUNNERS.some(({ name }) => name === runner)) {
    throw new UsageError(
      `there is no runner "${runner}"`,
      `Use one of: ${RUNNERS.map(({ name }) => name).join(", ")}.`,
    );
  }
  const { language, inOwnFolder } = runnerNamed(runner);
  const script = origin === "detected" ? / run test:(\w+)/.exec(entry.command)?.[1] : undefined;
  const what = language ? [runner, script ?? []].flat().join(" ") : firstLine(entry.command, MAX_NAME_CHARS);
  const moved = inOwnFolder?.(entry.command);
  const isMovable = moved && !leavesRoot(moved.cwd);
  return {
    name: entry.name ?? (entry.cwd === folder ? what : `${what} in ${relativeTo(folder, entry.cwd)}`),
    command: isMovable ? moved.command : entry.command,
    runner,
    origin,
    cwd: isMovable ? joinPath(entry.cwd, moved.cwd) : entry.cwd,
    paths: entry.paths,
    env: { ...repository?.config.env, ...operator.env, ...entry.env },
    success_exit_codes: entry.success_exit_codes,
    timeout_seconds: entry.timeout_seconds ?? timeoutSecondsFrom({ task, operator, repository }),
    reports: entry.reports.map((glob) => joinPath(entry.cwd, glob)),
    services: servicesFor(entry.services, { operator, repository }),
  };
}

/** Whether one check runs all that a detected one would: it is the same command. */
function covers(check: Check, detected: Check): boolean {
  return (
    detected.origin === "detected" &&
    check.cwd === detected.cwd &&
    commandWithoutWrappers(check) === commandWithoutWrappers(detected)
  );
}

/** A command without the words that only say how much it prints, or how it is started. */
export function commandWithoutWrappers({ command }: Check): string {
  return command.replace(/ (-q+|-v+|--silent)\b|^python3? -m |\brun /g, "");
}
