// Shows this machine's runs in a team's store, and hands tasks over to it.

import { checkedUrl, secretsIn } from "../../config/store-config.js";
import { groupBy, sum } from "../../core/collections.js";
import { messageOf, UsageError } from "../../core/errors.js";
import { OPEN_STATES } from "../../core/ledger/mirror.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import type { Lease, SharedStore } from "../../core/ports/store.js";
import { openSharedStore } from "../../store/open.js";
import { ownName } from "../../system/process/identity.js";
import { findRun } from "../queries/history.js";
import { latestIn, latestRow } from "../queries/task-rows.js";
import { emitEvents } from "../runs/execute.js";
import { claimTask, withLease } from "../runs/lease.js";
import { type ControlOptions, personIn } from "../session/person.js";
import { type Session, withOwnLedger } from "../session/session.js";
import { type Copied, catchUp, copyTask } from "./mirror-copy.js";

export interface MirrorOptions extends ControlOptions {
  /** The URL of the team's store. The default is the `mirror` setting, or for a whole ledger else `store`. */
  to?: string;
  /** A run or a task. Only that task is copied. */
  id?: string;
  /** Hand over every task that is not over: it ends here, and goes on there. */
  move?: boolean;
}

export interface Mirrored {
  /** The store's URL without its password. */
  to: string;
  /** Those that had something to copy. */
  tasks: Copied[];
  /** The tasks that were handed over. */
  moved: string[];
  /** Those that were not, since a process is at work on them, or the team has gone on with them itself. */
  not_moved: string[];
}

/** A run's result does not wait long for a store that is down. */
const AFTER_RUN_PATIENCE_MS = 500;

/** Copies what the team's store lacks of this machine's own ledger, and hands it the remediations that are queued. */
export function mirror(options: MirrorOptions = {}): Promise<Mirrored> {
  return withOwnLedger(options, async (session) => {
    const { urls, home, redact } = session;
    const usual = urls.mirror ?? (options.id === undefined ? urls.store : null);
    const url = options.to === undefined ? usual : checkedUrl(options.to, "the store to mirror to");
    if (url === null)
      throw new UsageError("there is no store to mirror to", "Set `mirror` in the config to the team's Postgres URL.");
    session.addSecrets(secretsIn(url));
    return mirrorTo(await openSharedStore(url, home, redact), session, options);
  });
}

/** What the `mirror` setting does when a task comes to rest. A failure is only a notice. */
export async function mirrorAfterRun(session: Session, url: string, taskId: string): Promise<void> {
  const { home, redact, options, store } = session;
  try {
    const held = (await store.leases()).find(({ task_id, holder }) => task_id === taskId && holder === ownName());
    const team = await openSharedStore(url, home, redact, AFTER_RUN_PATIENCE_MS);
    const { moved, to } = await mirrorTo(team, session, {}, held);
    for (const id of moved) options.onNotice?.(`The remediation of ${id} is queued in ${to}, and no longer here.`);
  } catch (error) {
    options.onNotice?.(`Not mirrored: ${redact(messageOf(error))}. The next run or \`cbc ledger mirror\` catches up.`);
  }
}

/** `held` is a lease that the caller has. */
async function mirrorTo(team: SharedStore, session: Session, options: MirrorOptions, held?: Lease): Promise<Mirrored> {
  const { store } = session;
  const only = options.id === undefined ? undefined : (await findRun(session, options.id)).task_id;
  const copied = only === undefined ? await catchUp(session, team) : [await copyTask(session, team, only)];
  const goes = ({ state, cause, attempts }: RunRow): boolean =>
    options.move ? OPEN_STATES.includes(state) : state === "queued" && cause === "remediation" && attempts === 0;

  /** It gives the task up only once the team's store has all of it. After a crash, the next mirror tells that store. */
  async function handOver(task_id: string, token: string): Promise<boolean> {
    const row = await latestRow(store, task_id);
    if (!row || !goes(row)) return false;
    const before = await copyTask(session, team, task_id);
    copied.push(before);
    if (before.left_out > 0) return false;
    const moved = { type: "task_moved", to: team.address, store_id: team.id, ...personIn(options) } as const;
    emitEvents(session, await store.append(row, [moved], token));
    copied.push(await copyTask(session, team, task_id));
    return true;
  }

  async function underLease(taskId: string): Promise<boolean> {
    if (held?.task_id === taskId) return handOver(taskId, held.token);
    const lease = await claimTask(store, taskId);
    return lease !== null && withLease(store, lease, ({ token }) => handOver(taskId, token));
  }

  const [moved, not_moved]: [string[], string[]] = [[], []];
  const open = await latestIn(store, OPEN_STATES);
  for (const { task_id } of open.filter(goes).reverse())
    if (task_id === (only ?? task_id)) ((await underLease(task_id)) ? moved : not_moved).push(task_id);
  return { to: team.address, tasks: perTask(copied), moved, not_moved };
}

function perTask(copied: readonly Copied[]): Copied[] {
  return [...groupBy(copied, ({ task_id }) => task_id).values()]
    .map((own) => ({
      ...(own.at(-1) as Copied),
      events: sum(own.map(({ events }) => events)),
      blobs: sum(own.map(({ blobs }) => blobs)),
    }))
    .filter(({ events, blobs, left_out }) => events + blobs + left_out > 0);
}
