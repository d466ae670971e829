// The files that a run leaves for people and for CI. The ledger is the truth, and these follow from it.

import { join } from "node:path";
import { abridged } from "../../core/change-size.js";
import type { Repository } from "../../core/ports/repository.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { checkPatch } from "../../core/secrets/change.js";
import { isFile, writeAtomically } from "../../system/files.js";
import { type Artifacts, attachmentsOf, type RunResult, resultOf } from "../../views/result.js";
import { promptsNamedIn, runLedgerOf } from "../../views/run-ledger.js";
import { attestationOf, UnsignedRecordError } from "../ledger/attestation.js";
import { historyUpTo } from "../queries/history.js";
import type { Session } from "../session/session.js";

const fileOf = ({ home }: Session, runId: string, name: string): string => join(home, "runs", runId, name);
const ATTESTATION = "attestation.json";
export const WITHHELD_PATCH = "# This change shows a credential, or is large. `cbc diff` gives the patch itself.";

export function artifactsOf(session: Session, runId: string): Artifacts {
  const attestation = fileOf(session, runId, ATTESTATION);
  return {
    ledger: fileOf(session, runId, "run_ledger.json"),
    patch: fileOf(session, runId, "change.patch"),
    ...(isFile(attestation) && { attestation }),
  };
}

async function writeAttestation(session: Session, taskId: string, runId: string): Promise<void> {
  try {
    const envelope = await attestationOf(session, { taskId, runId });
    if (envelope) writeAtomically(fileOf(session, runId, ATTESTATION), `${JSON.stringify(envelope)}\n`);
  } catch (error) {
    if (!(error instanceof UnsignedRecordError)) throw error;
    session.options.onNotice?.(`Warning: ${error.message}. ${error.hint}`);
  }
}

/**
 * From git, since the ledger's copy might not apply. CI uploads this file, so with a credential in it, it becomes a
 * comment that hides the value and that `git apply` refuses. So does one that is abridged.
 */
async function patchFileOf(session: Session, run: RunState, repository: Repository): Promise<Buffer | string> {
  const candidate = run.attempts.at(-1)?.candidate;
  if (!candidate) return "";
  const commits = [run.contract.base, candidate.commit] as const;
  const diff = await repository.diff(...commits);
  const { text, holdsCredential } = await checkPatch(repository, commits, diff, session.knownSecretsIn);
  const kept = run.contract.advisory ? abridged(text) : text;
  if (!holdsCredential && kept === text) return diff.patch;
  return `${WITHHELD_PATCH}\n${session.redact(kept).replace(/^(?=.)/gm, "# ")}`;
}

/** Writes a run's files anew, mirrors it, and gives its result. Without the repository, the patch stays as it is. */
export async function writeArtifacts(
  session: Session,
  taskId: string,
  runId: string,
  repository?: Repository,
): Promise<RunResult> {
  const { store, urls, isShared } = session;
  const all = await store.eventsOf(taskId);
  const events = historyUpTo(all, runId);
  const run = fold(events);
  await writeAttestation(session, taskId, runId);
  const artifacts = artifactsOf(session, runId);
  const prompts = await Promise.all(
    promptsNamedIn(events, runId).map(async (id) => [id, await store.getBlob(id)] as const),
  );
  writeAtomically(artifacts.ledger, `${JSON.stringify(runLedgerOf(events, new Map(prompts)), null, 2)}\n`);
  if (repository) writeAtomically(artifacts.patch, await patchFileOf(session, run, repository));
  for (const [file, text] of attachmentsOf(run, artifacts)) writeAtomically(file, text);
  if (urls.mirror !== null && !isShared)
    await (await import("../team/mirror.js")).mirrorAfterRun(session, urls.mirror, taskId);
  return resultOf(run, artifacts, events.length < all.length ? fold(all) : run);
}
