import type { FileChange } from "../change.js";
import type { ChangeSize } from "../change-size.js";

/** A file's next content: as another commit has it (absent, if it is absent there), as given, or null to remove it. */
export type FileEdit = { path: string; from: string } | { path: string; content: string | Buffer | null };

export interface Revision {
  commit: string;
  tree: string;
}

export interface Diff {
  changes: FileChange[];
  patch: Buffer;
}

/** The user's commits and ours, side by side. Nothing here writes to the user's checkout. */
export interface Repository {
  revision(commit: string): Promise<Revision>;
  files(commit: string): Promise<string[]>;
  /** Null where the commit has no such file. */
  read(commit: string, path: string): Promise<string | null>;
  bytes(commit: string, path: string): Promise<Buffer | null>;
  /** The text files that hold any of these whole words. */
  filesMentioning(commit: string, words: readonly string[]): Promise<string[]>;
  changes(base: string, head: string): Promise<FileChange[]>;
  /** It reads no file, so it is quick however large they are. `head` may be a tree. */
  sizeOfChange(base: string, head: string): Promise<ChangeSize>;
  /** A patch that `git apply` takes, binary files included. */
  patch(base: string, head: string): Promise<Buffer>;
  /** The changes and their patch, for the price of one. */
  diff(base: string, head: string): Promise<Diff>;
  /** The lines of a changed file that are new in `head`, counted from 1. */
  addedLines(base: string, head: string, change: FileChange): Promise<Set<number>>;
  /** A commit with these edits on top of another. The same edits give the same commit. */
  edit(commit: string, edits: readonly FileEdit[]): Promise<string>;
  /** A commit of this tree on top of `parent`, kept from garbage collection under `name`. */
  keep(tree: string, parent: string, name: string): Promise<string>;
}
