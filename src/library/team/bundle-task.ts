import { unique } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import { commitsNamedBy } from "../../core/ledger/commit-references.js";
import { fold } from "../../core/run/fold.js";
import { presentAmong } from "../../delivery/bundle.js";
import { isFolder } from "../../system/files.js";
import { openCheckout } from "../../system/git/checkout.js";
import { openProject } from "../session/project.js";
import { type Session, withTaskSettings } from "../session/session.js";
import { bundledIn, bundleFact, needsBundle } from "./bundling.js";
import { checkoutOf, homeId, originOf, remoteAddress } from "./origin.js";

/** For a task of a local ledger that is about to be mirrored. A second call adds only what is new. */
export async function bundleTask(session: Session, taskId: string): Promise<void> {
  const events = await session.store.eventsOf(taskId);
  if (!events.some((event) => "contract" in event)) return;
  const run = fold(events);
  const path = checkoutOf(session, run);
  const named = events.flatMap(commitsNamedBy).filter(({ id }) => !bundledIn(run).includes(id));
  if (path === null || named.length === 0 || !needsBundle(run)) return;
  try {
    const project = await openProject(withTaskSettings(session, { isolation: "off" }), path);
    const present = await presentAmong(project.objectStore, unique(named.map(({ id }) => id)));
    const kept = named.filter(({ id }) => present.includes(id));
    const bundled = await bundleFact(session, project, run, kept);
    if (bundled) await session.store.append({ task_id: taskId, run_id: run.runId }, [bundled]);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    session.options.onNotice?.(`No other machine can go on with ${taskId}: ${error.message}.`);
  }
}

/** A team's server shows a task by the address of its repository, so one that needs no bundle must name that too. */
export async function recordOrigin(session: Session, taskId: string): Promise<void> {
  const events = await session.store.eventsOf(taskId);
  if (!events.some((event) => "contract" in event)) return;
  const run = fold(events);
  const path = originOf(run) === null ? checkoutOf(session, run) : null;
  const url = path !== null && isFolder(path) ? await remoteAddress(session, await openCheckout(path)) : null;
  if (url === null) return;
  await session.store.append({ task_id: taskId, run_id: run.runId }, [
    { type: "commits_bundled", origin: { url, home: homeId(session) }, commits: [], bundle: null },
  ]);
}
