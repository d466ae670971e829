import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { UsageError } from "../core/errors.js";
import { ancestry, leavesRoot } from "../core/paths.js";
import type { Command, Exit, Workspace } from "../core/ports/workspace.js";
import { contains, realPath, remove } from "../system/files.js";
import { runProcess } from "../system/process/process.js";
import { isSystemPath, type Mount, readable } from "../system/process/sandbox/mounts.js";
import { runSandboxed, type Sandbox } from "../system/process/sandbox/sandbox.js";
import { withLaterDates } from "./check-out.js";
import { runWithServices } from "./services.js";
import type { Stage } from "./stage.js";
import { OFFLINE, SANDBOXED } from "./tool-settings.js";

/** What a workspace has, wherever its commands run. */
export interface WorkspaceSettings {
  build: string | null;
  /** Where checks wait for an outside service. */
  turns: string;
  env: Readonly<Record<string, string>>;
  network: boolean;
  scratch: string;
  cache: string;
}

export interface LocalSettings extends WorkspaceSettings {
  sandbox: Sandbox | null;
  /** Where commands see each virtual environment, by the folder that it serves. */
  virtualEnvs: ReadonlyMap<string, string>;
  /** Proxies and registries, for commands that have the network. */
  networkEnv: Readonly<Record<string, string>>;
  /** What a sandbox may read besides the system's programs. */
  toolchains: readonly string[];
  /** What it may never see, even inside a folder that it may read. */
  hidden: readonly string[];
  /** Folders besides `cache` that it may write to, as other workspaces do. */
  sharedCaches: readonly string[];
  slot: string;
}

export function localWorkspace(stage: Stage, settings: LocalSettings): Workspace {
  return workspaceOn(stage, settings, settings.sandbox !== null, (command) => runIn(stage, settings, command));
}

export function workspaceOn(
  stage: Stage,
  setting: WorkspaceSettings,
  isolated: boolean,
  run: Workspace["run"],
): Workspace {
  const { env, scratch, cache, build, turns } = setting;
  const hasNetwork = !isolated || setting.network;
  let built: Promise<Exit> | undefined;
  return {
    root: stage.root,
    hostRoot: stage.hostRoot,
    scratch,
    cache,
    env,
    isolated,
    snapshot: () => stage.snapshot(),

    run: (command) => runWithServices(command, { root: stage.root, scratch, run, hasNetwork, turns }),

    async build(limits) {
      if (build) built ??= run({ ...limits, argv: ["/bin/sh", "-ec", build], cwd: "" });
      return built ?? null;
    },

    async write(path, content, executable = false) {
      const file = join(stage.hostRoot, path);
      if (leavesRoot(path) || file === stage.hostRoot || !contains(stage.hostRoot, realPath(dirname(file)))) {
        throw new UsageError(`${path} leaves the workspace`, "Use a path inside it that passes through no link.");
      }
      await withLaterDates(stage.hostRoot, [path], () => {
        remove(file);
        if (content === null) return;
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content);
        if (executable) chmodSync(file, 0o755);
      });
    },
  };
}

function runIn(stage: Stage, settings: LocalSettings, command: Command): Promise<Exit> {
  const { sandbox, env } = settings;
  const network = command.network === true || settings.network;
  const launch = {
    ...command,
    cwd: join(stage.root, command.cwd),
    env: {
      ...env,
      ...(sandbox && SANDBOXED),
      ...(network ? settings.networkEnv : sandbox ? OFFLINE : {}),
      ...projectPrograms(stage.root, command.cwd, settings),
      ...command.env,
    },
  };
  if (!sandbox) return runProcess(launch);
  const mounts = mountsFor(command, stage, settings);
  return runSandboxed(sandbox, { mounts, network, privateFolder: settings.slot }, launch);
}

/** Puts the project's own programs first, nearest first, as its package manager or an activated environment would. */
export function projectPrograms(
  root: string,
  cwd: string,
  { virtualEnvs, env }: LocalSettings,
): Record<string, string> {
  const above = ancestry(cwd);
  const [virtualEnv] = above.flatMap((folder) => virtualEnvs.get(folder) ?? []);
  const programs = [
    ...(virtualEnv ? [join(virtualEnv, "bin")] : []),
    ...above.map((folder) => join(root, folder, "node_modules/.bin")),
  ];
  return {
    PATH: [...programs, env.PATH ?? ""].join(delimiter),
    // `uv run` would install again, with no network.
    ...(virtualEnv ? { VIRTUAL_ENV: virtualEnv, UV_PROJECT_ENVIRONMENT: virtualEnv, UV_NO_SYNC: "1" } : {}),
  };
}

function mountsFor(
  command: Command,
  stage: Stage,
  { toolchains, hidden, env, scratch, cache, sharedCaches }: LocalSettings,
): Mount[] {
  // A toolchain inside the checkout is a dependency, and is staged as one. What the command names is always shown.
  const tools = readable([...toolchains, ...(command.reads ?? [])]).filter(({ at }) => !contains(stage.root, at));
  const named = readable(command.reads ?? []).filter(({ at }) => contains(stage.root, at));
  const exposed = hidden.filter((path) => isSystemPath(path) || tools.some(({ at }) => contains(at, path)));
  return [
    ...[...(env.HOME && env.HOME !== "/" ? [env.HOME] : []), ...exposed].map((at): Mount => ({ kind: "blank", at })),
    ...tools,
    ...stage.mounts,
    ...named,
    ...[scratch, cache, ...sharedCaches, ...(command.writes ?? [])].map(
      (path): Mount => ({ kind: "write", from: path, at: path }),
    ),
  ];
}
