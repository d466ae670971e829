// The patch of a run's last candidate, relative to the repository's root.

import { readFileSync } from "node:fs";
import { UsageError } from "../../core/errors.js";
import { lastReadOf } from "../../core/run/continuation.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { presentAmong } from "../../delivery/bundle.js";
import { isFile } from "../../system/files.js";
import { artifactsOf, WITHHELD_PATCH } from "../runs/artifacts.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { projectOfRun } from "../team/clones.js";
import { historyOf } from "./history.js";
import { latestRow } from "./task-rows.js";

export interface DiffOptions extends Options {
  /** Only what a revision changed since its reviewer's last look. Its secrets are hidden. */
  sinceReview?: boolean;
}

/** The exact bytes, where this machine has them. Show others the `redactedDiff`. */
export function diff(id: string, options: DiffOptions = {}): Promise<Buffer> {
  if (options.sinceReview) return redactedDiff(id, options);
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { run, file, stored } = await copiesOf(session, id);
    const candidate = run.attempts.at(-1)?.candidate;
    if (candidate && file?.toString().startsWith(WITHHELD_PATCH)) {
      const { objectStore, repository } = await projectOfRun(session, run);
      const isKept = (await presentAmong(objectStore, [candidate.commit])).length > 0;
      return isKept ? repository.patch(run.contract.base, candidate.commit) : Buffer.from(stored);
    }
    // Another machine may have gone on with the run since the file was written.
    const isCurrent = file && (run.bundles.length === 0 || session.redact(file.toString()) === stored);
    return isCurrent ? file : Buffer.from(stored);
  });
}

/** With its secrets hidden, as every view shows it. */
export function redactedDiff(id: string, options: DiffOptions = {}): Promise<Buffer> {
  return withSession(options, async (session) => {
    const { file, stored } = await copiesOf(session, id, options);
    const shown = session.redact(stored);
    // Only the file keeps the bytes that are not UTF-8.
    return file?.toString() === shown ? file : Buffer.from(shown);
  });
}

/** The ledger's copy has its secrets hidden. The file is written when the run comes to rest. */
async function copiesOf(
  session: Session,
  id: string,
  { sinceReview }: DiffOptions = {},
): Promise<{ run: RunState; file: Buffer | null; stored: string }> {
  const history = await historyOf(session, id);
  const run = fold(history);
  const latest = await latestRow(session.store, run.taskId);
  if (latest && latest.run_id !== run.runId)
    session.options.onNotice?.(
      `This patch is superseded: \`cbc diff ${run.taskId}\` gives that of the latest run, ${latest.run_id}.`,
    );
  if (sinceReview && !lastReadOf(run))
    throw new UsageError(`run ${run.runId} is not a revision`, "Nobody asked for changes, so read its whole diff.");
  const { patch } = artifactsOf(session, run.runId);
  const { commit } = run.attempts.at(-1)?.candidate ?? {};
  const committed = history
    .filter((event) => event.type === "candidate_committed")
    .findLast(({ candidate }) => candidate.commit === commit);
  const blob = sinceReview ? committed?.patch_since_review : committed?.patch;
  return {
    run,
    file: run.state !== "running" && isFile(patch) ? readFileSync(patch) : null,
    stored: blob ? await session.store.getBlob(blob) : "",
  };
}
