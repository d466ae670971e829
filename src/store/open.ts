import type { SharedStore, Store } from "../core/ports/store.js";
import type { Redactor } from "../core/secrets/redact.js";
import { openSqliteStore } from "./sqlite/store.js";

/** The team's store if there is a URL, and otherwise the one in `home`. */
export async function openStore(url: string | null, home: string, redact: Redactor): Promise<Store> {
  return url === null ? openSqliteStore(home, redact) : openSharedStore(url, home, redact);
}

/** An outage is ridden out for `patienceMs`. */
export async function openSharedStore(
  url: string,
  home: string,
  redact: Redactor,
  patienceMs?: number,
): Promise<SharedStore> {
  const { openPostgresStore } = await import("./postgres/store.js");
  return openPostgresStore(url, home, redact, patienceMs);
}
