import { join } from "node:path";
import { isWithin, joinPath, nameOf } from "../core/paths.js";
import { isFolder } from "../system/files.js";
import { quote } from "../system/process/shell.js";
import { MAKEFILES } from "./exit-code.js";
import { starts } from "./launchers.js";
import { nox } from "./nox.js";
import { djangoFolders, isTestFile, PROJECT_FILES, PYTHON, projectFolders } from "./python.js";
import { automationIn, PYTEST, pytestSession } from "./python-sessions.js";
import type { Project, Runner, RunRequest, Session } from "./runner.js";
import { filesAsArguments } from "./selection.js";
import { tox } from "./tox.js";
import { unittest, unittestCommands } from "./unittest.js";

const PROGRAM = /^py\.?test(-3)?$/;
const SETTINGS_FILE =
  /requirements[^/]*(\/[^/]+)?\.(txt|in)$|(^|\/)(Pipfile|Makefile|noxfile\.py)$|^\.github\/workflows\//;
const ENTERS_FOLDER = /^[ \t]+[@(-]*cd ["']?([\w./-]+)["']? *(?:&&|;)[^#\n]*\bpytest\b/gm;

export const pytest: Runner = {
  ...PYTHON,
  name: "pytest",
  recognises: (words) => starts(PROGRAM, words),
  commandFor: (files) => [PYTEST, ...files.map(quote)].join(" "),
  select: filesAsArguments(/^-[km]$/, PROGRAM),

  // A project that can do without pytest may not have it installed, so it gets unittest.
  async detect(whole) {
    const sites = await djangoFolders(whole);
    const project = { ...whole, files: whole.files.filter((path) => !sites.some((site) => isWithin(site, path))) };
    const folders = projectFolders(project);
    // Only the tool's settings may say where the tests are.
    const automated = folders.length + sites.length === 0 ? await automationIn(project, "") : undefined;
    if (automated) return [{ command: automated.command, cwd: "" }];
    const found = folders.map(async (cwd) => {
      const automation = await automationIn(project, cwd);
      if (automation?.addsSettings) return [{ command: automation.command, cwd }];
      const commands = (await mentionsPytest(project, cwd)) ? [] : await unittestCommands(project, cwd);
      if (commands.length > 0) return commands.map((command) => ({ command, cwd }));
      return [{ command: PYTEST, cwd: (await folderInRecipe(project, cwd)) ?? cwd }];
    });
    return (await Promise.all(found)).flat();
  },

  async prepare(request) {
    const session = pytestSession(request, request.command);
    let isMissing = false;
    return {
      ...session,
      async results(exit) {
        isMissing = !session.started() && /No module named '?pytest\b/.test(exit.output);
        return isMissing ? null : session.results(exit);
      },
      fallback: async () => (isMissing && request.check.origin === "detected" ? withoutPytest(request) : null),
    };
  },
};

/** Where pytest is not installed, unittest may be able to run the tests, or tox or nox have an environment for them. */
async function withoutPytest(request: RunRequest): Promise<Session | null> {
  const { check, project, workspace } = request;
  const { command } = (await automationIn(project, check.cwd)) ?? {};
  const tool = command && [tox, nox].find((runner) => runner.recognises(command.split(" ")));
  // Each keeps its environments in a hidden folder of its name.
  if (command && tool && isFolder(join(workspace.hostRoot, check.cwd, `.${tool.name}`)))
    return tool.prepare({ ...request, command });
  const commands = await unittestCommands(project, check.cwd);
  return commands.length > 0 ? unittest.prepare({ ...request, command: commands.join("; ") }) : null;
}

/** The folder with all the tests, if make or just enters it to run pytest. Their imports and settings may count on that. */
async function folderInRecipe(project: Project, folder: string): Promise<string | undefined> {
  const files = [...MAKEFILES, "justfile", "Justfile"].map((name) => joinPath(folder, name));
  const texts = await Promise.all(
    files.filter((path) => project.files.includes(path)).map((path) => project.read(path)),
  );
  const tests = project.files.filter((path) => isWithin(folder, path) && isTestFile(path));
  return [...texts.join("\n").matchAll(ENTERS_FOLDER)]
    .map(([, entered = ""]) => joinPath(folder, entered))
    .find((entered) => isWithin(folder, entered) && tests.every((path) => isWithin(entered, path)));
}

async function mentionsPytest(project: Project, folder: string): Promise<boolean> {
  const own = project.files.filter((path) => isWithin(folder, path));
  if (own.some((path) => /^(conftest\.py|\.?pytest\.(ini|toml))$/.test(nameOf(path)))) return true;
  const settings = own.filter((path) => PROJECT_FILES.includes(nameOf(path)) || SETTINGS_FILE.test(path));
  return (await Promise.all(settings.map((path) => project.read(path)))).some((text) => text?.includes("pytest"));
}
