import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";

const SHA1_DIGITS = 40;

/** A blob's content from the checkout, which costs a third of having git unpack it. Null unless the file has that very id. */
export function checkedOut(root: string, path: string, id: string, bytes?: number): Buffer | null {
  try {
    const file = join(root, path);
    const stats = lstatSync(file);
    if (!stats.isFile() || (bytes !== undefined && stats.size !== bytes)) return null;
    const content = readFileSync(file);
    const hash = createHash(id.length === SHA1_DIGITS ? "sha1" : "sha256").update(`blob ${content.length}\0`);
    return hash.update(content).digest("hex") === id ? content : null;
  } catch {
    return null;
  }
}
