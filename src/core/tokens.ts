import type { LedgerEvent } from "./ledger/events.js";

export type Grant = Extract<LedgerEvent, { type: "token_added" }>;

/** The tokens that stand, from the events of `NO_TASK`. Of two that were given one name at once, the first stands. */
export function grantsIn(events: readonly LedgerEvent[]): Grant[] {
  const byName = new Map<string, Grant>();
  for (const event of events) {
    if (event.type === "token_revoked") byName.delete(event.name);
    if (event.type === "token_added" && !byName.has(event.name)) byName.set(event.name, event);
  }
  return [...byName.values()];
}
