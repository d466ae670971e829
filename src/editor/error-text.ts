import { messageOf, UsageError } from "../core/errors.js";

/** An error with its remedy, for a reader who has no terminal. */
export function errorText(error: unknown): string {
  return error instanceof UsageError ? `${error.message}. ${error.hint}` : messageOf(error);
}
