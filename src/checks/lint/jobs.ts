import { type FileChange, touchedPaths } from "../../core/change.js";
import { groupBy } from "../../core/collections.js";
import { ancestry, folderOf, isWithin, nameOf, relativeTo } from "../../core/paths.js";
import type { Project } from "../../runners/runner.js";
import type { LintTool } from "./tools.js";

/** One tool, or one declared command, to run in one folder on both trees. */
export interface LintJob {
  name: string;
  cwd: string;
  /** Null for a declared command. */
  tool: LintTool | null;
  command(project: Project): Promise<string>;
}

export function isSettingsFile(tool: LintTool, path: string): boolean {
  return tool.settings.test(nameOf(path)) || Object.hasOwn(tool.sections ?? {}, nameOf(path));
}

/** The part of a file that steers a tool, or null if none does. */
export async function settingsIn(project: Project, tool: LintTool, path: string): Promise<string | null> {
  const text = isSettingsFile(tool, path) ? await project.read(path) : null;
  const mark = tool.sections?.[nameOf(path)];
  if (text === null || !mark) return text;
  const sections = path.endsWith(".json") ? text.split(/^(?=(?: {2}|\t)")/m) : text.split(/^(?=\[)/m);
  return (
    sections
      .filter((section) => mark.test(section))
      .join("")
      .trim() || null
  );
}

async function settingsByFolder(project: Project, tool: LintTool): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const path of project.files.filter((file) => isSettingsFile(tool, file))) {
    const settings = await settingsIn(project, tool, path);
    if (settings !== null) found.set(folderOf(path), settings);
  }
  return found;
}

/** A job for each folder that has settings for the tool at the base, and is the nearest such above a changed file. */
export async function jobsOf(tool: LintTool, base: Project, changes: readonly FileChange[]): Promise<LintJob[]> {
  const touched = touchedPaths(changes).filter((path) => tool.reads.test(path));
  if (touched.length === 0) return [];
  const roots = await settingsByFolder(base, tool);
  const byRoot = groupBy(touched, (path) => ancestry(folderOf(path)).find((folder) => roots.has(folder)));
  const deleted = new Set(changes.filter(({ status }) => status === "deleted").map(({ path }) => path));
  return [...byRoot].flatMap(([cwd, files]) =>
    cwd === undefined || (!tool.isWhole && files.every((path) => deleted.has(path))) ? [] : [jobIn(tool, cwd, files)],
  );
}

/** A job over the whole of each outermost folder that has settings for the tool. */
export async function wholeJobsOf(tool: LintTool, base: Project, folder: string): Promise<LintJob[]> {
  const roots = [...(await settingsByFolder(base, tool)).keys()].filter(
    (root) => isWithin(folder, root) || isWithin(root, folder),
  );
  return roots
    .filter((root) => !roots.some((outer) => outer !== root && isWithin(outer, root)))
    .map((cwd) => jobIn(tool, cwd, []));
}

/** The same tool over all of the job's folder. */
export function overWholeFolder(job: LintJob): LintJob {
  return job.tool ? jobIn(job.tool, job.cwd, []) : job;
}

/** Beyond this many files, the command line may grow too long, and the whole folder is as quick. */
const MAX_NAMED_FILES = 300;

function jobIn(tool: LintTool, cwd: string, touched: readonly string[]): LintJob {
  return {
    name: cwd === "" ? tool.name : `${tool.name} in ${cwd}`,
    cwd,
    tool,
    async command(project) {
      const below = (paths: readonly string[]): string[] =>
        paths.filter((path) => isWithin(cwd, path)).map((path) => relativeTo(cwd, path));
      const present = new Set(project.files);
      const files = below(touched.filter((path) => present.has(path)));
      if (!tool.isWhole && touched.length > 0 && files.length === 0) return "true";
      return tool.command({
        files: touched.length > MAX_NAMED_FILES ? [] : files,
        tree: below(project.files),
        settings: (await settingsByFolder(project, tool)).get(cwd) ?? "",
      });
    },
  };
}
