import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { UsageError } from "../core/errors.js";
import { ancestry, folderOf, leavesRoot } from "../core/paths.js";
import type { Command, Workspace } from "../core/ports/workspace.js";
import { contains, realPath, remove } from "../system/files.js";
import { runProcess } from "../system/process.js";
import { isSystemPath, type Mount, readable, runConfined, type Sandbox } from "../system/sandbox.js";
import { type Dependencies, isVirtualEnv } from "./dependencies.js";
import type { Stage } from "./stage.js";
import { OFFLINE } from "./tool-settings.js";

export interface Surroundings {
  sandbox: Sandbox | null;
  dependencies: Dependencies;
  env: Readonly<Record<string, string>>;
  /** Proxy settings, for commands that have the network. */
  networkEnv: Readonly<Record<string, string>>;
  network: boolean;
  /** What a sandbox may read besides the system's programs. */
  toolchains: readonly string[];
  /** What it may never see, even inside a folder that it may read. */
  hidden: readonly string[];
  slot: string;
  scratch: string;
  cache: string;
}

export function localWorkspace(stage: Stage, surroundings: Surroundings): Workspace {
  const { sandbox, env, scratch, cache } = surroundings;
  return {
    root: stage.root,
    hostRoot: stage.hostRoot,
    scratch,
    cache,
    env,
    isolated: sandbox !== null,
    snapshot: () => stage.snapshot(),

    run(command) {
      const network = command.network === true || surroundings.network;
      const launch = {
        ...command,
        cwd: join(stage.root, command.cwd),
        env: {
          ...env,
          ...(network ? surroundings.networkEnv : sandbox ? OFFLINE : {}),
          ...projectPrograms(stage.root, command.cwd, surroundings),
          ...command.env,
        },
      };
      if (!sandbox) return runProcess(launch);
      return runConfined(
        sandbox,
        { mounts: mountsFor(command, stage, surroundings), network, privateFolder: surroundings.slot },
        launch,
      );
    },

    async write(path, content, executable = false) {
      const file = join(stage.hostRoot, path);
      if (leavesRoot(path) || file === stage.hostRoot || !contains(stage.hostRoot, realPath(dirname(file)))) {
        throw new UsageError(`${path} leaves the workspace`, "Use a path inside it that passes through no link.");
      }
      remove(file);
      if (content === null) return;
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
      if (executable) chmodSync(file, 0o755);
    },
  };
}

/** Puts the project's own programs first, nearest first, as its package manager or an activated environment would. */
function projectPrograms(root: string, cwd: string, { dependencies, env }: Surroundings): Record<string, string> {
  const above = ancestry(cwd);
  const isNear = (path: string): boolean => above.includes(folderOf(path));
  const [virtualEnv] = dependencies.folders
    .filter((path) => isNear(path) && isVirtualEnv(join(dependencies.source, path)))
    .sort((a, b) => above.indexOf(folderOf(a)) - above.indexOf(folderOf(b)));
  const programs = [
    ...(virtualEnv ? [join(virtualEnv, "bin")] : []),
    ...above.map((folder) => join(folder, "node_modules/.bin")),
  ];
  return {
    PATH: [...programs.map((folder) => join(root, folder)), env.PATH ?? ""].join(delimiter),
    ...(virtualEnv ? { VIRTUAL_ENV: join(root, virtualEnv) } : {}),
  };
}

function mountsFor(command: Command, stage: Stage, { toolchains, hidden, env, scratch, cache }: Surroundings): Mount[] {
  // A toolchain inside the checkout is a dependency, and is staged as one. What the command names is always shown.
  const tools = readable([...toolchains, ...(command.reads ?? [])]).filter(({ at }) => !contains(stage.root, at));
  const named = readable(command.reads ?? []).filter(({ at }) => contains(stage.root, at));
  const exposed = hidden.filter((path) => isSystemPath(path) || tools.some(({ at }) => contains(at, path)));
  return [
    ...[...(env.HOME && env.HOME !== "/" ? [env.HOME] : []), ...exposed].map((at): Mount => ({ kind: "blank", at })),
    ...tools,
    ...stage.mounts,
    ...named,
    ...[scratch, cache, ...(command.writes ?? [])].map((path): Mount => ({ kind: "write", from: path, at: path })),
  ];
}
