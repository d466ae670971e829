import { userInfo } from "node:os";
import { UsageError } from "../../core/errors.js";
import type { Options } from "./session.js";

/** What every control takes. Both go on the record. */
export interface ControlOptions extends Options {
  /** The default is the name of the user that we run as. */
  by?: string;
  reason?: string;
}

export function personIn({ by = currentUser(), reason = "" }: ControlOptions): { by: string; reason: string } {
  if (by.trim() === "")
    throw new UsageError("the name for the record is empty", "Give one with --by, or leave that out.");
  return { by, reason };
}

function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`; // A container's user may have no name.
  }
}
