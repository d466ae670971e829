// Which of a challenger's edits are its result.
import type { FileChange } from "../change.js";
import { kindOf } from "../file-kind.js";

const MAX_FILES = 20;
const MAX_FILE_BYTES = 100_000;

/** Why this edit is dropped unread, or null if it may be one of the challenge's files. */
export function faultOfEdit({ path, status }: FileChange, bytes: number, filesSoFar: number): string | null {
  if (kindOf(path) !== "test") return "it is not a test file";
  if (status === "deleted") return "a challenger cannot remove a file";
  if (bytes > MAX_FILE_BYTES) return `it is larger than ${MAX_FILE_BYTES} bytes`;
  return filesSoFar < MAX_FILES ? null : `a challenge has at most ${MAX_FILES} files`;
}
