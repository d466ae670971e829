// What surrounds a staged tree: its variables, and the toolchains that it may read.
import { delimiter, dirname, join } from "node:path";
import { unique } from "../core/collections.js";
import { folderOf } from "../core/paths.js";
import { contains, realPath } from "../system/files.js";
import { networkVariables, pickVariables, toolchainPaths, toolchainVariables } from "../system/toolchains.js";
import type { Dependency } from "./dependencies.js";
import type { Dependencies } from "./installs.js";
import { editableFolders, virtualEnvNeeds } from "./python-environments.js";
import { relocate } from "./sync-folder.js";
import type { LocalSettings } from "./workspace.js";

export interface Machine {
  checkoutRoot: string;
  /** Our own environment. Only what is allow-listed, or named in `passEnv`, goes further. */
  variables: Readonly<Record<string, string | undefined>>;
  passEnv: readonly string[];
  /** Further paths that the operator lets a sandbox read. */
  expose: readonly string[];
  /** Virtual environments outside the checkout, by the folder that each serves. */
  outerEnvironments: ReadonlyMap<string, string>;
}

export function passedVariables({
  variables,
  passEnv,
}: Pick<Machine, "variables" | "passEnv">): Record<string, string> {
  return {
    ...toolchainVariables(variables),
    ...pickVariables(variables, (name) => passEnv.includes(name)),
    // Runners take this to mean: do not watch, do not write snapshots, do not reuse a server that is up.
    CI: "true",
  };
}

/** The installations outside the checkout from which Python may import. */
export function outerPrefixes({ variables, outerEnvironments, checkoutRoot }: Machine): string[] {
  const onPath = (variables.PATH ?? "").split(delimiter).map((folder) => dirname(folder));
  return unique([...outerEnvironments.values(), ...onPath, join(variables.HOME ?? "/", ".local")]).filter(
    (prefix) => !contains(checkoutRoot, prefix),
  );
}

export function environmentFor(
  machine: Machine,
  { dependencies, downloads, virtualEnvs = {} }: Dependencies,
  root: string,
): Pick<LocalSettings, "env" | "networkEnv" | "toolchains" | "virtualEnvs"> {
  const { checkoutRoot, variables, outerEnvironments } = machine;
  const home = realPath(variables.HOME ?? "/");
  const passed = Object.entries({ ...passedVariables(machine), ...importPath(machine, root) });
  const relocated = passed.map(([name, value]) => [
    name,
    name === "HOME" ? value : relocate(value, checkoutRoot, root),
  ]);
  const own = dependencies.filter(({ isVirtualEnv }) => isVirtualEnv);
  const pythons = [...own.map(({ source, path }) => join(source, path)), ...outerPrefixes(machine)];
  const staged = own.toReversed().map(({ path }: Dependency): [string, string] => [folderOf(path), join(root, path)]);
  return {
    env: { ...Object.fromEntries(relocated), ...downloads },
    networkEnv: networkVariables(variables),
    toolchains: [
      ...toolchainPaths(variables, home),
      ...pythons.flatMap((folder) => virtualEnvNeeds(folder, home)),
      ...outerEnvironments.values(),
      ...Object.values({ ...downloads, ...virtualEnvs }),
      ...machine.expose,
      // Where the workspace does not cover the checkout, a path into that would show the user's own files.
    ].filter((path) => root === checkoutRoot || !contains(checkoutRoot, path)),
    virtualEnvs: new Map([...outerEnvironments, ...staged, ...Object.entries(virtualEnvs)]),
  };
}

/** An editable install in an outer environment leads to the user's files. Elsewhere than at their path, ours go first. */
function importPath(machine: Machine, root: string): Record<string, string> {
  const { checkoutRoot, variables } = machine;
  if (root === checkoutRoot) return {};
  const folders = outerPrefixes(machine)
    .flatMap(editableFolders)
    .map(realPath)
    .filter((folder) => contains(checkoutRoot, folder));
  return folders.length > 0 ? { PYTHONPATH: unique([variables.PYTHONPATH ?? [], folders].flat()).join(delimiter) } : {};
}
