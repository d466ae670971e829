import { type FileChange, touchedPaths } from "../core/change.js";
import type { Observation } from "../core/forge/facts.js";
import type { Candidate } from "../core/ledger/events.js";
import type { Rebased } from "../core/ports/delivery.js";
import { excerpt } from "../core/text.js";
import type { Git } from "../system/git/git.js";
import { type ObjectStore, withOwnIndex } from "../system/git/object-store.js";

const PATCH = ["diff-tree", "-r", "-p", "-M"];
const MAX_PATCH_CHARS = 8000;
const RECENT_COMMITS = 1000;

/** A base whose very files the branch has had is public too: its work was committed since, or squashed. */
export async function baseStatusOf(git: Git, base: string, tip: string): Promise<Observation["base"]> {
  if (base === tip) return "current";
  if ((await git.maybe("merge-base", "--is-ancestor", base, tip)) !== null) return "moved";
  const trees = await git.text("log", `--max-count=${RECENT_COMMITS}`, "--format=%T", tip, "--");
  return trees.includes(await git.text("rev-parse", `${base}^{tree}`)) ? "moved" : "unpublished";
}

/** The tree of `onto` with some of a change's edits, or with none given, all of them. Null on a conflict. */
function merged(
  objectStore: ObjectStore,
  base: string,
  { commit }: Candidate,
  onto: string,
  some: readonly FileChange[] = [],
): Promise<string | null> {
  return withOwnIndex(objectStore, objectStore.git, async (git) => {
    await git.text("read-tree", onto);
    const stdin = await git.bytes(...PATCH, "--binary", "--full-index", base, commit, "--", ...touchedPaths(some));
    const fits = (await git.with({ stdin }).maybe("apply", "--cached", "--3way", "--whitespace=nowarn")) !== null;
    return fits ? git.text("write-tree") : null;
  });
}

/** A file that conflicts stays as `onto` has it, so that no conflict marker can end up in a candidate. */
export async function rebased(
  objectStore: ObjectStore,
  base: string,
  candidate: Candidate,
  onto: string,
): Promise<Rebased> {
  const { git } = objectStore;
  const { commit, changes } = candidate;
  const whole = await merged(objectStore, base, candidate, onto);
  if (whole) return { tree: whole, conflicts: [] };

  let tree = await git.text("rev-parse", `${onto}^{tree}`);
  const conflicts: Rebased["conflicts"] = [];
  for (const change of changes) {
    const paths = touchedPaths([change]);
    const isDone = (await git.text("diff-tree", "-r", onto, commit, "--", ...paths)) === "";
    const next = isDone ? tree : await merged(objectStore, base, candidate, tree, [change]);
    if (next) tree = next;
    else {
      const patch = await git.text(...PATCH, base, commit, "--", ...paths);
      conflicts.push({ path: change.path, detail: excerpt(`${patch}\n`, MAX_PATCH_CHARS) });
    }
  }
  return { tree, conflicts };
}

/** Whether `onto` has all of a change already. */
export async function holdsChange(
  objectStore: ObjectStore,
  base: string,
  candidate: Candidate,
  onto: string,
): Promise<boolean> {
  const { git } = objectStore;
  const all = await git.list("diff-tree", "-r", "-z", "--name-only", onto, candidate.commit);
  const differing = new Set(all);
  const open = candidate.changes.filter((change) => touchedPaths([change]).some((path) => differing.has(path)));
  if (open.length === 0) return true;
  return (await merged(objectStore, base, candidate, onto, open)) === (await git.text("rev-parse", `${onto}^{tree}`));
}
