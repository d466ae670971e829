// Whether what is installed is still the same, so that an earlier result may stand.
import { createHash, randomUUID } from "node:crypto";
import { readdirSync, type Stats, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { unique } from "../core/collections.js";
import { nameOf } from "../core/paths.js";
import { contains, realPath } from "../system/files.js";
import { runProcess } from "../system/process/process.js";
import { toolchainVariables } from "../system/toolchains.js";
import { type Machine, outerPrefixes } from "./environment.js";
import { editableFolders, sitePackages, usesSystemPackages } from "./python-environments.js";

export interface WatchedPath {
  path: string;
  /** How many levels of folders to look into. The default is all. */
  depth?: number;
}

/** To look at more would cost about as much as a test run. */
const MAX_ENTRIES = 300_000;
/** In the home folder. Node looks there for a package that the project lacks. */
const NODE_GLOBAL_FOLDERS = ["node_modules", ".node_modules", ".node_libraries"];
const PYTHON_TIMEOUT_MS = 10_000;
/** Tools write these as they run, and workspaces do not get them or do not depend on them. */
const CACHE = /\/(\.git|__pycache__|\.pytest_cache|node_modules\/\.(cache|vite|vite-temp|vitest|tmp))$/;

/**
 * A hash of the name, size and times of every file in these places, following links. The project's own files are left
 * out, since a tree stands for them. Where there are too many, it is a hash that no other call gives.
 */
export function stampOf(places: readonly WatchedPath[], projectRoot: string): string {
  const hash = createHash("sha256");
  const seen = new Set<string>();
  const roots = places.map(({ path }) => realPath(path));
  const isProjects = (path: string): boolean =>
    contains(projectRoot, path) && !roots.some((root) => contains(root, path));
  const pending = places.map(({ path, depth = Infinity }) => ({ path, depth, isLink: false }));
  for (let count = 0, next = pending.pop(); next; next = pending.pop()) {
    if (++count > MAX_ENTRIES) return randomUUID();
    const { path, depth, isLink } = next;
    const stats = statsOf(path);
    if (stats && isLink && isProjects(realPath(path))) hash.update(`${path}\0${realPath(path)}\0`);
    // The time of the last change cannot be set, as installers set the other one.
    else if (!stats?.isDirectory()) hash.update(`${path}\0${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}\0`);
    else {
      hash.update(`${path}\0${stats.ino}\0`);
      const identity = `${stats.dev} ${stats.ino} ${depth}`;
      if (depth === 0 || seen.has(identity)) continue;
      seen.add(identity);
      for (const entry of entriesOf(path)) if (!CACHE.test(entry.path)) pending.push({ ...entry, depth: depth - 1 });
    }
  }
  return hash.digest("hex");
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // What we cannot read, no check can.
  }
}

function entriesOf(folder: string): { path: string; isLink: boolean }[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.map((entry) => ({ path: `${folder}/${entry.name}`, isLink: entry.isSymbolicLink() }));
  } catch {
    return [];
  }
}

/** Where programs and packages lie outside the checkout, for a project with these files. */
export async function pathsOutside(
  machine: Machine,
  tracked: readonly string[],
  virtualEnvs: readonly string[],
): Promise<WatchedPath[]> {
  const { variables, checkoutRoot, expose } = machine;
  const home = variables.HOME ?? "/";
  const split = (list = ""): string[] => list.split(delimiter).filter(isAbsolute);
  const has = (name: RegExp): boolean => tracked.some((path) => name.test(nameOf(path)));
  const modules = variables.GOMODCACHE ?? join(split(variables.GOPATH)[0] ?? join(home, "go"), "pkg/mod");
  const cargo = variables.CARGO_HOME ?? join(home, ".cargo");
  const gradle = variables.GRADLE_USER_HOME ?? join(home, ".gradle");

  const whole = [
    ...expose,
    ...split(variables.NODE_PATH),
    ...(has(/\.[cm]?[jt]sx?$/) ? NODE_GLOBAL_FOLDERS.map((name) => join(home, name)) : []),
    ...(has(/^(pom\.xml|build\.gradle(\.kts)?)$/) ? [join(home, ".m2/repository")] : []),
    ...(has(/\.gradle(\.kts)?$/) ? [join(gradle, "caches/modules-2/files-2.1")] : []),
    // Checksums fix the content of Go's and Cargo's packages, so it only matters which are there.
    ...(has(/^go\.mod$/) ? [join(modules, "cache/download")] : []),
    ...(has(/^Cargo\.toml$/) ? [join(cargo, "registry/cache"), join(cargo, "git/db")] : []),
  ];
  return [
    ...unique(split(variables.PATH)).map((path) => ({ path, depth: 1 })),
    ...unique(whole).map((path) => ({ path })),
    ...(has(/\.py$/) ? await pythonPlaces(machine, virtualEnvs) : []),
  ].filter(({ path }) => !contains(checkoutRoot, path) && !contains(path, home));
}

async function pythonPlaces(machine: Machine, virtualEnvs: readonly string[]): Promise<WatchedPath[]> {
  const prefixes = outerPrefixes(machine);
  // Only the interpreter knows what lies behind a version manager's shim.
  const { output } = await runProcess({
    argv: ["python3", "-c", "import sys; print(*sys.path, sep='\\n')"],
    cwd: machine.checkoutRoot,
    env: { ...toolchainVariables(machine.variables), PYTHONDONTWRITEBYTECODE: "1" },
    timeoutMs: PYTHON_TIMEOUT_MS,
  });
  const onPath = output.split("\n").filter((path) => isAbsolute(path) && !/\/python[\d.]+(\/lib-dynload)?$/.test(path));
  const isSelfContained =
    machine.outerEnvironments.size === 0 &&
    virtualEnvs.some((folder) => dirname(folder) === machine.checkoutRoot && !usesSystemPackages(folder));
  // Then the tests import none of these. For a tool among them, it is enough that each version has a folder of its own.
  const depthOf = (path: string): number => (isSelfContained && path.endsWith("-packages") ? 1 : Infinity);
  return [
    ...unique([...onPath, ...prefixes.flatMap(sitePackages)]).map((path) => ({ path, depth: depthOf(path) })),
    ...unique([...prefixes, ...virtualEnvs].flatMap(editableFolders)).map((path) => ({ path })),
  ];
}
