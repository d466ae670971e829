// Frees the objects of an object store that nothing needs. `git gc` cannot: it would drop our copies of what the user
// has too, and it needs every borrowed object to be there.
import { join } from "node:path";
import { sum } from "../../core/collections.js";
import type { NeededObjects } from "../../core/ledger/needed-objects.js";
import { isFolder, namesInFolder, remove } from "../files.js";
import type { Git } from "./git.js";
import { lines, objectsOf, writePack } from "./keep.js";
import { openedOn } from "./object-store.js";

export interface Pruning {
  bytes: number;
  run(): Promise<void>;
}

/** Null where there is nothing to free. It removes nothing until it is run, and then only what was there now. */
export async function planPruning(gitDir: string, needed: NeededObjects): Promise<Pruning | null> {
  const objectStore = openedOn({ root: gitDir, folder: "", repository: null }, { key: "", gitDir });
  const { git } = objectStore;
  const refs = join(gitDir, "refs/cbc");
  // One home may serve a team's ledger and its own, and neither can speak for the other's runs.
  const runs = namesInFolder(refs).filter((name) => isFolder(join(refs, name)));
  if (runs.some((run) => !needed.runs.has(run) && !needed.endedRuns.has(run))) return null;
  const files = namesInFolder(join(gitDir, "objects"))
    .filter((folder) => folder !== "info")
    .flatMap((folder) =>
      namesInFolder(join(gitDir, "objects", folder)).map((name) => join(gitDir, "objects", folder, name)),
    );
  const listing = await git.text(
    "cat-file",
    "--batch-all-objects",
    "--batch-check=%(objectname) %(objecttype) %(objectsize:disk)",
  );
  const own = listing
    .split("\n")
    .filter(Boolean)
    .map((row) => row.split(" "));
  const ids = new Set(own.map(([id]) => id));
  const isOwn = (id: string): boolean => ids.has(id);

  const commits = own.flatMap(([id = "", type]) => (type === "commit" ? [id] : []));
  const whole = await withHistory(git, needed.whole.filter(isOwn), commits);
  const named = await git.with({ stdin: lines(needed.files) }).text("cat-file", "--batch-check=%(objectname)");
  const kept = new Set(
    [
      ...(await objectsOf(git, whole, "--no-walk")),
      ...(await objectsOf(git, needed.outlines.filter(isOwn), "--no-walk", "--filter=blob:none")),
      ...named.split("\n"),
    ].filter(isOwn),
  );
  if (kept.size === ids.size) return null;

  return {
    bytes: sum(own.filter(([id = ""]) => !kept.has(id)).map(([, , size]) => Number(size))),
    async run() {
      const pack = kept.size > 0 ? await writePack(objectStore, kept) : "none";
      // A ref would tell `git fetch` that all below it is here.
      for (const name of namesInFolder(refs)) if (!needed.runs.has(name)) remove(join(refs, name));
      for (const file of files) if (!file.includes(`pack-${pack}.`)) remove(file);
    },
  };
}

/** These, with those of `commits` that lie below them. One with no parent may hold a submodule's uncommitted edits. */
async function withHistory(git: Git, tips: readonly string[], commits: readonly string[]): Promise<string[]> {
  if (tips.length === 0) return [];
  const rows = await git.with({ stdin: lines(commits) }).text("rev-list", "--no-walk=unsorted", "--parents", "--stdin");
  const parents = new Map(rows.split("\n").map((row) => [row.split(" ")[0] ?? "", row.split(" ").slice(1)]));
  const reached = new Set([...tips, ...commits.filter((commit) => parents.get(commit)?.length === 0)]);
  for (const commit of reached)
    for (const parent of parents.get(commit) ?? []) if (parents.has(parent)) reached.add(parent);
  return [...reached];
}
