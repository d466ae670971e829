import { basename, join } from "node:path";
import { groupBy, sum } from "../../core/collections.js";
import { DAY_MS } from "../../core/days.js";
import { OPEN_STATES } from "../../core/ledger/mirror.js";
import { ObjectIndex } from "../../core/ledger/needed-objects.js";
import { addressOf } from "../../core/ledger/store-url.js";
import { type Bounds, itemsOverBounds, LogIndex } from "../../core/ledger/sweep.js";
import { NO_TASK } from "../../core/queue/queue.js";
import { fold } from "../../core/run/fold.js";
import { ownBranches, untouchedBranches } from "../../delivery/withdraw.js";
import { isFile, namesInFolder } from "../../system/files.js";
import { planPruning } from "../../system/git/prune.js";
import { idleFolders, removeIdleFolder } from "../../workspaces/idle-folders.js";
import { mergeStatuses, objectStoreOf } from "../merge/status.js";
import { latestIn } from "../queries/task-rows.js";
import { conversationBases } from "../runs/conversation.js";
import { emitEvents } from "../runs/execute.js";
import { heldTasks } from "../runs/lease.js";
import { currentPlaceOf, objectStoresOf } from "../session/moved-checkout.js";
import { type ControlOptions, personIn } from "../session/person.js";
import { type Session, withOwnLedger, withSession } from "../session/session.js";

export interface GcOptions extends ControlOptions {
  /** Say what would go, and remove nothing. */
  dryRun?: boolean;
  /** Remove every workspace, cache and git object that is not in use. Logs keep their own bounds. */
  all?: boolean;
}

export interface GcResult {
  dry_run: boolean;
  removed: { kind: "workspace" | "cache" | "branch" | "commits" | "logs"; path: string; bytes: number }[];
  freed_bytes: number;
  /** Of the workspaces, caches and logs that could have gone. */
  kept_bytes: number;
}

const GB = 1e9;
const PAGE = 1000;
const SHORT_LOG_BYTES = 64;

function boundsOf(days: number, gigabytes: number): Bounds {
  return { cutoffMs: Date.now() - days * DAY_MS, maxBytes: gigabytes * GB };
}

/** Brings workspaces, caches, git objects and logs within the config's bounds, and removes merged branches. Events, prompts and changes stay. */
export function gc(options: GcOptions = {}): Promise<GcResult> {
  return withSession(options, async (session) => {
    // Workspaces first: on a full disk, they make the room that recording the logs' removal needs.
    const work = await sweepWork(session, options);
    const branches = await sweepBranches(session, options);
    const uses = await readUses(session);
    const parts = [
      work,
      branches,
      await sweepObjects(session, uses, options),
      await sweepLogs(session, uses.logs, options),
    ];
    const removed = parts.flatMap((part) => part.removed);
    return {
      dry_run: options.dryRun === true,
      removed,
      freed_bytes: sum(removed.map(({ bytes }) => bytes)),
      kept_bytes: sum(parts.map(({ kept_bytes }) => kept_bytes)),
    };
  });
}

type Part = Pick<GcResult, "removed" | "kept_bytes">;

async function sweepWork({ home, config, store }: Session, { dryRun, all }: GcOptions): Promise<Part> {
  const isAnyAtWork = heldTasks(await store.leases()).size > 0;
  // Between two checks a run holds no workspace, and still counts on what was installed for it.
  const items = idleFolders(join(home, "work")).filter(
    ({ path }) => !(isAnyAtWork && basename(path).startsWith("installs")),
  );
  const bounds = boundsOf(config.gc.workspace_days, all ? 0 : config.gc.workspace_gb);
  const gone = itemsOverBounds(items, bounds).filter((item) => dryRun || removeIdleFolder(item));
  return {
    removed: gone.map(({ kind, path, bytes }) => ({ kind, path, bytes })),
    kept_bytes: sum(items.filter((item) => !gone.includes(item)).map(({ bytes }) => bytes)),
  };
}

/** Our own branches of the tasks whose whole change is merged. */
async function sweepBranches(session: Session, { dryRun }: GcOptions): Promise<Part> {
  const removed: Part["removed"] = [];
  const statusOf = mergeStatuses(session);
  const delivered = (await latestIn(session.store, ["completed"])).filter(({ branch }) => branch !== null);
  for (const rows of groupBy(delivered, ({ repository }) => repository).values()) {
    const objectStore = await objectStoreOf(session, currentPlaceOf(session, rows[0]?.repository ?? ""));
    if (!objectStore) continue;
    const present = await ownBranches(objectStore);
    for (const { task_id } of rows.filter(({ branch }) => present.has(branch ?? ""))) {
      const run = fold(await session.store.eventsOf(task_id));
      const status = await statusOf(run);
      if (status?.state !== "merged" || status.is_partial) continue;
      // The latest goes last, since it is by that one that the others are found.
      for (const { branch, remove } of await untouchedBranches(objectStore, run)) {
        if (!dryRun) await remove();
        removed.push({ kind: "branch", path: branch, bytes: 0 });
      }
    }
  }
  return { removed, kept_bytes: 0 };
}

interface Uses {
  /** The last event that was read. */
  head: number;
  logs: LogIndex;
  objects: ObjectIndex;
}

async function readUses({ store }: Session, objects = new ObjectIndex()): Promise<Uses> {
  const uses = { head: await store.head(), logs: new LogIndex(), objects };
  const open = new Set((await latestIn(store, OPEN_STATES)).map((row) => row.task_id));
  for (
    let page = await store.eventsAfter(0, PAGE);
    page.length > 0;
    page = await store.eventsAfter(page.at(-1)?.seq ?? 0, PAGE)
  )
    for (const event of page)
      for (const index of [uses.logs, uses.objects]) index.take(event, !open.has(event.task_id));
  return uses;
}

async function sweepObjects(session: Session, { head, objects }: Uses, options: GcOptions): Promise<Part> {
  const { store, config, home, isShared } = session;
  const { dryRun, all } = options;
  // The tasks of this machine's own ledger have their objects in the same place.
  if (isShared && isFile(join(home, "ledger.db"))) await withOwnLedger(options, (own) => readUses(own, objects));
  const removed: Part["removed"] = [];
  const needed = objects.needed(all ? Date.now() : Date.now() - config.gc.workspace_days * DAY_MS);
  needed.whole.push(...conversationBases(session));
  for (const path of namesInFolder(objectStoresOf(session))
    .filter((name) => name.endsWith(".git"))
    .map((name) => join(objectStoresOf(session), name))) {
    const pruning = await planPruning(path, needed);
    // A run at work has objects that no event names yet.
    if (heldTasks(await store.leases()).size > 0 || (await store.head()) !== head) break;
    if (pruning && !dryRun) await pruning.run();
    if (pruning) removed.push({ kind: "commits", path, bytes: pruning.bytes });
  }
  return { removed, kept_bytes: 0 };
}

async function sweepLogs(session: Session, index: LogIndex, options: GcOptions): Promise<Part> {
  const { store, config, home, urls } = session;
  const logs = [];
  for (const [id, { seq, atMs }] of index.logs) {
    const bytes = await store.blobSize(id);
    // A short log is often one that a run at work is about to name again, and frees next to nothing.
    if (bytes !== null && bytes > SHORT_LOG_BYTES) logs.push({ path: id, seq, bytes, lastUsedMs: atMs });
  }
  const old = itemsOverBounds(logs, boundsOf(config.gc.log_days, config.gc.log_gb));
  const bytes = sum(old.map((log) => log.bytes));
  const kept_bytes = sum(logs.map((log) => log.bytes)) - bytes;
  if (old.length === 0) return { removed: [], kept_bytes };

  if (!options.dryRun) {
    // The record comes first, or a crash would leave logs missing with no word of why.
    const through_seq = old.reduce((last, { seq }) => Math.max(last, seq), 0);
    emitEvents(
      session,
      await store.append({ task_id: NO_TASK, run_id: NO_TASK }, [
        { type: "logs_pruned", through_seq, ...personIn(options) },
      ]),
    );
    for (const { path } of old) await store.removeBlob(path);
  }
  return {
    removed: [{ kind: "logs", path: urls.store === null ? join(home, "blobs") : addressOf(urls.store), bytes }],
    kept_bytes,
  };
}
