import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isFile, realPath, writeAtomically } from "../system/files.js";
import type { UserRepository } from "../system/git/checkout.js";

const MARK = "# Written by `cbc hook install`: the next file names paths on this machine.";

/** Has this clone alone ignore a file, or no longer. A tracked file cannot be ignored, and false says so. */
export async function setExcluded(
  { git, commonDir }: UserRepository,
  path: string,
  isExcluded: boolean,
): Promise<boolean> {
  const file = realPath(join(commonDir, "info/exclude"));
  // Git matches patterns as bytes, and Latin-1 keeps each byte as it is.
  const before = isFile(file) ? readFileSync(file, "latin1") : "";
  const entry = Buffer.from(`${MARK}\n/${path}\n`).toString("latin1");
  const others = before.replace(entry, "");
  const isTracked = (await git.text("ls-files", "--", path)) !== "";
  const after = isExcluded && !isTracked ? `${others}${/(^|\n)$/.test(others) ? "" : "\n"}${entry}` : others;
  if (after !== before) writeAtomically(file, Buffer.from(after, "latin1"));
  return !isTracked;
}
