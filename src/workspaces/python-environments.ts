import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { folderOf, nameOf } from "../core/paths.js";
import { contains, namesInFolder, readIfPresent, realPath } from "../system/files.js";
import { installationOf, userCacheFolder } from "../system/toolchains.js";

type Variables = Readonly<Record<string, string | undefined>>;

export function isVirtualEnv(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg"));
}

export function usesSystemPackages(virtualEnv: string): boolean {
  return /^include-system-site-packages *= *true/im.test(readIfPresent(join(virtualEnv, "pyvenv.cfg")) ?? "");
}

export function sitePackages(prefix: string): string[] {
  return namesInFolder(join(prefix, "lib"))
    .filter((name) => /^(python|pypy)/.test(name))
    .flatMap((python) => ["site-packages", "dist-packages"].map((name) => join(prefix, "lib", python, name)));
}

/** The folders that editable installs add to an installation's import path. */
export function editableFolders(prefix: string): string[] {
  const foldersIn = (file: string): string[] => {
    if (file.endsWith(".pth")) return (readIfPresent(file) ?? "").split(/\r?\n/);
    if (!/^__editable__.*\.py$/.test(nameOf(file))) return [];
    const mapping = /^MAPPING.*/m.exec(readIfPresent(file) ?? "")?.[0] ?? "";
    return [...mapping.matchAll(/: ['"](\/[^'"]+)/g)].map(([, module = ""]) => dirname(module));
  };
  return sitePackages(prefix)
    .flatMap((site) => namesInFolder(site).flatMap((name) => foldersIn(join(site, name))))
    .filter(isAbsolute);
}

/** What a virtual environment uses from outside itself: its interpreter, and its editable installs. */
export function virtualEnvNeeds(virtualEnv: string, home: string): string[] {
  const declared = /^home *= *(.+)$/m.exec(readIfPresent(join(virtualEnv, "pyvenv.cfg")) ?? "")?.[1];
  if (!declared) return [];
  const interpreters = [declared.trim(), dirname(realPath(join(virtualEnv, "bin/python")))];
  return [...interpreters.map((folder) => installationOf(folder, home)), ...editableFolders(virtualEnv)].filter(
    (path) => !contains(path, home),
  );
}

/** The environments that Poetry keeps outside a checkout, by the folder of their project. It names them by its path. */
export function poetryEnvironments(
  root: string,
  tracked: readonly string[],
  variables: Variables,
): Map<string, string> {
  const caches = userCacheFolder(variables);
  const shelf =
    variables.POETRY_VIRTUALENVS_PATH ?? join(variables.POETRY_CACHE_DIR ?? join(caches, "pypoetry"), "virtualenvs");
  const names = namesInFolder(shelf);
  const projects = tracked.filter((path) => nameOf(path) === "pyproject.toml").map(folderOf);
  return new Map(
    projects.flatMap((folder) => {
      const hash = createHash("sha256").update(join(root, folder)).digest("base64url").slice(0, 8);
      const name = names.findLast((known) => known.includes(`-${hash}-py`));
      return name ? [[folder, join(shelf, name)]] : [];
    }),
  );
}
