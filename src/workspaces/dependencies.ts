import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isSource } from "../core/file-kind.js";
import { folderOf, joinPath, matcher, nameOf, stemOf } from "../core/paths.js";
import { contains, isFolder, namesInFolder, readIfPresent, realPath } from "../system/files.js";
import { NEVER_TRACKED, type Shadow, workingGit } from "../system/shadow.js";
import { installationOf } from "../system/toolchains.js";

/** What git ignores and checks need all the same. Paths are relative to `source`. */
export interface Dependencies {
  source: string;
  /** The path that their links and scripts believe the project to be at. */
  installedAt: string;
  folders: string[];
  files: string[];
}

const INSTALLED = /^(node_modules|vendor|bower_components|\.yarn|.*\.egg-info|_*generated_*)$/;
const COMPILED_BESIDE_SOURCE = /\.(mo|so|pyd|node)$|^\.pnp\./;
const MAY_HOLD_SECRETS = /secret|credential|passw|local[._]?settings|(^|[._-])(env|local)[._]/i;
const BUILD_OUTPUT = /(^|\/)(dist|build|out|target|coverage|tmp)\//;

/** Finds installed packages and generated sources among a checkout's ignored files, and whatever `carry` lists. */
export async function findDependencies(
  shadow: Shadow,
  tracked: readonly string[],
  carry: readonly string[],
): Promise<Dependencies> {
  const { root } = shadow.checkout;
  const excludes = NEVER_TRACKED.map((name) => `--exclude=${name}`);
  const ignored = await workingGit(shadow).list(
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--directory",
    "--exclude-standard",
    ...excludes,
  );
  const isListed = matcher(carry);
  const isGenerated = generatedAmong(tracked);

  const entries = ignored.map((entry) => entry.replace(/\/$/, ""));
  const named = carry.filter(
    (path) => existsSync(join(root, path)) && entries.some((entry) => path.startsWith(`${entry}/`)),
  );
  const wanted = [...entries, ...named].filter(
    (path) =>
      isListed(path) ||
      (isFolder(join(root, path)) ? INSTALLED.test(nameOf(path)) || isVirtualEnv(join(root, path)) : isGenerated(path)),
  );
  const folders = wanted.filter((path) => isFolder(join(root, path)));
  const isOutermost = (path: string): boolean => !folders.some((folder) => path.startsWith(`${folder}/`));
  return {
    source: root,
    installedAt: root,
    folders: folders.filter(isOutermost),
    files: wanted.filter((path) => !folders.includes(path) && isOutermost(path) && existsSync(join(root, path))),
  };
}

/** A generated source lies among tracked files. One that has a tracked twin, as a.js has in a.ts, is stale build output. */
function generatedAmong(tracked: readonly string[]): (path: string) => boolean {
  const moduleOf = (path: string): string => joinPath(folderOf(path), stemOf(path));
  const folders = new Set(tracked.map(folderOf));
  const modules = new Set(tracked.filter(isSource).map(moduleOf));
  return (path) => {
    if (!folders.has(folderOf(path)) || MAY_HOLD_SECRETS.test(nameOf(path)) || BUILD_OUTPUT.test(path)) return false;
    return (
      COMPILED_BESIDE_SOURCE.test(nameOf(path)) ||
      (isSource(path) && !(/\.([cm]?js|d\.ts)$/.test(path) && modules.has(moduleOf(path))))
    );
  };
}

export function isVirtualEnv(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg"));
}

function sitePackages(virtualEnv: string): string[] {
  return namesInFolder(join(virtualEnv, "lib")).map((python) => join(virtualEnv, "lib", python, "site-packages"));
}

/** What a virtual environment uses from outside itself: its interpreter, and the folders in its .pth files. */
export function virtualEnvNeeds(virtualEnv: string, home: string): string[] {
  const declared = /^home *= *(.+)$/m.exec(readIfPresent(join(virtualEnv, "pyvenv.cfg")) ?? "")?.[1];
  if (!declared) return [];
  const interpreters = [declared.trim(), dirname(realPath(join(virtualEnv, "bin/python")))];
  const linked = sitePackages(virtualEnv).flatMap((site) =>
    namesInFolder(site).flatMap((name) =>
      name.endsWith(".pth") ? (readIfPresent(join(site, name)) ?? "").split(/\r?\n/) : [],
    ),
  );
  return [...interpreters.map((folder) => installationOf(folder, home)), ...linked.filter(isAbsolute)].filter(
    (path) => !contains(path, home),
  );
}

/** Times that change when a package is added to these folders, removed or replaced. */
export function installTimes(folders: readonly string[]): number[] {
  const scopes = (folder: string): string[] =>
    namesInFolder(folder)
      .filter((name) => name.startsWith("@"))
      .map((name) => join(folder, name));
  return folders
    .flatMap((folder) => [folder, join(folder, ".package-lock.json"), ...scopes(folder), ...sitePackages(folder)])
    .map((path) => (existsSync(path) ? statSync(path).mtimeMs : 0));
}
