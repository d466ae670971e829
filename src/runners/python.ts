// What the Python runners share.
import { unique } from "../core/collections.js";
import { kindOf } from "../core/file-kind.js";
import { ancestry, folderOf, isWithin, joinPath, nameOf } from "../core/paths.js";
import { python } from "../languages/python/index.js";
import { someTestMatches } from "./package-scripts.js";
import type { Project, Runner } from "./runner.js";

export const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml"];

export const PYTHON: Omit<Runner, "name" | "recognises" | "prepare"> = {
  language: python,
  image: "python:3.12",
  isLight: true,
  sharesProcess: () => true,
  installs: { "uv.lock": "uv sync --all-extras --all-groups", "poetry.lock": "poetry install --all-extras" },
  installOne: "pip install",
  coverage: {
    // Python has one tracer at a time, so a `coverage run` in the command is taken out.
    step: (text) =>
      text
        .replace(/\b(python[\d.]* -m )?coverage run\b.*?(?= -m )/, "python3")
        .replace(/\s-m\s+unittest\b/, " -m cbc_cover$&"),
    env: (folder, root, { PYTEST_PLUGINS }) => ({
      CBC_COVERAGE: folder,
      CBC_COVERAGE_ROOT: root,
      PYTEST_PLUGINS: [PYTEST_PLUGINS ?? [], "cbc_cover"].flat().join(","),
    }),
  },
};

export function isTestFile(path: string): boolean {
  return /^(test.*|.*_tests?)\.py$/.test(nameOf(path)) && kindOf(path) === "test";
}

/** Each folder that holds a Python project with tests. Tests outside any belong to the root. */
export function projectFolders(project: Project): string[] {
  const files = new Set(project.files);
  const isProject = (folder: string): boolean => PROJECT_FILES.some((name) => files.has(joinPath(folder, name)));
  const isOwnCode = (folder: string): boolean => kindOf(joinPath(folder, "module.py")) === "shipped";
  const testFolders = unique(project.files.filter(isTestFile).map(folderOf));
  const homes = testFolders.map((folder) => ancestry(folder).find(isProject) ?? "");
  const folders = unique(homes).filter(isOwnCode);
  return folders.filter(
    (folder) => !folders.some((outer) => outer !== folder && isProject(outer) && isWithin(outer, folder)),
  );
}

/** Each folder with a Django project's manage.py and tests, unless pytest is set up to run those. */
export async function djangoFolders(project: Project): Promise<string[]> {
  const folders: string[] = [];
  for (const path of project.files.filter((file) => nameOf(file) === "manage.py" && kindOf(file) === "shipped")) {
    const folder = folderOf(path);
    const own = project.files.filter((file) => isWithin(folder, file));
    if (!own.some(isTestFile) || !(await project.read(path))?.includes("django")) continue;
    const settings = ancestry(folder).flatMap((outer) => PROJECT_FILES.map((name) => joinPath(outer, name)));
    const texts = await Promise.all(
      settings.filter((file) => project.files.includes(file)).map((file) => project.read(file)),
    );
    const usesPytest =
      own.some((file) => nameOf(file) === "conftest.py") ||
      (await someTestMatches(project, folder, /\.py$/, /^(import|from) pytest\b|^def test/m)) ||
      texts.some((text) => /^\[(tool[.:])?pytest[^]*?(DJANGO_SETTINGS_MODULE|--ds\b)/m.test(text ?? ""));
    if (!usesPytest) folders.push(folder);
  }
  return folders;
}
