import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { storeHome } from "../config/operator-config.js";
import { UsageError } from "../core/errors.js";
import { readIfPresent, writeAtomically } from "../system/files.js";

export interface Token {
  value: string;
  /** The operator's own is never printed. */
  isGenerated: boolean;
}

/**
 * A generated token is kept beside the ledger, so that an open dashboard outlasts a restart. Once anyone has had
 * a named token there is none, since it would be printed into a shared server's log.
 */
export function tokenFor(variables: Readonly<Record<string, string | undefined>>, hadNamed: boolean): Token | null {
  const own = variables.CBC_API_TOKEN;
  if (own && !/^[!-~]+$/.test(own))
    throw new UsageError("CBC_API_TOKEN cannot be sent in a header", "Use printable ASCII, with no spaces.");
  if (own) return { value: own, isGenerated: false };
  if (hadNamed) return null;

  const file = join(storeHome(variables), "api-token");
  const kept = readIfPresent(file)?.trim();
  const value = kept || randomBytes(32).toString("base64url");
  if (!kept) writeAtomically(file, `${value}\n`, 0o600);
  return { value, isGenerated: true };
}
