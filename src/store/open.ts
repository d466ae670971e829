import type { SharedStore, Store } from "../core/ports/store.js";
import type { Redactor } from "../core/secrets/redact.js";
import { openSqliteStore } from "./sqlite/store.js";

/** The team's store if there is a URL, and otherwise the one in `home`. */
export async function openStore(url: string | null, home: string, redact: Redactor): Promise<Store> {
  return url === null ? openSqliteStore(home, redact) : openSharedStore(url, home, redact);
}

/** During an outage, a call is retried for `retryForMs`. */
export async function openSharedStore(
  url: string,
  home: string,
  redact: Redactor,
  retryForMs?: number,
): Promise<SharedStore> {
  const { openPostgresStore } = await import("./postgres/store.js");
  return openPostgresStore(url, home, redact, retryForMs);
}
