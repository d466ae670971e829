import { type FileChange, touchedPaths } from "../core/change.js";
import type { Observation } from "../core/forge/facts.js";
import type { Candidate } from "../core/ledger/events.js";
import type { LaterCommit } from "../core/merge/status.js";
import type { Rebased } from "../core/ports/delivery.js";
import { excerpt, firstLine } from "../core/text.js";
import { type Git, isAncestor } from "../system/git/git.js";
import { type ObjectStore, withOwnIndex } from "../system/git/object-store.js";

const PATCH = ["diff-tree", "-r", "-p", "-M"];
const MAX_PATCH_CHARS = 8000;
const MAX_COMPARED_FILES = 500;
const RECENT_COMMITS = 1000;
const MAX_LATER_COMMITS = 200;

/** A base whose very files the branch has had is public too: its work was committed since, or squashed. */
export async function baseStatusOf(git: Git, base: string, tip: string): Promise<Observation["base"]> {
  if (base === tip) return "current";
  if (await isAncestor(git, base, tip)) return "moved";
  const trees = await git.text("log", `--max-count=${RECENT_COMMITS}`, "--format=%T", tip, "--");
  return trees.includes(await git.text("rev-parse", `${base}^{tree}`)) ? "moved" : "unpublished";
}

/** The tree of `onto` with some of a change's edits, or with none given, all of them. Null on a conflict. */
export function mergedTree(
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
  const whole = await mergedTree(objectStore, base, candidate, onto);
  if (whole) return { tree: whole, conflicts: [] };

  let tree = await git.text("rev-parse", `${onto}^{tree}`);
  const conflicts: Rebased["conflicts"] = [];
  for (const change of changes) {
    const paths = touchedPaths([change]);
    const isDone = (await git.text("diff-tree", "-r", onto, commit, "--", ...paths)) === "";
    const next = isDone ? tree : await mergedTree(objectStore, base, candidate, tree, [change]);
    if (next) tree = next;
    else {
      const patch = await git.text(...PATCH, base, commit, "--", ...paths);
      conflicts.push({ path: change.path, detail: excerpt(`${patch}\n`, MAX_PATCH_CHARS) });
    }
  }
  return { tree, conflicts };
}

/** Whether `onto` has most of a change's edits already. A squash or a rebase often touches up the rest. */
export async function holdsChange(
  git: Git,
  base: string,
  { commit, changes }: Candidate,
  onto: string,
): Promise<boolean> {
  const paths = touchedPaths(changes).slice(0, MAX_COMPARED_FILES);
  const editsUpTo = async (end: string): Promise<string[]> =>
    editsIn(await git.text(...PATCH, "--unified=0", "--full-index", base, end, "--", ...paths));
  const [own, there] = [await editsUpTo(commit), new Set(await editsUpTo(onto))];
  return own.filter((edit) => there.has(edit)).length > own.length / 2;
}

/** The commits from `base` to `tip` that touch a change's files, each with how much of the change it makes. */
export async function laterCommits(
  objectStore: ObjectStore,
  base: string,
  candidate: Candidate,
  tip: string,
): Promise<LaterCommit[]> {
  const { git } = objectStore;
  const { commit, changes } = candidate;
  const paths = touchedPaths(changes).slice(0, MAX_COMPARED_FILES);
  const asEdits = ["-p", "-M", "--unified=0", "--full-index"];
  const log = ["log", "--no-merges", `--max-count=${MAX_LATER_COMMITS}`, "--format=%x00%H%x00%B%x00", ...asEdits];
  const [patch, text] = await Promise.all([
    git.text("diff-tree", "-r", ...asEdits, base, commit, "--", ...paths),
    git.text(...log, `${base}..${tip}`, "--", ...paths),
  ]);
  const own = editsIn(patch);
  const commits: LaterCommit[] = [];
  for (const [, id = "", message = "", itsPatch = ""] of text.matchAll(/\0(\w+)\0([^\0]*)\0\s*([^\0]*)/g)) {
    const there = new Set(editsIn(itsPatch));
    const share = own.filter((edit) => there.has(edit)).length / own.length;
    const tree = share === 1 && (await mergedTree(objectStore, base, candidate, id));
    const isElsewhere = Boolean(tree) && tree !== (await git.text("rev-parse", `${id}^{tree}`));
    commits.push({ commit: id, message, share, isElsewhere });
  }
  return commits;
}

/** Each added or removed line, with its file. A file that has none, such as a binary one, is one edit. */
function editsIn(patch: string): string[] {
  return patch
    .split(/^diff --git /m)
    .filter(Boolean)
    .flatMap((file) => {
      const lines = file.slice(file.search(/^@@|(?![^])/m)).match(/^[+-].*\S/gm);
      return lines?.map((line) => `${firstLine(file, Infinity)}\n${line}`) ?? [file.trim()];
    });
}
