import { rewriteCommands } from "../system/process/shell.js";
import { starts } from "./launchers.js";
import { PYTHON } from "./python.js";
import { automatedSession } from "./python-sessions.js";
import type { Runner } from "./runner.js";

const recognises = (words: readonly string[]): boolean => starts(/^nox$/, words);
/** The environments that nox has made, or else the packages at hand. */
const FLAGS =
  "$(test -d .nox && echo --reuse-existing-virtualenvs || echo --no-venv) --no-install --no-error-on-missing-interpreters";

/** pytest's `detect` chooses it, where it does more than start pytest. */
export const nox: Runner = {
  ...PYTHON,
  name: "nox",
  recognises,
  settingsFiles: ["noxfile.py"],
  prepare: async (request) =>
    automatedSession(
      request,
      rewriteCommands(request.command, recognises, (text) => text.replace(/\bnox(?=\s|$)/, () => `nox ${FLAGS}`)),
    ),
};
