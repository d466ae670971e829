import { isWithin, nameOf } from "../core/paths.js";
import { pythonPath } from "../languages/python/paths.js";
import { quote } from "../system/process/shell.js";
import { openChannel } from "./helper-report.js";
import { starts } from "./launchers.js";
import { PROJECT_FILES, PYTHON, projectFolders } from "./python.js";
import type { Project, Runner } from "./runner.js";
import { filesAsArguments } from "./selection.js";
import { unittest, unittestCommands } from "./unittest.js";

const COMMAND = "python3 -m pytest";
const PROGRAM = /^py\.?test(-3)?$/;
const SETTINGS_FILE =
  /requirements[^/]*(\/[^/]+)?\.(txt|in)$|(^|\/)(Pipfile|Makefile|noxfile\.py)$|^\.github\/workflows\//;

export const pytest: Runner = {
  ...PYTHON,
  name: "pytest",
  recognises: (words) => starts(PROGRAM, words),
  commandFor: (files) => [COMMAND, ...files.map(quote)].join(" "),
  select: filesAsArguments(/^-[km]$/, PROGRAM),

  // A project that can do without pytest may not have it installed, so it gets unittest.
  async detect(project) {
    const found = projectFolders(project).map(async (cwd) => {
      const commands = (await mentionsPytest(project, cwd)) ? [] : await unittestCommands(project, cwd);
      return (commands.length > 0 ? commands : [COMMAND]).map((command) => ({ command, cwd }));
    });
    return (await Promise.all(found)).flat();
  },

  async prepare(request) {
    const channel = openChannel(request);
    let isMissing = false;
    return {
      ...channel,
      command: request.command,
      env: {
        ...channel.env,
        PYTHONPATH: pythonPath(request),
        PYTEST_PLUGINS: [request.check.env.PYTEST_PLUGINS ?? [], "cbc_pytest"].flat().join(","),
      },
      async results(exit) {
        isMissing = !channel.started() && /No module named '?pytest\b/.test(exit.output);
        return isMissing ? null : channel.results(exit);
      },
      // If pytest was only detected and is not installed, unittest may be able to run these tests.
      async fallback() {
        const { check, project } = request;
        const commands = isMissing && check.origin === "detected" ? await unittestCommands(project, check.cwd) : [];
        return commands.length > 0 ? unittest.prepare({ ...request, command: commands.join("; ") }) : null;
      },
    };
  },
};

async function mentionsPytest(project: Project, folder: string): Promise<boolean> {
  const own = project.files.filter((path) => isWithin(folder, path));
  if (own.some((path) => /^(conftest\.py|\.?pytest\.(ini|toml))$/.test(nameOf(path)))) return true;
  const settings = own.filter((path) => PROJECT_FILES.includes(nameOf(path)) || SETTINGS_FILE.test(path));
  return (await Promise.all(settings.map((path) => project.read(path)))).some((text) => text?.includes("pytest"));
}
