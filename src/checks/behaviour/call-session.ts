import type { Check } from "../../core/contract.js";
import { isWithin } from "../../core/paths.js";
import type { Exit, Workspace } from "../../core/ports/workspace.js";
import type { Dialect } from "../../languages/behaviour/dialect.js";
import { dialectOf } from "../../languages/registry.js";
import { projectAt } from "../../runners/detect.js";
import type { Project } from "../../runners/runner.js";
import type { CheckContext } from "../check.js";
import { instructionsFor, type Renaming } from "./calls.js";
import { Harness, type HarnessOptions } from "./harness.js";
import type { OutlineCache } from "./outline-cache.js";
import type { ScenarioRunner } from "./rules/outcome.js";

/** Code of one language that runs from one folder, and so in one process. */
export interface CallEnvironment {
  dialect: Dialect;
  check: Check;
}

export interface CallSession {
  /** Why a module cannot be loaded, if it cannot. */
  failureOf(path: string): string | undefined;
  runner(renaming?: Renaming): ScenarioRunner;
  /** The name by which CrossHair knows a file. */
  moduleOf(path: string): string | undefined;
  /** Whether the project has it, and has not turned it off. */
  readonly hasCrossHair: boolean;
  /** What it prints for these arguments. */
  crossHair(args: readonly string[]): Promise<string>;
  write(path: string, content: string): Promise<void>;
}

const AS_IT_IS: Renaming = { reference: (reference) => reference, parameter: (_, name) => name };

/** Sorts things by the language of their file and by the nearest check above it. */
export function byEnvironment<T>(
  { contract }: CheckContext,
  items: readonly T[],
  pathOf: (item: T) => string,
): [CallEnvironment, T[]][] {
  const groups = new Map<string, [CallEnvironment, T[]]>();
  const nearestFirst = contract.checks.toSorted((a, b) => b.cwd.length - a.cwd.length);
  for (const item of items) {
    const dialect = dialectOf(pathOf(item));
    const check = nearestFirst.find(({ cwd }) => isWithin(cwd, pathOf(item))) ?? nearestFirst.at(-1);
    if (!dialect || !check) continue;
    const key = `${dialect.name} ${check.cwd}`;
    const own: T[] = groups.get(key)?.[1] ?? [];
    own.push(item);
    groups.set(key, [{ dialect, check }, own]);
  }
  return [...groups.values()];
}

/** Runs `work` with a session that calls one commit's code. Rejects with a `HarnessError` if its language cannot be started there. */
export async function withCallSession<T>(
  { repository, workspaces, contract, signal }: CheckContext,
  sources: OutlineCache,
  environment: CallEnvironment,
  files: Pick<HarnessOptions, "modules" | "watched" | "hidden" | "isTrusted" | "underTest">,
  work: (session: CallSession) => Promise<T>,
): Promise<T> {
  const { dialect } = environment;
  const project = await projectAt(repository, sources.commit);
  const isThere = (path: string): boolean => dialectOf(path) === dialect && project.files.includes(path);
  const [modules, watched] = [files.modules.filter(isThere), files.watched.filter(isThere)];
  return workspaces.use("live", sources.commit, async (workspace) => {
    // Packages may import one another's build output.
    await workspace.build({ timeoutMs: environment.check.timeout_seconds * 1000, signal });
    for (const path of new Set([...modules, ...watched])) {
      const outline = await sources.read(path);
      const text = sources.texts.get(path) ?? "";
      const exposed = outline ? await dialect.exposed(outline, text, watched.includes(path)) : text;
      if (exposed !== text) await workspace.write(path, exposed);
    }
    const harness = new Harness({ ...environment, ...files, modules, watched, project, workspace, signal });
    try {
      await harness.start();
      return await work({
        failureOf: (path) => harness.startReport.failures[path],
        moduleOf: (path) => dialect.crossHairModule?.(environment.check.cwd, path),
        hasCrossHair: harness.startReport.crosshair && contract.probing.crosshair !== false,
        crossHair: async (args) => (await crossHairIn(workspace, environment, project, args, signal)).output,
        write: (path, content) => workspace.write(path, content),
        runner:
          (renaming = AS_IT_IS) =>
          (scenarios, mode) =>
            harness.run(
              scenarios.map((scenario) => instructionsFor(scenario, dialect, renaming)),
              mode,
            ),
      });
    } finally {
      await harness.stop();
    }
  });
}

/** Runs `work` with a runner whose session is opened at its first use, if there is one. */
export async function withRunnerOnDemand(
  open: (use: (session: CallSession) => Promise<void>) => Promise<void>,
  work: (runner: ScenarioRunner) => Promise<void>,
): Promise<void> {
  let session: Promise<CallSession> | undefined;
  let closed: Promise<void> | undefined;
  let close = (): void => {};
  try {
    await work(async (scenarios, mode) => {
      session ??= new Promise((resolve, reject) => {
        closed = open((opened) => {
          resolve(opened);
          return new Promise((done) => (close = done));
        }).catch(reject);
      });
      return (await session).runner()(scenarios, mode);
    });
  } finally {
    close();
    await closed;
  }
}

export function crossHairIn(
  workspace: Workspace,
  { check, dialect }: CallEnvironment,
  project: Project,
  args: readonly string[],
  signal: AbortSignal,
): Promise<Exit> {
  return workspace.run({
    argv: ["python3", "-m", "crosshair", ...args],
    cwd: check.cwd,
    env: { ...check.env, ...dialect.helperEnv({ check, project, workspace }) },
    timeoutMs: check.timeout_seconds * 1000,
    signal,
  });
}

/** For `Limits.spent`, counted from now. */
export function timeBudget(seconds: number): () => number {
  const start = performance.now();
  return () => (performance.now() - start) / (seconds * 1000);
}
