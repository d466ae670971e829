// Gives the base and the candidate each their own packages, where those are not the checkout's and there is no `setup`.
import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { folderOf, isWithin, joinPath, nameOf } from "../../core/paths.js";
import { type Command, type InstallProblem, SetupError, type Workspace } from "../../core/ports/workspace.js";
import { lastLine, listed } from "../../core/text.js";
import { projectAt } from "../../runners/detect.js";
import type { Project } from "../../runners/runner.js";
import { credentialsInFile } from "../../system/credentials.js";
import { contains, isFile, readIfPresent } from "../../system/files.js";
import { HELPERS } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import { pathsInSettings, pickVariables } from "../../system/toolchains.js";
import type { Dependency, SecretListener } from "../dependencies.js";
import type { Machine } from "../environment.js";
import { type Dependencies, type Installer, installOnce, SETUP_TIMEOUT_MS } from "../installs.js";
import { newSources, notInstalled, onlyAdds, onlyIn, pinFilesAt, pinsAt, withDrifted } from "./change.js";
import type { InstalledVersions, InstallJob, PackageChange } from "./ecosystem.js";

export interface InstallContext extends Installer {
  candidate: string;
  touched: readonly string[];
  machine: Machine;
  /** The checkout's. */
  own: readonly Dependency[];
  /** Changes with the checkout's packages. */
  fingerprint: string;
  /** Why nothing may be installed unasked, if that is so. */
  refusal: string | null;
  /** Runs a script in a folder of a workspace that has the checkout's packages, and gives its output. */
  ask: (cwd: string, script: string) => Promise<string>;
  onSecrets?: SecretListener;
}

/** What one change's two sides get. Without a side, it has the checkout's packages. */
export interface PackageInstalls {
  change: PackageChange;
  base?: Dependencies;
  candidate?: Dependencies;
  problems: InstallProblem[];
}

const PROBLEM = /^.*\b(error|ERR|not found|failed)\b.*/im;

/** Rejects with a `SetupError` where the candidate could only be run on another tree's packages. */
export async function installBothSides(context: InstallContext, change: PackageChange): Promise<PackageInstalls> {
  const { repository, machine, ask, refusal } = context;
  const { ecosystem, folder, cwds, after } = change;
  const { checkout } = ecosystem;
  const whole = withDrifted(change);
  const installed =
    (await checkout?.versions(machine.checkoutRoot, whole, (script) => ask(cwds[0] ?? "", script))) ?? new Map();
  const drifted = notInstalled({ ...change, names: change.drifted }, installed);
  const isDriftAlone = checkout !== undefined && !change.isChanged;
  if (isDriftAlone && (drifted.length === 0 || !hasInstall(context, change))) return { change, problems: [] };

  const settings = await settingsFor(context, change);
  const [source] = newSources(change, settings.text);
  const attempt = (commit: string): Promise<Dependencies | SetupError> | SetupError => {
    const why = refusal ?? (source && `it downloads from ${source}, which neither the base nor your settings name`);
    if (why) return new SetupError(why, "");
    return installSide(context, whole, commit, installed, settings).catch((error: unknown) => {
      if (error instanceof SetupError) return error;
      throw error;
    });
  };

  let candidate = await attempt(isDriftAlone ? context.base : context.candidate);
  let base = candidate instanceof SetupError || isDriftAlone ? candidate : await attempt(context.base);
  const [failure, oldFailure] = [candidate, base].map((side) =>
    side instanceof SetupError ? undefined : side.scriptFailure,
  );
  // A script that fails on the candidate alone is the change's doing.
  if (failure && !oldFailure) candidate = base = new SetupError(failure.message, failure.log);
  const made = {
    change,
    candidate: candidate instanceof SetupError ? undefined : candidate,
    base: base instanceof SetupError ? undefined : base,
    problems: [],
  };
  // The toolchain says for itself what it lacks.
  if (!checkout || !(base instanceof SetupError || oldFailure)) return made;

  const { user, setup } = checkout.commands(await projectAt(repository, context.candidate), whole);
  const inFolder = (command: string): string => `${folder && `cd ${quote(folder)} && `}${command}`;
  const setupLine = `\`setup: ${inFolder(setup)}\` to cbc.yaml`;
  const hint = `Add ${setupLine}.`;
  if (!(base instanceof SetupError))
    return { ...made, problems: oldFailure ? [{ kind: "script", ...oldFailure, hint }] : [] };
  const stale = made.candidate ? [] : notInstalled(change, installed);
  if (stale.length > 0) {
    const gone = stale.filter((name) => !after.some((pin) => pin.name === name));
    const removal = gone.length > 0 ? ` and see that ${listed(gone)} is gone` : "";
    const remedy = `Run \`${inFolder(user)}\`${removal}, or add ${setupLine}.`;
    throw new SetupError(`The change's ${listed(stale)} could not be installed: ${base.message}`, base.log, remedy);
  }
  const { message, log } = base;
  const problems: InstallProblem[] = [];
  if (!onlyAdds(change)) problems.push({ kind: "base", message, log, hint });
  if (!made.candidate && drifted.length > 0)
    problems.push({ kind: "drift", message: `${listed(drifted)} could not be installed: ${message}`, log, hint });
  return { ...made, base: made.candidate, problems };
}

/** A folder that the user has not installed has no packages to mistake for a tree's own. */
function hasInstall({ own }: InstallContext, { ecosystem: { checkout }, folder }: PackageChange): boolean {
  const isInstall = (path: string): boolean => isWithin(folder, path) && checkout?.replaced.test(nameOf(path)) === true;
  return checkout?.isBuiltOn === true || own.some(({ path }) => isInstall(path));
}

/** A commit's dependencies: the checkout's, with the installs of whichever side it has the pins of. */
export async function withInstalls(
  { repository, base: baseCommit }: Pick<Installer, "repository" | "base">,
  installs: readonly PackageInstalls[],
  commit: string,
  own: Dependencies,
): Promise<Dependencies> {
  let all = own;
  for (const { change, base, candidate } of installs) {
    const { ecosystem, folder, before } = change;
    const project = await projectAt(repository, commit);
    const pins = await pinsAt(project, ecosystem, folder);
    const hasOldPins = onlyIn(pins, before).length + onlyIn(before, pins).length === 0;
    // A new test must not fail on the old code only for want of a package that comes with it.
    const made = hasOldPins && (commit === baseCommit || !onlyAdds(change)) ? base : candidate;
    if (!made) continue;
    const kept: Dependency[] = [];
    for (const old of all.dependencies) {
      const isReplaced =
        ecosystem.checkout?.replaced.test(nameOf(old.path)) &&
        (await ecosystem.folderOf(project, joinPath(folderOf(old.path), ecosystem.source))) === folder;
      if (!isReplaced && !made.dependencies.some(({ path }) => path === old.path)) kept.push(old);
    }
    all = {
      dependencies: [...made.dependencies, ...kept],
      downloads: { ...all.downloads, ...made.downloads },
      virtualEnvs: { ...all.virtualEnvs, ...made.virtualEnvs },
    };
  }
  return all;
}

type Settings = Required<Pick<Command, "reads" | "env">> & { text: string };

/** The user's and the base's registry settings, with the files and variables that those refer to. */
async function settingsFor(
  { machine: { variables, checkoutRoot }, repository, base, touched, onSecrets }: InstallContext,
  { ecosystem, folder }: PackageChange,
): Promise<Settings> {
  const { files, variables: wanted } = ecosystem.settings;
  const home = variables.HOME ?? "/";
  const named = pickVariables(variables, (name) => wanted.test(name));
  const inProject = unique(files.flatMap((name) => [name, joinPath(folder, name)]));
  const committed = await Promise.all(inProject.map((path) => repository.read(base, path)));
  // The checkout may hold the change, whose settings must not pass for the user's.
  const untracked = inProject.filter((path, at) => committed[at] === null && !touched.includes(path));
  const own = [
    ...files.map((name) => join(home, name)),
    ...untracked.map((path) => join(checkoutRoot, path)),
    ...Object.values(named).filter((value) => value.startsWith("/")),
  ].filter(isFile);
  const texts = own.map((file) => readIfPresent(file) ?? "");
  for (const [at, text] of texts.entries()) onSecrets?.(credentialsInFile(nameOf(own[at] ?? ""), Buffer.from(text)));

  const text = [...committed, ...texts, ...Object.entries(named).map((pair) => pair.join("="))].join("\n");
  const referred = new Set(text.match(/(?<=\$\{?(?:env\.)?)\w+/g));
  return {
    text,
    reads: [...own, ...pathsInSettings(text).filter((path) => !contains(path, home) && !contains(checkoutRoot, path))],
    env: { ...named, ...pickVariables(variables, (name) => referred.has(name)) },
  };
}

async function installSide(
  context: InstallContext,
  change: PackageChange,
  side: string,
  installed: InstalledVersions,
  settings: Settings,
): Promise<Dependencies> {
  const { repository, base, touched, own, machine, signal } = context;
  const { ecosystem, folder, cwds } = change;
  const taken = side === base ? [] : touched.filter((path) => ecosystem.takes(path));
  const commit = await repository.edit(
    base,
    taken.map((path) => ({ path, from: side })),
  );
  const project = await projectAt(repository, commit);
  const sources = side === base ? null : await sourcesForScripts(context, change, project);
  const buildsOnCheckout = ecosystem.checkout?.isBuiltOn === true;
  const key = [
    [ecosystem.source, folder, cwds, settings.text],
    await pinFilesAt(await projectAt(repository, side), ecosystem, folder),
    buildsOnCheckout && [context.fingerprint, change.before, [...change.names]],
    ecosystem.linksToUserCache && context.fingerprint,
    // What one candidate's sources did to the packages must reach no other tree.
    sources,
  ];
  const given = own.filter(({ isFolder, isVirtualEnv, credentialFiles, path }) =>
    isFolder
      ? isVirtualEnv && buildsOnCheckout
      : credentialFiles.length === 0 && !ecosystem.checkout?.replaced.test(nameOf(path)),
  );

  return installOnce(context, key, commit, given, async (workspace, kept) => {
    const commandOf = (script: string, more: Partial<Command>): Command => ({
      argv: ["/bin/sh", "-ec", script],
      cwd: folder,
      writes: [kept],
      timeoutMs: SETUP_TIMEOUT_MS,
      signal,
      ...more,
    });
    const run = (script: string, more: Partial<Command>): Promise<void> => runStep(workspace, commandOf(script, more));
    const withoutCredentials = Object.fromEntries(machine.passEnv.map((name) => [name, ""]));
    const build: InstallJob["build"] = (script, more) =>
      run(script, { ...more, reads: [HELPERS], env: { ...withoutCredentials, ...more?.env } });
    const { downloads = {}, ...rest } = await ecosystem.install({
      ...change,
      pins: side === base ? change.before : change.after,
      installed,
      project,
      kept,
      scratch: workspace.scratch,
      env: workspace.env,
      download: (script, more) =>
        run(script, {
          ...more,
          network: true,
          reads: [HELPERS, ...settings.reads],
          // The tree's own programs would come first on PATH, and the change may have put one there.
          env: { ...(!buildsOnCheckout && { PATH: workspace.env.PATH ?? "" }), ...settings.env, ...more?.env },
        }),
      async ask(script, more) {
        const env = { ...withoutCredentials, ...more?.env };
        const { output } = await workspace.run(commandOf(script, { ...more, reads: [kept], writes: [], env }));
        signal?.throwIfAborted();
        return output;
      },
      build,
      async checkOutSources() {
        // A package's own `git` would come first on PATH, and a filter in the system's config may want the network.
        const env = { PATH: workspace.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1" };
        if (sources) await build(`git read-tree --reset -u ${commit} ${sources}`, { cwd: "", env });
      },
    });
    return { downloads, ...rest, finalCommit: sources ?? commit };
  });
}

/**
 * The commit that the project's own install scripts run on: the candidate, with the base's settings and without what it
 * commits among the packages. Null where the download's tree will do.
 */
async function sourcesForScripts(
  { repository, base, candidate, touched }: InstallContext,
  { ecosystem, folder }: PackageChange,
  project: Project,
): Promise<string | null> {
  const isHeldBack = (path: string): boolean =>
    ecosystem.settings.files.includes(nameOf(path)) ||
    path.split("/").some((name) => ecosystem.checkout?.replaced.test(name));
  const others = touched.filter((path) => !ecosystem.takes(path));
  if (others.every(isHeldBack) || !(await ecosystem.hasOwnScripts?.(project, folder))) return null;
  const edits = touched.filter((path) => ecosystem.takes(path) || !isHeldBack(path));
  return repository.edit(
    base,
    edits.map((path) => ({ path, from: candidate })),
  );
}

async function runStep(workspace: Workspace, command: Command): Promise<void> {
  const { code, ending, output } = await workspace.run(command);
  command.signal?.throwIfAborted();
  if (code === 0) return;
  const lines = output.replace(/^npm (warn .*|error( code .*)? ?)\n/gm, "");
  throw new SetupError(
    ending === "stopped" ? "it did not end in time" : lastLine(PROBLEM.exec(lines)?.[0] ?? lines),
    output,
  );
}
