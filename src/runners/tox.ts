import { rewriteCommands } from "../system/process/shell.js";
import { starts } from "./launchers.js";
import { PYTHON } from "./python.js";
import { automatedSession } from "./python-sessions.js";
import type { Runner } from "./runner.js";

const recognises = (words: readonly string[]): boolean => starts(/^tox$/, words);

/** pytest's `detect` chooses it, where it does more than start pytest. */
export const tox: Runner = {
  ...PYTHON,
  name: "tox",
  recognises,
  settingsFiles: ["tox.ini", "tox.toml"],
  prepare: async (request) =>
    automatedSession(
      request,
      rewriteCommands(request.command, recognises, (text) => `python3 -m cbc_tox ${text}`),
    ),
};
