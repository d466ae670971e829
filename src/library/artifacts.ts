// The files that a run leaves for people and for CI. The ledger is the truth, and these follow from it.
import { join } from "node:path";
import { fold } from "../core/fold.js";
import type { Repository } from "../core/ports/repository.js";
import { writeAtomically } from "../system/files.js";
import { type Artifacts, attachmentsOf, type RunResult, resultOf } from "../views/result.js";
import { promptsNamedIn, runLedgerOf } from "../views/run-ledger.js";
import { historyUpTo } from "./history.js";
import type { Session } from "./session.js";

export function artifactsOf({ home }: Session, runId: string): Artifacts {
  return { ledger: join(home, "runs", runId, "run_ledger.json"), patch: join(home, "runs", runId, "change.patch") };
}

/** Writes a run's files anew, and gives its result. Without the repository, the patch stays as it is. */
export async function publish(
  session: Session,
  taskId: string,
  runId: string,
  repository?: Repository,
): Promise<RunResult> {
  const { store } = session;
  const all = await store.eventsOf(taskId);
  const events = historyUpTo(all, runId);
  const run = fold(events);
  const artifacts = artifactsOf(session, runId);
  const prompts = await Promise.all(
    promptsNamedIn(events, runId).map(async (id) => [id, await store.getBlob(id)] as const),
  );
  writeAtomically(artifacts.ledger, `${JSON.stringify(runLedgerOf(events, new Map(prompts)), null, 2)}\n`);
  // From git and not from the ledger, whose copy has its secrets hidden and might not apply.
  const candidate = run.attempts.at(-1)?.candidate;
  if (repository)
    writeAtomically(artifacts.patch, candidate ? await repository.patch(run.contract.base, candidate.commit) : "");
  for (const [file, text] of attachmentsOf(run, artifacts)) writeAtomically(file, text);
  return resultOf(run, artifacts, events.length < all.length ? fold(all) : run);
}
