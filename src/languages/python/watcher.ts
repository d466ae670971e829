import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { HELPERS } from "../../system/installation.js";
import { textBefore, type Wrapping, wrapped } from "../syntax/insertions.js";
import { markOf, readMarks, type Watch, type WatchedCommand, type WatchedFile, type Watcher } from "../watcher.js";

export const watcher: Watcher = { watch, failingAt };

function watch(files: readonly WatchedFile[], { command, env, root, folder }: WatchedCommand): Watch {
  const [request, report] = [join(folder, "request.json"), join(folder, "report")];
  // Python counts columns in bytes.
  const entries = files.map(({ path, statements }, file) => [
    join(root, path),
    {
      loaded: markOf(file),
      statements: statements.map((node, at) => [markOf(file, at), node.line, Buffer.byteLength(textBefore(node))]),
    },
  ]);
  writeFileSync(request, JSON.stringify({ report, files: Object.fromEntries(entries) }));
  const folders = [join(HELPERS, "python/watch"), ...(env.PYTHONPATH ? [env.PYTHONPATH] : [])];
  return {
    command,
    env: { CBC_WATCH_PYTHON: request, PYTHONPATH: folders.join(delimiter) },
    results: () => readMarks(files, report),
  };
}

function failingAt({ root, statements }: WatchedFile): string {
  // It gets past any `except Exception`.
  const failure = '(_ for _ in ()).throw(BaseException("planted"))';
  const wrappings = statements.map((node): Wrapping => {
    const condition = node.type === "elif_clause" ? node.field("condition") : undefined;
    if (condition) return { node: condition, before: `${failure} or (`, after: ")" };
    return { node, before: textBefore(node).trim() === "" ? `${failure}\n${textBefore(node)}` : `${failure}; ` };
  });
  return wrapped(root.tree.text, wrappings);
}
