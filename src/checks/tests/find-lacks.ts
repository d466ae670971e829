// Finds out what failing tests lack: by what they say, and by running them again with the checkout's ignored files.
import type { Check } from "../../core/contract.js";
import { isLockfile } from "../../core/file-kind.js";
import { isWithin, stemOf } from "../../core/paths.js";
import { FilesCarried } from "../../core/ports/workspace.js";
import { hasFailed, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import { projectAt } from "../../runners/detect.js";
import { installCommandFor } from "../../runners/install-command.js";
import { runnerNamed } from "../../runners/registry.js";
import type { CheckContext } from "../check.js";
import { helpedIn, lackIn, lackOfFiles, withLacks } from "./rules/lacks.js";

type Context = Pick<CheckContext, "repository" | "workspaces" | "contract">;

/** Runs some tests again, with these ignored files in the workspace. */
export type Trial = (files: readonly string[]) => Promise<TestRun>;

export async function withStatedLacks(context: Context, check: Check, commit: string, run: TestRun): Promise<TestRun> {
  if (!run.tests.some(hasFailed)) return run;
  const { isolated, network, contree_image } = context.contract.environment;
  const [project, withheld] = await Promise.all([projectAt(context.repository, commit), context.workspaces.withheld()]);
  const rules = runnerNamed(check.runner).language?.references?.dependencies;
  const manifests = project.files.filter((path) => {
    const scope = isLockfile(path) ? null : (rules?.scopeOf(path) ?? null);
    return scope !== null && (isWithin(scope, check.cwd) || isWithin(check.cwd, scope));
  });
  const texts = await Promise.all(manifests.map((path) => project.read(path)));
  const declared = texts.flatMap((text) => rules?.declaredIn(text ?? "") ?? []).sort((a, b) => a.length - b.length);
  const surroundings = {
    variables: withheld.variables.filter((name) => !Object.hasOwn(check.env, name)),
    untriedFiles: withheld.files.filter((path) => withheld.barrierOf(path) === "untried"),
    hasNetwork: network || (!isolated && contree_image === undefined),
    installCommand: (name?: string) => installCommandFor(project, check, name),
    declaredAs: (name: string) => declared.find((one) => rules?.provides(one, rules.packageOf(name) ?? name)),
    isInProject: (name: string) =>
      project.files.some((path) => stemOf(path) === name || `/${path}`.includes(`/${name}/`)),
  };
  return withLacks(run, (test) => lackIn(test, surroundings));
}

/**
 * Tries whether any of `files` helps the `suspects`. Those that do are carried from now on, and it throws `FilesCarried`.
 * Where they may not be, it gives the run with that lack on each test that they helped.
 */
export async function withNeededFiles(
  { workspaces }: Context,
  run: TestRun,
  suspects: readonly TestResult[],
  files: readonly string[],
  trial: Trial,
): Promise<TestRun> {
  if (suspects.length === 0 || files.length === 0) return run;
  const { barrierOf } = await workspaces.withheld();
  const tried = files.filter((path) => barrierOf(path) !== "untried");
  let helped = tried.length > 0 ? helpedIn(await trial(tried), suspects) : [];
  if (helped.length === 0) return run;
  // A test may also fare better by chance, or because it runs alone.
  const unaided = new Set(helpedIn(await trial([]), helped));
  helped = helped.filter((test) => !unaided.has(test));
  if (helped.length === 0) return run;

  const suffice = async (some: readonly string[]): Promise<boolean> =>
    helpedIn(await trial(some), helped).length === helped.length;
  const needed = await fewestOf(tried, [], suffice);
  const free = needed.filter((path) => barrierOf(path) === null);
  if (free.length > 0) {
    await workspaces.carry(free);
    throw new FilesCarried();
  }
  const lack = lackOfFiles(needed, needed.some((path) => barrierOf(path) === "credentials") ? "credentials" : "built");
  return withLacks(run, (test) => (helped.includes(test) ? lack : undefined));
}

/** The fewest of the files that suffice together with `given`, which alone does not. All of them do. */
async function fewestOf(
  files: readonly string[],
  given: readonly string[],
  suffice: (files: readonly string[]) => Promise<boolean>,
): Promise<string[]> {
  if (files.length === 1) return [...files];
  const [first, second] = [files.slice(0, files.length / 2), files.slice(files.length / 2)];
  if (await suffice([...given, ...first])) return fewestOf(first, given, suffice);
  const fromSecond = await fewestOf(second, [...given, ...first], suffice);
  if (await suffice([...given, ...fromSecond])) return fromSecond;
  return [...(await fewestOf(first, [...given, ...fromSecond], suffice)), ...fromSecond];
}
