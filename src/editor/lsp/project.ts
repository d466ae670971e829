import { join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { projectRoot } from "../../library/session/working-files.js";
import { contains, realPath } from "../../system/files.js";

/** The project that an editor has open. The editor may know it by way of a link, where runs name its real path. */
export interface EditorProject {
  root: string;
  uriOf(path: string): string;
  /** Null for what is no file of the project. */
  pathOf(uri: string): string | null;
}

export async function openEditorProject(folder: string): Promise<EditorProject> {
  const root = await projectRoot(folder);
  const real = realPath(folder);
  const above = resolve(folder, relative(real, root));
  const seenRoot = realPath(above) === root ? above : root;
  return {
    root,
    uriOf(path) {
      const file = join(root, path);
      return pathToFileURL(contains(real, file) ? join(folder, relative(real, file)) : join(seenRoot, path)).href;
    },
    pathOf(uri) {
      const file = uri.startsWith("file:///") ? realPath(fileURLToPath(uri)) : null;
      return file && contains(root, file) ? relative(root, file) : null;
    },
  };
}
