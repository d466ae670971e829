// The credentials in a change.
import type { FileChange } from "../change.js";
import { unique } from "../collections.js";
import { isLockfile, isSource } from "../file-kind.js";
import type { Diff, Repository } from "../ports/repository.js";
import { credentialsAt, credentialsOfFile, type KnownSecrets } from "./known.js";
import { hideValues } from "./redact.js";
import { filesInPatch, searchableText } from "./scan.js";

const BINARY_DATA = /^GIT binary patch\n[^]*/m;

/** The text in which to look for credentials. It is empty where the commit has no such file. */
export async function searchableFile(repository: Repository, commit: string, path: string | null): Promise<string> {
  const bytes = path === null ? null : await repository.bytes(commit, path);
  return bytes ? searchableText(bytes) : "";
}

export interface CheckedPatch {
  /** Without what no redactor could find: the data of binary files, if one holds a credential, and what only a whole file shows. */
  text: string;
  /** On any line, be it added, removed or only near a change. */
  holdsCredential: boolean;
}

export async function checkPatch(
  repository: Repository,
  commits: readonly [base: string, head: string],
  { changes, patch }: Diff,
  known: KnownSecrets,
): Promise<CheckedPatch> {
  const text = patch.toString();
  // Git counts no lines in a binary file.
  const binary = BINARY_DATA.test(text) ? changes.filter(({ lines }) => lines === 0) : [];
  const inBinary = await foundIn(repository, commits, binary, (path, file) => credentialsOfFile(path, file, known));
  // A hunk does not show the layout of its file, so a redactor could miss these.
  const data = changes.filter(({ path, lines }) => lines > 0 && !isSource(path) && !isLockfile(path));
  const unmarked = (await foundIn(repository, commits, data, credentialsOfFile)).filter((value) =>
    text.includes(value),
  );
  const files = filesInPatch(text);
  const holdsCredential =
    inBinary.length + unmarked.length > 0 ||
    files.some((file) => credentialsAt(file.path, file.text.replace(BINARY_DATA, ""), known).length > 0);
  const kept =
    inBinary.length > 0 ? files.map((file) => file.text.replace(BINARY_DATA, "Binary files differ\n")).join("") : text;
  return { text: hideValues(kept, unmarked), holdsCredential };
}

/** The first file to which a series of patches adds a credential that their `sum` no longer shows. */
export function fileWithDroppedCredential(series: string, sum: string, known: KnownSecrets): string | undefined {
  return filesInPatch(series).find(({ path, text }) => {
    const added = text.match(/(?<=^\+).*/gm)?.join("\n") ?? "";
    return credentialsOfFile(path, added, known).some((value) => !sum.includes(value));
  })?.path;
}

/** On both sides of these changes. */
async function foundIn(
  repository: Repository,
  [base, head]: readonly [string, string],
  changes: readonly FileChange[],
  find: (path: string, text: string) => string[],
): Promise<string[]> {
  const values: string[][] = [];
  for (const { path, old_path } of changes) {
    values.push(find(old_path ?? path, await searchableFile(repository, base, old_path)));
    values.push(find(path, await searchableFile(repository, head, path)));
  }
  return unique(values.flat());
}
