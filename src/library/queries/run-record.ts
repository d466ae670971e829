// What the ledger holds of one run.
import { NotFoundError } from "../../core/errors.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { historyOf } from "./history.js";

/** A run's own events, oldest first. Its task's chain is checked on the way. */
export function runEvents(id: string, options: Options = {}): Promise<LedgerEvent[]> {
  return withSession(options, (session) => ownEvents(session, id));
}

/** A prompt, patch, transcript or log that one of the run's events names. Held-out tests are none of these. */
export function runText(id: string, blob: string, options: Options = {}): Promise<string> {
  return withSession(options, async (session) => {
    const events = await ownEvents(session, id);
    const names = (...keys: string[]): boolean =>
      events.some((event) => Object.entries(event).some(([key, value]) => keys.includes(key) && value === blob));
    const isLog = names("transcript", "log");
    if (!isLog && !names("prompt", "patch", "patch_since_review"))
      throw new NotFoundError(`run ${id} has no text ${blob}`, "Its events name those that it has.");
    if (isLog && (await session.store.blobSize(blob)) === null)
      throw new NotFoundError(
        "this log is no longer kept",
        "`cbc gc` removes old logs. The verdict does not need them.",
      );
    return session.redact(await session.store.getBlob(blob));
  });
}

async function ownEvents(session: Session, id: string): Promise<LedgerEvent[]> {
  const history = await historyOf(session, id);
  return history.filter(({ run_id }) => run_id === history.at(-1)?.run_id);
}
