import { ancestry, folderOf, isWithin, joinPath, nameOf, relativeTo } from "../../core/paths.js";
import { isTestName } from "../../languages/go/outline.js";
import type { Project } from "../runner.js";

export interface Declaration {
  name: string;
  file: string;
  line: number;
}

const FUNCTION = /^func\s+([\p{L}\p{N}_]+)\s*\(/u;

export function isGoTest(path: string): boolean {
  return path.endsWith("_test.go") && !/(^|\/)(testdata|vendor|[._][^/]*)\//.test(path);
}

/** Gives the folder of the module that a file or folder belongs to. */
export function moduleFolders({ files }: Project): (path: string) => string | undefined {
  const modules = new Set(files.filter((file) => nameOf(file) === "go.mod").map(folderOf));
  return (path) => ancestry(path).find((folder) => modules.has(folder));
}

/** Gives the folder of each import path that is the project's own. */
export async function packageFolders(project: Project): Promise<(importPath: string) => string | undefined> {
  const modules: { name: string; folder: string }[] = [];
  for (const file of project.files.filter((path) => nameOf(path) === "go.mod")) {
    const name = /^module\s+"?([^\s"]+)/m.exec((await project.read(file)) ?? "")?.[1];
    if (name) modules.push({ name, folder: folderOf(file) });
  }
  modules.sort((a, b) => b.name.length - a.name.length);
  return (importPath) => {
    const home = modules.find(({ name }) => isWithin(name, importPath));
    return home && joinPath(home.folder, relativeTo(home.name, importPath));
  };
}

/** By lines, since a test that is missed is not run, and our grammar may be older than the compiler. */
export async function declarationsIn(project: Project, files: readonly string[]): Promise<Declaration[]> {
  const found: Declaration[] = [];
  for (const file of files) {
    for (const [index, text] of ((await project.read(file)) ?? "").split("\n").entries()) {
      const name = FUNCTION.exec(text)?.[1];
      if (name && isTestName(name)) found.push({ name, file, line: index + 1 });
    }
  }
  return found;
}
