import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { HELPERS } from "../../system/installation.js";
import { type Wrapping, wrapped } from "../syntax/insertions.js";
import type { SyntaxNode } from "../syntax/node.js";
import { markOf, readMarks, type Watch, type WatchedCommand, type WatchedFile, type Watcher } from "../watcher.js";
import { edits } from "./edits.js";
import { TYPESCRIPT } from "./grammar.js";

export const watcher: Watcher = {
  watch,
  failingAt: ({ root, statements }) =>
    wrapped(
      root.tree.text,
      statements.map((node) => precededBy(node, edits.failure(""))),
    ),
};

function watch(files: readonly WatchedFile[], { command, env, root, folder }: WatchedCommand): Watch {
  const [request, report] = [join(folder, "request.json"), join(folder, "report")];
  const copies = files.map((file, at) => {
    writeFileSync(join(folder, `${at}`), withMarks(file, at));
    return [join(root, file.path), join(folder, `${at}`)];
  });
  writeFileSync(request, JSON.stringify({ root, report, files: Object.fromEntries(copies) }));
  const preload = `--require ${JSON.stringify(join(HELPERS, "node/watch.cjs"))}`;
  return {
    command,
    env: { CBC_WATCH_NODE: request, NODE_OPTIONS: `${preload} ${env.NODE_OPTIONS ?? ""}` },
    results: () => readMarks(files, report),
  };
}

function withMarks({ path, root, statements }: WatchedFile, file: number): string {
  const scope = TYPESCRIPT.test(path) ? "(globalThis as any)" : "globalThis";
  // It starts with a keyword, so that it cannot continue a line that has no semicolon.
  const call = (mark: string): string => `void ${scope}.process?.cbcRan?.("${mark}")`;
  const wrappings = statements.map((node, at) => precededBy(node, call(markOf(file, at))));
  return `${wrapped(root.tree.text, wrappings)}\n;${call(markOf(file))};\n`;
}

function precededBy(statement: SyntaxNode, expression: string): Wrapping {
  if (statement.parent?.type === "arrow_function") return { node: statement, before: `(${expression}, `, after: ")" };
  // A label must stay next to its loop.
  let node = statement;
  while (node.parent?.type === "labeled_statement") node = node.parent;
  return node.parent?.is(/^(statement_block|switch_case|switch_default)$/)
    ? { node, before: `${expression}; ` }
    : { node, before: `{ ${expression}; `, after: " }" };
}
