import { delimiter, join } from "node:path";
import { unique } from "../core/collections.js";
import { kindOf } from "../core/file-kind.js";
import { ancestry, folderOf, isWithin, joinPath, nameOf } from "../core/paths.js";
import { HELPERS } from "../system/installation.js";
import type { Detected, Project, RunRequest } from "./runner.js";

const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml"];
const TEST_FILE = /^(test.*|.*_test)\.py$/;

export function isPython(word: string): boolean {
  return /^(python[\d.]*|pypy3?|py)$/.test(nameOf(word));
}

/** Each folder that holds a Python project with tests. Tests outside any belong to the root. */
export async function detectPython(project: Project): Promise<Detected[]> {
  const files = new Set(project.files);
  const isProject = (folder: string): boolean => PROJECT_FILES.some((name) => files.has(joinPath(folder, name)));
  const isOwnCode = (folder: string): boolean => kindOf(joinPath(folder, "module.py")) === "shipped";
  const tests = project.files.filter((path) => TEST_FILE.test(nameOf(path)) && kindOf(path) === "test");
  const homes = tests.map((path) => ancestry(folderOf(path)).find(isProject) ?? "");
  const folders = unique(homes).filter(isOwnCode);
  return folders
    .filter((folder) => !folders.some((outer) => outer !== folder && isProject(outer) && isWithin(outer, folder)))
    .map((cwd) => ({ command: "python3 -m pytest", cwd }));
}

/** Makes our helpers importable, and puts a `src` layout's own code ahead of any installed copy of it. */
export function pythonPath({ check, project, workspace }: Pick<RunRequest, "check" | "project" | "workspace">): string {
  const src = joinPath(check.cwd, "src");
  const inSrc = project.files.filter((path) => isWithin(src, path) && path.endsWith(".py"));
  const isSrcLayout = inSrc.length > 0 && !inSrc.includes(`${src}/__init__.py`);
  const given = check.env.PYTHONPATH ?? workspace.env.PYTHONPATH;
  return [...(isSrcLayout ? [join(workspace.root, src)] : []), ...(given ? [given] : []), join(HELPERS, "python")].join(
    delimiter,
  );
}
