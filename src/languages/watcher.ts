import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../core/paths.js";
import type { StatementsRun } from "../core/verdict/test-run.js";
import { readUntrusted } from "../system/files.js";
import { quote } from "../system/process/shell.js";
import type { SyntaxNode } from "./syntax/node.js";

export interface WatchedFile {
  path: string;
  root: SyntaxNode;
  /** Each is inside a function. */
  statements: readonly SyntaxNode[];
}

/** A test command that is about to run. */
export interface WatchedCommand {
  command: string;
  /** All of its variables. */
  env: Readonly<Record<string, string>>;
  /** Where it sees the project, and the folder below that in which it starts. */
  root: string;
  cwd: string;
  /** An empty folder for the watcher's own files, at one path for both. */
  folder: string;
}

export interface Watch extends Pick<WatchedCommand, "command" | "env"> {
  /** Call it once the command has ended. */
  results(): StatementsRun;
}

export interface Watcher {
  /**
   * Shows which of some statements a test command runs, in its subprocesses too, and slows nothing else.
   * It may miss a statement that ran, and must never report one that did not.
   */
  watch(files: readonly WatchedFile[], command: WatchedCommand): Watch;
  /** It reports every file that it watched, so only a statement that ran shows that one was loaded. */
  missesLoading?: boolean;
  /** The file's text, with a failure planted before each of its `statements`. */
  failingAt(file: WatchedFile): string;
}

/** What a helper writes, on a line of its own, when a file loads or one of its statements runs. */
export function markOf(file: number, statement?: number): string {
  return `${file}:${statement ?? "loaded"}`;
}

export function readMarks(files: readonly WatchedFile[], report: string): StatementsRun {
  const marks = new Set(readUntrusted(report).split("\n"));
  return Object.fromEntries(
    files.flatMap(({ path, statements }, file) => {
      const ran = [...statements.keys()].filter((statement) => marks.has(markOf(file, statement)));
      return ran.length > 0 || marks.has(markOf(file)) ? [[path, ran]] : [];
    }),
  );
}

/**
 * For a language whose compiler has no way in: the workspace's copy of each file is replaced by one with marks, before
 * the command builds it. Nothing runs as such a file loads, so the watcher `missesLoading`.
 */
export function watchByRewriting(
  files: readonly WatchedFile[],
  { command, root, cwd, folder }: WatchedCommand,
  withMarks: (file: WatchedFile, at: number, report: string) => string,
): Watch {
  const report = join(folder, "report");
  const own = files.filter(({ path, statements }) => isWithin(cwd, path) && statements.length > 0);
  writeFileSync(report, own.map((_, at) => `${markOf(at)}\n`).join(""));
  const copies = own.map((file, at) => {
    const copy = join(folder, `${at}`);
    writeFileSync(copy, withMarks(file, at, report));
    return `cp ${quote(copy)} ${quote(join(root, file.path))}\n`;
  });
  return { command: copies.join("") + command, env: {}, results: () => readMarks(own, report) };
}
