import { unique } from "../core/collections.js";
import { kindOf } from "../core/file-kind.js";
import { ancestry, folderOf, isWithin, joinPath, nameOf, relativeTo } from "../core/paths.js";
import { quote } from "../system/process/shell.js";
import type { Detected, Project } from "./runner.js";

const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml"];
const SETTINGS_FILE =
  /requirements[^/]*(\/[^/]+)?\.(txt|in)$|(^|\/)(Pipfile|Makefile|noxfile\.py)$|^\.github\/workflows\//;
const PYTEST_COMMAND = "python3 -m pytest";

function isTestFile(path: string): boolean {
  return /^(test.*|.*_test)\.py$/.test(nameOf(path)) && kindOf(path) === "test";
}

/** Each folder that holds a Python project with tests. Tests outside any belong to the root. */
export async function detectPython(project: Project): Promise<Detected[]> {
  const files = new Set(project.files);
  const isProject = (folder: string): boolean => PROJECT_FILES.some((name) => files.has(joinPath(folder, name)));
  const isOwnCode = (folder: string): boolean => kindOf(joinPath(folder, "module.py")) === "shipped";
  const testFolders = unique(project.files.filter(isTestFile).map(folderOf));
  const homes = testFolders.map((folder) => ancestry(folder).find(isProject) ?? "");
  const folders = unique(homes).filter(isOwnCode);
  const outermost = folders.filter(
    (folder) => !folders.some((outer) => outer !== folder && isProject(outer) && isWithin(outer, folder)),
  );
  const found = outermost.map(async (cwd) => {
    const commands = (await mentionsPytest(project, cwd)) ? [] : await unittestCommands(project, cwd);
    return (commands.length > 0 ? commands : [PYTEST_COMMAND]).map((command) => ({ command, cwd }));
  });
  return (await Promise.all(found)).flat();
}

async function mentionsPytest(project: Project, folder: string): Promise<boolean> {
  const own = project.files.filter((path) => isWithin(folder, path));
  if (own.some((path) => /^(conftest\.py|\.?pytest\.(ini|toml))$/.test(nameOf(path)))) return true;
  const settings = own.filter((path) => PROJECT_FILES.includes(nameOf(path)) || SETTINGS_FILE.test(path));
  return (await Promise.all(settings.map((path) => project.read(path)))).some((text) => text?.includes("pytest"));
}

/** The commands with which unittest finds every test below a folder. None, if it would miss any. */
export async function unittestCommands(project: Project, folder: string): Promise<string[]> {
  const tests = project.files.filter((path) => isWithin(folder, path) && isTestFile(path));
  for (const path of tests) {
    const text = (await project.read(path)) ?? "";
    const needsPytest = /^(import|from) pytest\b|^(async )?def test|^class Test\w*(\((object)?\))?:/m.test(text);
    if (needsPytest || !nameOf(path).startsWith("test")) return [];
  }
  // Discovery goes down only through packages.
  const files = new Set(project.files);
  const isStart = (path: string): boolean => path === folder || !files.has(joinPath(path, "__init__.py"));
  const starts = unique(tests.map((path) => ancestry(folderOf(path)).find(isStart) ?? folder));
  return starts.map(
    (start) => `python3 -m unittest discover${start === folder ? "" : ` -s ${quote(relativeTo(folder, start))}`}`,
  );
}
