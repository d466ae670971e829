// Writes several files of a checkout, all or none. All that can fail for want of room happens in a folder beside it,
// and then only renames are left, which helpers/node/rename-all.cjs makes.
import { chmodSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unique } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import { ancestry, folderOf } from "../../core/paths.js";
import { FOLDER_STAMP, fileStamp } from "../../system/file-stamp.js";
import { writeDurably } from "../../system/files.js";
import type { ObjectStore } from "../../system/git/object-store.js";
import { isPresent } from "../../system/git/working-tree.js";
import { HELPERS } from "../../system/installation.js";
import { withLock } from "../../system/locks.js";
import { runProcess } from "../../system/process/process.js";
import type { FileState } from "./merge.js";

export interface Edits {
  /** The files that go or are replaced, each with its stamp when it was read. */
  old: ReadonlyMap<string, string>;
  written: ReadonlyMap<string, FileState>;
}

export interface RenamePlan {
  staging: string;
  steps: { from: string; to: string; stamp?: string }[];
  /** Folders to remove afterwards if they are empty, innermost first. */
  emptied: string[];
}

interface Result {
  outcome: "done" | "undone" | "partial";
  problem?: string;
  staging: string;
}

const TIMEOUT_MS = 60 * 60_000;

const lockOf = ({ gitDir }: ObjectStore): string => join(gitDir, "apply");
const planFileOf = (objectStore: ObjectStore): string => join(lockOf(objectStore), "plan.json");

/** Holds the checkout against any other `apply`, and first finishes one that a power cut has stopped. */
export function withCheckoutLocked<T>(objectStore: ObjectStore, work: () => Promise<T>): Promise<T> {
  return withLock(lockOf(objectStore), undefined, async () => {
    if (existsSync(planFileOf(objectStore))) await runPlan(objectStore);
    return work();
  });
}

export async function finishInterruptedApply(objectStore: ObjectStore): Promise<void> {
  if (existsSync(planFileOf(objectStore))) await withCheckoutLocked(objectStore, async () => {});
}

/** Writes the new files into `staging`, and says how they get into place. It leaves the checkout alone. */
export function prepare(root: string, staging: string, { old, written }: Edits): RenamePlan {
  const moveOut = (path: string, to: string, stamp: string): RenamePlan["steps"][number] => {
    mkdirSync(dirname(to), { recursive: true });
    return { from: join(root, path), to, stamp };
  };
  const removed = [...old].filter(([path]) => !written.has(path));
  const steps = removed.map(([path, stamp]) => moveOut(path, join(staging, "old", path), stamp));

  const placed = new Set<string>();
  for (const [path, state] of written) {
    write(join(staging, "new", path), state);
    // A new folder is moved in whole.
    const folders = ancestry(folderOf(path)).slice(0, -1).reverse();
    const top = folders.find((folder) => old.has(folder) || !isPresent(join(root, folder))) ?? path;
    if (placed.has(top)) continue;
    placed.add(top);
    const stamp = old.get(path);
    if (stamp) steps.push(moveOut(path, join(staging, "old", path), stamp));
    else if (top === path && isPresent(join(root, path)) && fileStamp(join(root, path)) === FOLDER_STAMP)
      steps.push(moveOut(path, join(staging, "folders", `${steps.length}`), FOLDER_STAMP));
    steps.push({ from: join(staging, "new", top), to: join(root, top) });
  }
  const emptied = unique(removed.flatMap(([path]) => ancestry(folderOf(path)).slice(0, -1)));
  return { staging, steps, emptied: emptied.sort((a, b) => b.length - a.length).map((path) => join(root, path)) };
}

function write(file: string, { content, isLink, mode }: FileState): void {
  mkdirSync(dirname(file), { recursive: true });
  if (isLink) return symlinkSync(content, file);
  writeFileSync(file, content, { flush: true });
  chmodSync(file, mode);
}

/** From here on the staging folder is the helper's. */
export function commitPlan(objectStore: ObjectStore, plan: RenamePlan): Promise<void> {
  writeDurably(planFileOf(objectStore), JSON.stringify(plan), 0o600);
  return runPlan(objectStore);
}

async function runPlan(objectStore: ObjectStore): Promise<void> {
  const { root } = objectStore.checkout;
  const { code, output } = await runProcess({
    argv: [process.execPath, join(HELPERS, "node/rename-all.cjs"), planFileOf(objectStore)],
    cwd: objectStore.gitDir,
    env: {},
    timeoutMs: TIMEOUT_MS,
  });
  if (code !== 0)
    throw new UsageError(
      `writing the change into ${root} was cut short: ${output}`,
      "Run the command again, and it goes on from there.",
    );
  const { outcome, problem, staging } = JSON.parse(output) as Result;
  if (outcome === "undone")
    throw new UsageError(
      `the change could not be written: ${problem}`,
      "Nothing was changed. Fix that, and try again.",
    );
  if (outcome === "partial")
    throw new UsageError(
      `only a part of a change is in ${root}: ${problem}`,
      `The files that it replaced are in ${join(staging, "old")}. Put back any that is missing, and run \`cbc apply\` again.`,
    );
}
