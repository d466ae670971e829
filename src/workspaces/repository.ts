import { mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { FileChange } from "../core/change.js";
import { groupBy } from "../core/collections.js";
import { isSource } from "../core/file-kind.js";
import { memoised } from "../core/memoised.js";
import type { Diff, FileEdit, Repository, Revision } from "../core/ports/repository.js";
import { unixLines } from "../core/text.js";
import { MAX_UNTRUSTED_BYTES, readIfPresent, remove } from "../system/files.js";
import { blobReader } from "../system/git/blob-reader.js";
import { checkedOut } from "../system/git/checked-out.js";
import { clean, type Filter, filterNamesIn, filtersOf, isConfidential, smudge } from "../system/git/filters.js";
import { DURABLY, type Git } from "../system/git/git.js";
import { fetchMissing } from "../system/git/keep.js";
import { findLfsContent, MAX_POINTER_BYTES, oidIn } from "../system/git/lfs.js";
import { type ObjectStore, withOwnIndex } from "../system/git/object-store.js";
import { SUBMODULE_MODE, setEntries } from "../system/git/working-tree.js";
import { addedLinesIn } from "./added-lines.js";

interface Entry {
  mode: string;
  id: string;
}

const DIFF = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];
const RECORDS = ["-z", "--raw", "--numstat"];
const STATUSES: Readonly<Record<string, FileChange["status"]>> = { A: "added", D: "deleted", R: "renamed" };

/** What workspaces need besides. */
export interface GitRepository extends Repository {
  /** Whether the user's checkout has this file's text, but for line endings. If every byte is the same, git reads nothing. */
  isInCheckout(commit: string, path: string): Promise<boolean>;
  submodules(commit: string): Promise<[path: string, commit: string][]>;
  filteredFiles(commit: string): Promise<Map<string, { filterName: string; id: string }>>;
  smudged(filterName: string, path: string, id: string): Promise<Buffer>;
}

export function gitRepository(objectStore: ObjectStore): GitRepository {
  const { git } = objectStore;

  const fetched = memoised((commit: string) => fetchMissing(objectStore, commit));
  const treesOfKept = new Map<string, string>();
  const entries = (commit: string): Promise<Map<string, Entry>> => listing(treesOfKept.get(commit) ?? commit);
  const listing = memoised(async (commitOrTree: string): Promise<Map<string, Entry>> => {
    await fetched(commitOrTree);
    const found = new Map<string, Entry>();
    for (const row of await git.list("ls-tree", "-r", "-z", commitOrTree)) {
      const tab = row.indexOf("\t");
      found.set(row.slice(tab + 1), { mode: row.slice(0, 6), id: row.slice(row.lastIndexOf(" ", tab) + 1, tab) });
    }
    return found;
  });
  const blob = memoised(blobReader(git));
  const diff = memoised(async (base: string, head: string): Promise<Diff> => {
    for (const commit of [base, head]) await fetched(commit);
    const output = await git.bytes(...DIFF, ...RECORDS, "--patch", "--binary", base, head);
    // An empty record ends them.
    const end = output.indexOf("\0\0");
    return {
      changes: parseChanges(output.toString("utf8", 0, Math.max(end, 0)).split("\0")),
      patch: output.subarray(end + 2),
    };
  });
  const patch = async (base: string, head: string): Promise<Buffer> => (await diff(base, head)).patch;
  const addedInPatch = memoised(async (base: string, head: string) => addedLinesIn(await patch(base, head)));

  async function bytes(commit: string, path: string): Promise<Buffer | null> {
    const entry = (await entries(commit)).get(path);
    if (!entry || entry.mode === SUBMODULE_MODE) return null;
    const filter = await filterOf(commit, path);
    if (filter?.smudge) {
      const decoded = await smudged(filter.name, path, entry.id);
      if (!isConfidential(filter, path, decoded, isSource(path))) return decoded;
    }
    const stored = await blob(entry.id);
    const oid = stored.length <= MAX_POINTER_BYTES && oidIn(stored.toString());
    const content = oid && findLfsContent(objectStore, oid, path);
    return content && statSync(content).size <= MAX_UNTRUSTED_BYTES ? readFileSync(content) : stored;
  }

  const filteredFiles = memoised(async (commit: string): ReturnType<GitRepository["filteredFiles"]> => {
    const [files, filters] = await Promise.all([entries(commit), filtersOf(objectStore)]);
    const paths = [...files].filter(([, { mode }]) => mode.startsWith("100")).map(([path]) => path);
    if (filters.size === 0 && !paths.some((path) => path.endsWith(".gitattributes"))) return new Map();
    const names = await filterNamesIn(objectStore, commit, paths);
    return new Map([...names].map(([path, filterName]) => [path, { filterName, id: files.get(path)?.id ?? "" }]));
  });

  async function filterOf(commit: string, path: string): Promise<Filter | undefined> {
    const filters = await filtersOf(objectStore);
    return filters.size > 0 ? filters.get((await filteredFiles(commit)).get(path)?.filterName ?? "") : undefined;
  }

  const smudged = memoised(async (filterName: string, path: string, id: string): Promise<Buffer> => {
    const filter = (await filtersOf(objectStore)).get(filterName);
    return filter ? smudge(objectStore, filter, path, id) : blob(id);
  });

  async function entryAfter(commit: string, edit: FileEdit, id: string | undefined): Promise<Entry | undefined> {
    if ("from" in edit) return (await entries(edit.from)).get(edit.path);
    if (id === undefined) return undefined;
    return { mode: (await entries(commit)).get(edit.path)?.mode === "100755" ? "100755" : "100644", id };
  }

  return {
    revision: memoised(async (commit: string): Promise<Revision> => {
      await fetched(commit);
      return { commit, tree: treesOfKept.get(commit) ?? (await git.text("rev-parse", `${commit}^{tree}`)) };
    }),

    async isInCheckout(commit, path) {
      const { root } = objectStore.checkout;
      const entry = (await entries(commit)).get(path);
      if (entry && checkedOut(root, path, entry.id)) return true;
      return unixLines((await bytes(commit, path))?.toString()) === unixLines(readIfPresent(join(root, path)));
    },

    submodules: async (commit) =>
      [...(await entries(commit))]
        .filter(([, { mode }]) => mode === SUBMODULE_MODE)
        .map(([path, { id }]) => [path, id]),

    filteredFiles,

    smudged,

    files: async (commit) => [...(await entries(commit)).keys()],

    read: async (commit, path) => (await bytes(commit, path))?.toString() ?? null,

    bytes,

    async filesMentioning(commit, words) {
      if (words.length === 0) return [];
      const found = await git.with({ stdin: words.join("\n") }).maybe("grep", "-lzIwF", "-f", "-", commit);
      return (found ?? "")
        .split("\0")
        .slice(0, -1)
        .map((name) => name.slice(commit.length + 1));
    },

    async changes(base, head) {
      for (const commit of [base, head]) await fetched(commit);
      return parseChanges(await git.list(...DIFF, ...RECORDS, base, head));
    },

    async sizeOfChange(base, head) {
      const [old, now] = await Promise.all([entries(base), entries(head)]);
      const sides = [differing(old, now), differing(now, old)];
      const [gone, come] = sides.map((side) => groupBy(side, ([, { id }]) => id));
      const touched = sides.flat();
      const sizes = await git
        .with({ stdin: touched.map(([, { id }]) => `${id}\n`).join("") })
        .text("cat-file", "--batch-check=%(objectsize)");
      // A submodule's commit is not here, and has no size.
      const bytesOf = sizes.split("\n").map((size) => (/^\d+$/.test(size) ? Number(size) : 0));
      const size = new Map<string, number>();
      for (const [at, [path, { id }]] of touched.entries()) {
        const hasMoved = gone?.get(id)?.length === come?.get(id)?.length && old.has(path) !== now.has(path);
        size.set(path, (size.get(path) ?? 0) + (hasMoved ? 0 : (bytesOf[at] ?? 0)));
      }
      return size;
    },

    patch,

    diff,

    async addedLines(base, head, { path, old_path }) {
      const [old, now, inPatch] = await Promise.all([entries(base), entries(head), addedInPatch(base, head)]);
      if (old_path !== null && old.get(old_path)?.id === now.get(path)?.id) return new Set();
      if (inPatch.has(path)) return new Set(inPatch.get(path));
      const text = await git.text(...DIFF, "--text", "--unified=0", base, head, "--", path, old_path ?? path);
      const hunks = [...text.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)];
      return new Set(
        hunks.flatMap(([, start, count = "1"]) =>
          Array.from({ length: Number(count) }, (_, offset) => Number(start) + offset),
        ),
      );
    },

    async edit(commit, edits) {
      if (edits.length === 0) return commit;
      const ids = new Map<FileEdit, string | undefined>();
      for (const edit of edits) {
        const filter = await filterOf(commit, edit.path);
        if (filter && "content" in edit && edit.content !== null)
          ids.set(edit, await clean(objectStore, filter, edit.path, edit.content));
      }
      const plain = edits.filter((edit) => !ids.has(edit));
      for (const [edit, id] of await writeContents(git, plain)) ids.set(edit, id);
      const rows: (Entry & { path: string })[] = [];
      for (const edit of edits) {
        const entry = (await entryAfter(commit, edit, ids.get(edit))) ?? { mode: "0", id: "0".repeat(commit.length) };
        rows.push({ ...entry, path: edit.path });
      }
      const tree = await withOwnIndex(objectStore, git, async (own) => {
        await own.text("read-tree", commit);
        await setEntries(own, rows);
        return own.text("write-tree");
      });
      return git.text("commit-tree", tree, "-p", commit, "-m", "A tree made for a check");
    },

    async keep(tree, parent, name) {
      const commit = await git.text(...DURABLY, "commit-tree", tree, "-p", parent, "-m", "Candidate");
      // Only the task's holder writes this ref, so a lock on it is what a crash left.
      remove(join(objectStore.gitDir, `refs/cbc/${name}.lock`));
      await git.text(...DURABLY, "update-ref", `refs/cbc/${name}`, commit);
      treesOfKept.set(commit, tree);
      return commit;
    },
  };
}

/** The blob of each edit that brings its own content. Only from files can one git process take many. */
async function writeContents(git: Git, edits: readonly FileEdit[]): Promise<Map<FileEdit, string | undefined>> {
  const given = edits.flatMap((edit) =>
    "content" in edit && edit.content !== null ? { edit, text: edit.content } : [],
  );
  if (given.length === 0) return new Map();
  const folder = mkdtempSync(join(tmpdir(), "cbc-blobs-"));
  try {
    for (const [at, { text }] of given.entries()) writeFileSync(join(folder, `${at}`), text);
    const stdin = given.map((_, at) => `${join(folder, `${at}`)}\n`).join("");
    const ids = (await git.with({ stdin }).text("hash-object", "-w", "--no-filters", "--stdin-paths")).split("\n");
    return new Map(given.map(({ edit }, at) => [edit, ids[at]]));
  } finally {
    remove(folder);
  }
}

function differing(these: Map<string, Entry>, those: Map<string, Entry>): [string, Entry][] {
  return [...these].filter(([path, { id }]) => those.get(path)?.id !== id);
}

/** `--raw` records come first, then `--numstat` records in the same order. A rename has two paths in both. */
function parseChanges(fields: readonly string[]): FileChange[] {
  const changes: FileChange[] = [];
  let at = 0;
  const take = (): string => fields[at++] ?? "";
  while (fields[at]?.startsWith(":")) {
    const status = STATUSES[take().split(" ")[4]?.[0] ?? ""] ?? "modified";
    const first = take();
    changes.push({
      path: status === "renamed" ? take() : first,
      old_path: status === "added" ? null : first,
      status,
      lines: 0,
    });
  }
  for (const change of changes) {
    const [added, removed] = take().split("\t");
    change.lines = (Number(added) || 0) + (Number(removed) || 0);
    if (change.status === "renamed") at += 2;
  }
  return changes;
}
