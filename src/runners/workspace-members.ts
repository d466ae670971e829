import { unique } from "../core/collections.js";
import { isWithin, joinPath } from "../core/paths.js";
import { nxProjects } from "./nx.js";
import { isWorkspaceRoot, packageFolders, readManifest } from "./package-scripts.js";
import type { Project } from "./runner.js";

export interface Member {
  folder: string;
  /** Its package's name, and its aliases in the root's TypeScript settings. */
  names: string[];
}

const ALIAS = /"([^"*]+?)(?:\/\*)?"\s*:\s*\[\s*"([^"]+)"/g;

/** The packages of an npm, pnpm, Yarn, Bun or Nx workspace at the repository's root, outermost first. */
export async function workspaceMembers(project: Project): Promise<Member[]> {
  const packages = (await isWorkspaceRoot(project, "")) ? packageFolders(project) : [];
  const settings = await Promise.all(["tsconfig.base.json", "tsconfig.json"].map((name) => project.read(name)));
  const aliases = [...settings.join("\n").matchAll(ALIAS)];
  const folders = unique([...packages, ...nxProjects(project)]).filter((folder) => folder !== "");
  return Promise.all(
    folders.sort().map(async (folder) => ({
      folder,
      names: [
        (await readManifest(project, folder))?.name || [],
        aliases.flatMap(([, alias = "", target = ""]) => (isWithin(folder, joinPath(target)) ? alias : [])),
      ].flat(),
    })),
  );
}
