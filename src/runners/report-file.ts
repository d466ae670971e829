import { lstatSync } from "node:fs";
import { basename } from "node:path";
import { SetupError } from "../core/ports/workspace.js";
import { MAX_UNTRUSTED_BYTES, readUntrusted } from "../system/files.js";

/** A report that is too large is refused, since skipping it would hide its failures. */
export function readReport(file: string): string {
  if ((lstatSync(file, { throwIfNoEntry: false })?.size ?? 0) <= MAX_UNTRUSTED_BYTES) return readUntrusted(file);
  throw new SetupError(
    `the test report ${basename(file)} is larger than ${MAX_UNTRUSTED_BYTES / 2 ** 20} MiB; have the tests print less, or name the real reports in the check's \`reports\``,
    "",
  );
}
