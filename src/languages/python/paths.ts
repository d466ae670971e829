import { delimiter, join } from "node:path";
import { isWithin, joinPath, relativeTo } from "../../core/paths.js";
import { HELPERS } from "../../system/installation.js";
import type { RunSite } from "../behaviour/dialect.js";

/** Makes our helpers importable, and puts a `src` layout's own code ahead of any installed copy of it. */
export function pythonPath({ check, project, workspace }: RunSite): string {
  const src = joinPath(check.cwd, "src");
  const inSrc = project.files.filter((path) => isWithin(src, path) && path.endsWith(".py"));
  const isSrcLayout = inSrc.length > 0 && !inSrc.includes(`${src}/__init__.py`);
  const given = [check.env.PYTHONPATH, workspace.env.PYTHONPATH].flatMap((path) => path || []);
  return [...(isSrcLayout ? [join(workspace.root, src)] : []), ...given, join(HELPERS, "python")].join(delimiter);
}

/** The name by which a Python file is imported from a folder. */
export function dottedName(cwd: string, path: string): string {
  return relativeTo(cwd, path)
    .replace(/^src\/|(\/__init__)?\.py$/g, "")
    .replaceAll("/", ".");
}
