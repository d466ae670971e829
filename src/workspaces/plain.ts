// The user's checkout as a workspace: with all its files, their variables and the network, as when they run a command.
import { join } from "node:path";
import type { Workspace } from "../core/ports/workspace.js";
import { runProcess } from "../system/process/process.js";
import { quote } from "../system/process/shell.js";
import { pickVariables } from "../system/toolchains.js";
import type { Machine } from "./environment.js";
import type { Stage } from "./stage.js";
import { type LocalSettings, projectPrograms, workspaceOn } from "./workspace.js";

/** Where bubblewrap has overlays, what a command writes in the checkout vanishes with it. */
export function plainWorkspace(stage: Stage, settings: LocalSettings, { variables }: Machine): Workspace {
  const { root } = stage;
  const { sandbox, scratch } = settings;
  const env = {
    ...pickVariables(variables, (name) => !name.startsWith("CBC_")),
    // Runners then neither watch nor write snapshots.
    CI: "true",
    PYTHONDONTWRITEBYTECODE: "1",
    PYTEST_ADDOPTS: `${variables.PYTEST_ADDOPTS ?? ""} -o cache_dir=${quote(join(scratch, "pytest"))}`,
  };
  const overlay = ["--dev-bind", "/", "/", "--overlay-src", root, "--tmp-overlay", root, "--die-with-parent", "--"];
  return workspaceOn(stage, { ...settings, env, build: null }, false, (command) =>
    runProcess({
      ...command,
      argv: sandbox?.hasOverlays ? [sandbox.program, ...overlay, ...command.argv] : command.argv,
      cwd: join(root, command.cwd),
      env: { ...env, ...projectPrograms(root, command.cwd, settings), ...command.env },
    }),
  );
}
