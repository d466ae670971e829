import { unique } from "../core/collections.js";
import { commitsNamedBy } from "../core/commit-references.js";
import { UsageError } from "../core/errors.js";
import { fold } from "../core/fold.js";
import { presentAmong } from "../delivery/bundle.js";
import { bundledIn, bundleFact, travels } from "./bundling.js";
import { checkoutOf } from "./origin.js";
import { reconfigured, type Session } from "./session.js";
import { openSite } from "./site.js";

/** For a task of a local ledger that is about to be mirrored. A second call adds only what is new. */
export async function bundleTask(session: Session, taskId: string): Promise<void> {
  const events = await session.store.eventsOf(taskId);
  if (!events.some((event) => "contract" in event)) return;
  const run = fold(events);
  const path = checkoutOf(session, run);
  const named = events.flatMap(commitsNamedBy).filter(({ id }) => !bundledIn(run).includes(id));
  if (path === null || named.length === 0 || !travels(run)) return;
  try {
    const site = await openSite(reconfigured(session, { isolation: "off" }), path);
    const present = await presentAmong(site.shadow, unique(named.map(({ id }) => id)));
    const kept = named.filter(({ id }) => present.includes(id));
    const bundled = await bundleFact(session, site, run, kept);
    if (bundled) await session.store.append({ task_id: taskId, run_id: run.runId }, [bundled]);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    session.options.onNotice?.(`No other machine can go on with ${taskId}: ${error.message}.`);
  }
}
