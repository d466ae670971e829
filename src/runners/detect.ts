import { memoised } from "../core/memoised.js";
import { isWithin, joinPath, relativeTo } from "../core/paths.js";
import type { Repository } from "../core/ports/repository.js";
import { exitCode } from "./exit-code.js";
import { detectPackages, fansOut, readManifest } from "./package-scripts.js";
import { RUNNERS } from "./registry.js";
import type { Detected, Project, Runner } from "./runner.js";
import { expandScripts } from "./script-steps.js";

export async function projectAt(repository: Repository, commit: string): Promise<Project> {
  return { files: await repository.files(commit), read: (path) => repository.read(commit, path) };
}

function projectIn(project: Project, folder: string): Project {
  return {
    files: project.files.filter((path) => isWithin(folder, path)).map((path) => relativeTo(folder, path)),
    // Several runners read the same manifests.
    read: memoised((path: string) => project.read(joinPath(folder, path))),
  };
}

/** The test commands of a folder and its subfolders, each once. */
export async function detectCommands(project: Project, folder: string): Promise<Detected[]> {
  const own = projectIn(project, folder);
  const found = new Map<string, Detected>();
  for (const runner of RUNNERS) {
    // A Makefile, for one, often only wraps what the others have found.
    if (!runner.language && found.size > 0) continue;
    for (const { command, cwd } of (await runner.detect?.(own)) ?? [])
      found.set(`${cwd}\0${command}`, { command, cwd: joinPath(folder, cwd) });
  }
  return [...found.values()];
}

/** The runner that a command starts, through whatever package scripts. */
export async function runnerOf(project: Project, { command, cwd }: Detected): Promise<Runner> {
  const steps = expandScripts(command, await readManifest(project, cwd));
  const direct = RUNNERS.find((runner) => steps.some(({ words }) => runner.recognises(words)));
  if (direct || !fansOut(steps)) return direct ?? exitCode;
  const [member] = (await detectPackages(projectIn(project, cwd))).filter((found) => found.cwd !== "");
  return member ? runnerOf(project, { command: member.command, cwd: joinPath(cwd, member.cwd) }) : exitCode;
}
