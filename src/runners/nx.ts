// The tests of an Nx workspace's projects, which often have no script. They run without Nx, and so without its cache.
import { z } from "zod";
import { unique } from "../core/collections.js";
import { kindOf } from "../core/file-kind.js";
import { jsonIn } from "../core/json.js";
import { folderOf, joinPath, nameOf } from "../core/paths.js";
import type { Detected, Project } from "./runner.js";

const Target = z.object({
  command: z.string().optional(),
  options: z.object({ command: z.string().optional(), cwd: z.string().optional() }).optional(),
});
const ProjectFile = z.object({ targets: z.object({ test: Target }) });

/** The folders of the workspace's projects. */
export function nxProjects({ files }: Project): string[] {
  const marks = files.includes("nx.json") ? files.filter((path) => /^(project|package)\.json$/.test(nameOf(path))) : [];
  return unique(marks.map(folderOf)).filter(
    (folder) => folder !== "" && kindOf(joinPath(folder, "index.js")) === "shipped",
  );
}

/** A project's `test` target if that is a command; else the runner whose config it has, from which Nx infers one. */
export async function detectNxTests(project: Project, folder: string): Promise<Detected[]> {
  const text = (await project.read(joinPath(folder, "project.json"))) ?? "";
  const target = ProjectFile.safeParse(jsonIn(text)).data?.targets.test;
  const placed = (own: string): string => own.replaceAll("{projectRoot}", folder).replaceAll("{workspaceRoot}", ".");
  const command = target?.command ?? target?.options?.command;
  if (command) return [{ command: placed(command), cwd: joinPath(placed(target?.options?.cwd ?? "")) }];

  const configs = project.files.filter(
    (path) => folderOf(path) === folder && /^\w+\.config\.[cm]?[jt]s$/.test(nameOf(path)),
  );
  if (configs.some((path) => nameOf(path).startsWith("jest.")))
    return [{ command: "jest --passWithNoTests", cwd: folder }];
  for (const path of configs.filter((one) => /^vite(st)?\./.test(nameOf(one))))
    if (/\btest *:/.test((await project.read(path)) ?? ""))
      return [{ command: "vitest run --passWithNoTests", cwd: folder }];
  return [];
}
