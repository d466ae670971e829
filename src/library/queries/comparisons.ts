// What `cbc compare` has recorded.
import { NotFoundError } from "../../core/errors.js";
import { ExperimentResults } from "../../core/experiment.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { Store } from "../../core/ports/store.js";
import { type Options, withSession } from "../session/session.js";

/** No task can have this id. */
export const COMPARISONS = "(comparisons)";

/** The comparisons whose events `choose` picks. It gets all of them, oldest first. */
export async function comparisonsIn(
  store: Store,
  choose: (events: LedgerEvent[]) => LedgerEvent[],
): Promise<ExperimentResults[]> {
  const events = choose(await store.eventsOf(COMPARISONS));
  const blobs = events.flatMap((event) => (event.type === "comparison_recorded" ? event.results : []));
  return Promise.all(blobs.map(async (blob) => ExperimentResults.parse(JSON.parse(await store.getBlob(blob)))));
}

/** The latest comparisons, newest first. */
export function benchmarks(options: Options & { limit?: number } = {}): Promise<ExperimentResults[]> {
  return withSession(options, ({ store }) =>
    comparisonsIn(store, (events) => events.toReversed().slice(0, options.limit ?? 50)),
  );
}

export function benchmark(id: string, options: Options = {}): Promise<ExperimentResults> {
  return withSession(options, async ({ store }) => {
    const [found] = await comparisonsIn(store, (events) => events.filter(({ run_id }) => run_id === id));
    if (found) return found;
    throw new NotFoundError(`no comparison has the id "${id}"`, "GET /benchmarks lists the latest ones.");
  });
}
