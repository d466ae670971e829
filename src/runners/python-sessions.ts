// How pytest is run: directly, or through tox or nox, which each may stand in for the other.
import { delimiter, join } from "node:path";
import { joinPath } from "../core/paths.js";
import { pythonPath } from "../languages/python/paths.js";
import { type HelperChannel, openChannel } from "./helper-report.js";
import type { Project, RunRequest, Session } from "./runner.js";

export const PYTEST = "python3 -m pytest";

/** A tool that is set up to run a folder's tests. */
export interface Automation {
  command: string;
  /** It sets variables or a folder, without which the tests may fail. */
  addsSettings: boolean;
}

export async function automationIn(project: Project, folder: string): Promise<Automation | undefined> {
  const read = async (name: string): Promise<string> => (await project.read(joinPath(folder, name))) ?? "";
  const toxSettings = [
    /^\[testenv\][^]*?(?=^\[|(?![^]))/m.exec(await read("tox.ini")),
    /^\[env_run_base\][^]*?(?=^\[|(?![^]))/m.exec(await read("tox.toml")),
    /^\[tool\.tox\.env_run_base\][^]*?(?=^\[|(?![^]))/m.exec(await read("pyproject.toml")),
  ].join("\n");
  if (/^commands\b[^]*\b(py\.?test|unittest)\b/m.test(toxSettings))
    return { command: "tox", addsSettings: /^(set_?env|change_?dir)\b/m.test(toxSettings) };
  const sessions = [
    ...(await read("noxfile.py")).matchAll(/^def ((?:unit_?|py)?tests?|unit)\([^]*?(?=^[@\w]|(?![^]))/gm),
  ];
  const [text = "", name] = sessions.find(([body]) => /\brun\([^]*["']pytest["']/.test(body)) ?? [];
  return name ? { command: `nox --session ${name}`, addsSettings: /\benv\b|\b(chdir|cd)\(/.test(text) } : undefined;
}

export function pytestSession(request: RunRequest, command: string): Session & HelperChannel {
  const channel = openChannel(request);
  const plugins = [request.check.env.PYTEST_PLUGINS ?? [], "cbc_pytest"].flat().join(",");
  return { ...channel, command, env: { ...channel.env, PYTHONPATH: pythonPath(request), PYTEST_PLUGINS: plugins } };
}

/** If the tool was only detected and starts no test, as where it is not installed, pytest alone may. */
export function automatedSession(request: RunRequest, command: string): Session {
  const { check, workspace } = request;
  const session = pytestSession(request, command);
  // The tool's environment holds a copy of the project, from when it was made.
  const PYTHONPATH = [session.env.PYTHONPATH, join(workspace.root, check.cwd)].join(delimiter);
  return {
    ...session,
    env: { ...session.env, PYTHONPATH },
    fallback: async () =>
      check.origin === "detected" && check.command !== PYTEST && !session.started()
        ? pytestSession(request, PYTEST)
        : null,
  };
}
