// Whether a file holds credentials, judged by its content.
import { lstatSync, readFileSync } from "node:fs";
import { credentialsAt } from "../core/secrets/known.js";
import { searchableText } from "../core/secrets/scan.js";
import { MAX_UNTRUSTED_BYTES } from "./files.js";
import { isReadable } from "./git/working-tree.js";

/** The credentials in a file, whatever its name. Placeholders, test fixtures and ordinary code are none. */
export async function credentialsInFile(path: string, content: Buffer): Promise<string[]> {
  return credentialsAt(path, searchableText(content), () => []);
}

/** Whether an untracked file is left out of the tree. */
export function mustStayOut(path: string, content: Buffer): boolean {
  return credentialsAt(path, searchableText(content), () => []).length > 0;
}

/** Empty for what is no regular file, cannot be read, or is too large. */
export function contentOnDisk(file: string): Buffer {
  const stats = isReadable(file) ? lstatSync(file) : null;
  return stats?.isFile() && stats.size <= MAX_UNTRUSTED_BYTES ? readFileSync(file) : Buffer.alloc(0);
}
