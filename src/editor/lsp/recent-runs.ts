import type { LedgerEvent, Options } from "../../index.js";
import { follow, ledgerHead } from "../../library/queries/follow.js";
import { runs } from "../../library/queries/queries.js";
import { runEvents } from "../../library/queries/run-record.js";

const KEPT = 10;

/**
 * Tells of a project's latest runs, newest first and each as its events: at once, and then whenever one moves on,
 * in whichever process. It ends when the signal aborts.
 */
export async function watchRuns(
  repository: string,
  hear: (histories: LedgerEvent[][]) => void,
  options: Options,
): Promise<void> {
  const head = await ledgerHead(options);
  let histories: LedgerEvent[][] = [];
  for (const { run_id } of await runs({ ...options, repository, limit: KEPT }))
    histories.push(await runEvents(run_id, options));
  hear(histories);

  function take(event: LedgerEvent): boolean {
    const history = histories.find(([first]) => first?.run_id === event.run_id);
    if (history) {
      if (event.seq > (history.at(-1)?.seq ?? 0)) history.push(event);
      return true;
    }
    if (!("contract" in event) || event.contract.repository !== repository) return false;
    histories = [[event], ...histories].slice(0, KEPT);
    return true;
  }

  await follow(
    head,
    (events) => {
      if (events.map(take).includes(true)) hear(histories);
    },
    options,
  );
}
