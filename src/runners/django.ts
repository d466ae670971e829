import { nameOf } from "../core/paths.js";
import { pythonPath } from "../languages/python/paths.js";
import { openChannel } from "./helper-report.js";
import { djangoFolders, PYTHON } from "./python.js";
import type { Runner } from "./runner.js";

const PROGRAM = /^(manage\.py|django-admin|django)$/;
const TEST_COMMAND = /(?<=\b(manage\.py|django-admin|-m\s+django))\s+test\b/g;
const OWN_RUNNER = /\s--testrunner[= ]["']?([\w.]+)["']?/;

export const django: Runner = {
  ...PYTHON,
  name: "django",
  recognises: (words) => words.some((word, at) => PROGRAM.test(nameOf(word)) && words[at + 1] === "test"),
  detect: async (project) => (await djangoFolders(project)).map((cwd) => ({ command: "python3 manage.py test", cwd })),
  coverage: {
    ...PYTHON.coverage,
    step: (text) =>
      text.replace(
        /(\b(python[\d.]* -m )?coverage run\b.*?|\S*python[\d.]* )?(\.\/)?\bmanage\.py\b/,
        "python3 -m cbc_cover -m manage",
      ),
  },

  async prepare(request) {
    const channel = openChannel(request);
    const { command, workspace } = request;
    return {
      ...channel,
      command: command.replace(OWN_RUNNER, "").replace(TEST_COMMAND, " test --testrunner=cbc_django.Runner"),
      env: {
        ...channel.env,
        PYTHONPATH: pythonPath(request),
        CBC_DJANGO_ROOT: workspace.root,
        CBC_DJANGO_RUNNER: OWN_RUNNER.exec(command)?.[1] ?? "",
      },
    };
  },
};
