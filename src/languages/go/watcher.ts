import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { folderOf, isWithin, relativeTo } from "../../core/paths.js";
import type { StatementsRun } from "../../core/verdict/test-run.js";
import { readUntrusted } from "../../system/files.js";
import { quote } from "../../system/process/shell.js";
import { textBefore, wrapped } from "../syntax/insertions.js";
import type { SyntaxNode } from "../syntax/node.js";
import type { Watch, WatchedCommand, WatchedFile, Watcher } from "../watcher.js";

const BLOCK = /^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$/gm;

export const watcher: Watcher = { watch, failingAt };

/** Go's own coverage, of the changed packages alone. */
function watch(all: readonly WatchedFile[], { command, cwd, folder }: WatchedCommand): Watch {
  const files = all.filter(({ path }) => isWithin(cwd, path));
  const profile = join(folder, "profile");
  const packages = unique(files.map(({ path }) => `./${relativeTo(cwd, folderOf(path))}`));
  const flags = [`-coverpkg=${packages.join(",")}`, `-coverprofile=${profile}`].map(quote).join(" ");
  // Go takes one of each, so a command that measures coverage itself is left alone.
  const isPlain = files.length > 0 && !/\s--?cover/.test(command) && command.match(/\bgo\s+test\b/g)?.length === 1;
  return {
    command: isPlain ? command.replace(/\bgo\s+test\b/, () => `go test ${flags}`) : command,
    env: {},
    results: () => statementsRun(files, cwd, readUntrusted(profile)),
  };
}

function failingAt({ root, statements }: WatchedFile): string {
  const failure = 'if true { panic("planted") }; ';
  const wrappings = statements.map((node) =>
    node.role === "alternative"
      ? { node, before: `{ ${failure}`, after: " }" }
      : { node: node.parent?.type === "labeled_statement" ? node.parent : node, before: failure },
  );
  return wrapped(root.tree.text, wrappings);
}

function statementsRun(files: readonly WatchedFile[], cwd: string, profile: string): StatementsRun {
  const blocks = [...profile.matchAll(BLOCK)].map(([, name = "", ...numbers]) => {
    const [line = 0, column = 0, endLine = 0, endColumn = 0, count = 0] = numbers.map(Number);
    return { name, from: positionOf(line, column), to: positionOf(endLine, endColumn), count };
  });
  const names = unique(blocks.map(({ name }) => name));
  const results: StatementsRun = {};
  for (const { path, statements } of files) {
    // A profile names a file by its module's path, so the shortest name that ends so is the file's own.
    const [name] = names.filter((own) => own.endsWith(`/${relativeTo(cwd, path)}`)).sort((a, b) => a.length - b.length);
    const run = blocks.filter((block) => block.name === name && block.count > 0);
    const hasRun = (node: SyntaxNode): boolean =>
      run.some(({ from, to }) => from <= startOf(node) && startOf(node) < to);
    // A package that no test links is in the profile too.
    if (run.length > 0) results[path] = statements.flatMap((node, at) => (hasRun(node) ? [at] : []));
  }
  return results;
}

const positionOf = (line: number, column: number): number => line * 2 ** 24 + column;

/** Go counts bytes, from 1. */
function startOf(node: SyntaxNode): number {
  return positionOf(node.line, Buffer.byteLength(textBefore(node)) + 1);
}
