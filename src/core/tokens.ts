import type { FactOf, LedgerEvent } from "./ledger/events.js";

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

/** How the ledger names the holder of a token. */
export function signatureOfToken(name: string): string {
  return `${name} (token)`;
}

/** What a task records if the last person to ask for work on it did so with a token that is now revoked. Otherwise null. */
export function suspensionAfterRevoking(
  task: readonly LedgerEvent[],
  tokenEvents: readonly LedgerEvent[],
): FactOf<"run_suspended"> | null {
  const request = task.flatMap(requestIn).at(-1);
  const isTheirs = (name: string): boolean => signatureOfToken(name) === request?.by;
  const revoked = tokenEvents.findLast((event) => event.type === "token_revoked" && isTheirs(event.name));
  // A later token of the same name does not answer for what the earlier one asked.
  const stands = grantsIn(tokenEvents).some(({ name, seq }) => isTheirs(name) && seq < (request?.seq ?? 0));
  if (!revoked || stands) return null;
  return { type: "run_suspended", state: "waiting_human", reason: `${request?.by} asked for it, and is revoked` };
}

function requestIn(event: LedgerEvent): { by: string; seq: number }[] {
  switch (event.type) {
    case "task_created":
      return typeof event.metadata.submitted_by === "string"
        ? [{ by: event.metadata.submitted_by, seq: event.seq }]
        : [];
    case "task_released":
    case "task_resumed":
    case "goal_changed":
    case "task_revised":
    case "task_restored":
    case "approval_granted":
      return [event];
    default:
      return [];
  }
}
