// Whether a file that git does not have as it is holds credentials.
import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync } from "node:fs";
import { credentialsOfFile, credentialsOfPrivateFile } from "../core/secrets/known.js";
import { hasSecretPath } from "../core/secrets/layout.js";
import { isCertain, isFixture, searchableText } from "../core/secrets/scan.js";
import { MAX_UNTRUSTED_BYTES } from "./files.js";
import { isReadable } from "./git/working-tree.js";

const RAW_KEY_BYTES = [16, 24, 32, 48, 64, 128];

/** Of an ignored or filtered file. Placeholders, test fixtures and ordinary code are none. */
export function credentialsInFile(path: string, content: Buffer): string[] {
  if (isRawKey(path, content)) return [content.toString("hex"), content.toString("base64")];
  return credentialsOfPrivateFile(path, searchableText(content));
}

/** Whether an untracked file is left out of the tree. On a doubtful match it stays in, and is `credential-added`. */
export function mustStayOut(path: string, content: Buffer): boolean {
  return (
    isRawKey(path, content) || credentialsOfFile(path, searchableText(content)).some((value) => isCertain(value, path))
  );
}

function isRawKey(path: string, content: Buffer): boolean {
  return RAW_KEY_BYTES.includes(content.length) && !isUtf8(content) && hasSecretPath(path) && !isFixture(path);
}

/** Empty for what is no regular file, cannot be read, or is too large. */
export function contentOnDisk(file: string): Buffer {
  const stats = isReadable(file) ? lstatSync(file) : null;
  return stats?.isFile() && stats.size <= MAX_UNTRUSTED_BYTES ? readFileSync(file) : Buffer.alloc(0);
}
