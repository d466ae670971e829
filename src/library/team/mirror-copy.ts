// Copies events and blobs from this machine's own ledger, which is the session's, to a team's store.

import { hostname } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { unique } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import { jsonIn } from "../../core/json.js";
import { blobsNamedBy } from "../../core/ledger/blob-references.js";
import { checkpointOf, LedgerPosition, START, signerOf } from "../../core/ledger/checkpoint.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { copyOf, eventsFor, type MirroredEvent } from "../../core/ledger/mirror.js";
import type { SharedStore, Store } from "../../core/ports/store.js";
import { folderFor } from "../../store/team-folder.js";
import { cachedPublicKeyFrom } from "../../system/crypto/keys.js";
import { readIfPresent, writeAtomically } from "../../system/files.js";
import { readSigned } from "../ledger/stored-chain.js";
import { taskHistory } from "../queries/history.js";
import { latestRow } from "../queries/task-rows.js";
import type { Session } from "../session/session.js";
import { bundleTask, recordOrigin } from "./bundle-task.js";

export interface Copied {
  task_id: string;
  /** It differs where another machine's task had the id first. */
  mirrored_as: string;
  /** How many were added to the team's store. */
  events: number;
  blobs: number;
  /** Events that came after the team had gone on with the task itself. */
  left_out: number;
}

/** Where both ledgers ended when all was last copied. It only saves work: a copy can always be repeated. */
const Progress = z.object({ ours: LedgerPosition, theirs: LedgerPosition });

function notAsSigned(): UsageError {
  return new UsageError("this machine's ledger is not as it was signed", "`cbc ledger verify` names the place.");
}

/** Copies every task that has had an event since the last time. */
export async function catchUp(session: Session, team: SharedStore): Promise<Copied[]> {
  const { store, home, options } = session;
  const file = join(folderFor(home, team.address), "mirrored");
  const { data: progress } = Progress.safeParse(jsonIn(readIfPresent(file) ?? ""));
  // Either ledger may have been restored from a backup since.
  const stands = progress && (await holds(store, progress.ours)) && (await holds(team, progress.theirs));

  await store.signer.key();
  const tasks = new Set<string>();
  const ours = await readSigned(store, stands ? progress.ours : START, ({ task_id }) => tasks.add(task_id));
  if (!ours) throw notAsSigned();

  const copied: Copied[] = [];
  for (const taskId of tasks) {
    options.signal?.throwIfAborted();
    copied.push(await copyTask(session, team, taskId));
  }
  const [theirs = START] = await team.eventsAfter((await team.head()) - 1, 1);
  writeAtomically(file, JSON.stringify({ ours, theirs: { seq: theirs.seq, hash: theirs.hash } }), 0o600);
  return copied;
}

async function holds(store: Store, { seq, hash }: LedgerPosition): Promise<boolean> {
  return seq === 0 || (await store.eventsAfter(seq - 1, 1))[0]?.hash === hash;
}

export async function copyTask(session: Session, team: SharedStore, taskId: string): Promise<Copied> {
  const { store } = session;
  const row = await latestRow(store, taskId);
  // Nobody goes on with a task that is done, and its patch says what it changed.
  if (row && row.state !== "completed") await bundleTask(session, taskId);
  await recordOrigin(session, taskId);

  const events = eventsFor(team.id, await taskHistory(session, taskId));
  const [first, ...rest] = await copiesOf(store, events);
  if (!first) return { task_id: taskId, mirrored_as: taskId, events: 0, blobs: 0, left_out: 0 };

  // Blobs go first, so that no event there ever names one that is missing.
  const named = events.flatMap(blobsNamedBy);
  let blobs = 0;
  for (const id of await team.lackedBlobs(unique(named.map((blob) => blob.id)))) {
    const isOnlyLog = named.every((blob) => blob.id !== id || blob.isLog);
    if (isOnlyLog && (await store.blobSize(id)) === null) continue;
    await team.putBlob(await store.getBlob(id), { verbatim: true });
    blobs++;
  }
  const { task_id: mirrored_as, added, left_out } = await team.receive([first, ...rest]);
  return { task_id: taskId, mirrored_as, events: added, blobs, left_out };
}

/** It refuses an event that this machine did not sign, sooner than sign it in the team's store. */
async function copiesOf(store: Store, events: readonly LedgerEvent[]): Promise<MirroredEvent[]> {
  const key = await store.signer.key();
  const { head } = await store.signer.standing();
  if (!key || !head) throw notAsSigned();

  const copies: MirroredEvent[] = [];
  for (const event of events) {
    const [signature] = await store.signer.checkpoints(event.seq, 1);
    const checkpoint = signature ? checkpointOf(key, signature) : null;
    if (checkpoint ? !signerOf(event, checkpoint, cachedPublicKeyFrom) : event.seq > head.adopted) throw notAsSigned();
    const logs = blobsNamedBy(event).filter(({ isLog }) => isLog);
    const isPruned = (await Promise.all(logs.map(({ id }) => store.blobSize(id)))).includes(null);
    copies.push(copyOf(event, { machine: hostname(), checkpoint, ...(isPruned && { logs_pruned: true }) }));
  }
  return copies;
}
