// The credentials in a change.
import type { FileChange } from "../change.js";
import type { Diff, Repository } from "../ports/repository.js";
import { credentialsAt, type KnownSecrets } from "./known.js";
import { filesInPatch, searchableText } from "./scan.js";

const BINARY_DATA = /^GIT binary patch\n[^]*/m;

/** The text in which to look for credentials. It is empty where the commit has no such file. */
export async function searchableFile(repository: Repository, commit: string, path: string | null): Promise<string> {
  const bytes = path === null ? null : await repository.bytes(commit, path);
  return bytes ? searchableText(bytes) : "";
}

export interface CheckedPatch {
  /** Without the data of binary files, if one holds a credential: no redactor can see into that. */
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
  const files = filesInPatch(text);
  if (BINARY_DATA.test(text) && (await isInBinaryFile(repository, commits, changes, known))) {
    const withoutData = files.map((file) => file.text.replace(BINARY_DATA, "Binary files differ\n"));
    return { text: withoutData.join(""), holdsCredential: true };
  }
  const holdsCredential = files.some(
    (file) => credentialsAt(file.path, file.text.replace(BINARY_DATA, ""), known).length > 0,
  );
  return { text, holdsCredential };
}

/** The first file to which a series of patches adds a credential that their `sum` no longer shows. */
export function fileWithDroppedCredential(series: string, sum: string, known: KnownSecrets): string | undefined {
  return filesInPatch(series).find(({ path, text }) => {
    const added = text.match(/(?<=^\+).*/gm)?.join("\n") ?? "";
    return credentialsAt(path, added, known).some((value) => !sum.includes(value));
  })?.path;
}

async function isInBinaryFile(
  repository: Repository,
  [base, head]: readonly [string, string],
  changes: readonly FileChange[],
  known: KnownSecrets,
): Promise<boolean> {
  // Git counts no lines in a binary file.
  for (const { path, old_path } of changes.filter(({ lines }) => lines === 0)) {
    const texts = [await searchableFile(repository, base, old_path), await searchableFile(repository, head, path)];
    if (texts.some((text) => credentialsAt(path, text, known).length > 0)) return true;
  }
  return false;
}
