import { type FileChange, touchedPaths } from "../../core/change.js";
import type { Carried, Observation } from "../../core/forge/facts.js";
import type { Candidate } from "../../core/ledger/events.js";
import { excerpt } from "../../core/text.js";
import type { Git } from "../../system/git/git.js";
import { type ObjectStore, withOwnIndex } from "../../system/git/object-store.js";

const MAX_PATCH_CHARS = 8000;
const RECENT_COMMITS = 1000;

/** A base whose very files the branch has had is public too: its work was committed since, or squashed. */
export async function standingOf(git: Git, base: string, tip: string): Promise<Observation["base"]> {
  if (base === tip) return "current";
  if ((await git.maybe("merge-base", "--is-ancestor", base, tip)) !== null) return "moved";
  const trees = await git.text("log", `--max-count=${RECENT_COMMITS}`, "--format=%T", tip, "--");
  return trees.includes(await git.text("rev-parse", `${base}^{tree}`)) ? "moved" : "unpublished";
}

/** A file that conflicts stays as `onto` has it, so that no conflict marker can end up in a candidate. */
export function rebased(
  objectStore: ObjectStore,
  base: string,
  { commit, changes }: Candidate,
  onto: string,
): Promise<Pick<Carried, "conflicts"> & { tree: string }> {
  const patchOf = (some: readonly FileChange[], ...format: string[]): Promise<Buffer> =>
    objectStore.git.bytes("diff-tree", "-r", "-p", "-M", ...format, base, commit, "--", ...touchedPaths(some));

  return withOwnIndex(objectStore, objectStore.git, async (git) => {
    async function applied(tree: string, some: readonly FileChange[]): Promise<string | null> {
      await git.text("read-tree", tree);
      const stdin = await patchOf(some, "--binary", "--full-index");
      const fits = (await git.with({ stdin }).maybe("apply", "--cached", "--3way", "--whitespace=nowarn")) !== null;
      return fits ? git.text("write-tree") : null;
    }

    // With no paths, the patch is the whole change.
    const whole = await applied(onto, []);
    if (whole) return { tree: whole, conflicts: [] };

    let tree = await git.text("rev-parse", `${onto}^{tree}`);
    const conflicts: Carried["conflicts"] = [];
    for (const change of changes) {
      const isDone = (await git.text("diff-tree", "-r", onto, commit, "--", ...touchedPaths([change]))) === "";
      const next = isDone ? tree : await applied(tree, [change]);
      if (next) tree = next;
      else
        conflicts.push({ path: change.path, detail: excerpt((await patchOf([change])).toString(), MAX_PATCH_CHARS) });
    }
    return { tree, conflicts };
  });
}
