import { join } from "node:path";
import type { FileChange } from "../core/change.js";
import { memoised } from "../core/memoised.js";
import type { FileEdit, Repository, Revision } from "../core/ports/repository.js";
import { remove } from "../system/files.js";
import { DURABLY } from "../system/git.js";
import { type Shadow, withOwnIndex } from "../system/shadow.js";

interface Entry {
  mode: string;
  id: string;
}

const DIFF = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];
const STATUSES: Readonly<Record<string, FileChange["status"]>> = { A: "added", D: "deleted", R: "renamed" };

export function gitRepository(shadow: Shadow): Repository {
  const { git } = shadow;

  const entries = memoised(async (commit: string): Promise<Map<string, Entry>> => {
    const found = new Map<string, Entry>();
    for (const row of await git.list("ls-tree", "-r", "-z", commit)) {
      const tab = row.indexOf("\t");
      found.set(row.slice(tab + 1), { mode: row.slice(0, 6), id: row.slice(row.lastIndexOf(" ", tab) + 1, tab) });
    }
    return found;
  });
  const blob = memoised((id: string): Promise<Buffer> => git.bytes("cat-file", "blob", id));

  async function bytes(commit: string, path: string): Promise<Buffer | null> {
    const entry = (await entries(commit)).get(path);
    return entry && entry.mode !== "160000" ? blob(entry.id) : null;
  }

  async function entryAfter(commit: string, edit: FileEdit): Promise<Entry | undefined> {
    if ("from" in edit) return (await entries(edit.from)).get(edit.path);
    if (edit.content === null) return undefined;
    const id = await git.with({ stdin: edit.content }).text("hash-object", "-w", "--stdin");
    return { mode: (await entries(commit)).get(edit.path)?.mode === "100755" ? "100755" : "100644", id };
  }

  const treesOfKept = new Map<string, string>();

  return {
    revision: memoised(
      async (commit: string): Promise<Revision> => ({
        commit,
        tree: treesOfKept.get(commit) ?? (await git.text("rev-parse", `${commit}^{tree}`)),
      }),
    ),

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

    changes: async (base, head) => parseChanges(await git.list(...DIFF, "-z", "--raw", "--numstat", base, head)),

    patch: memoised((base: string, head: string) => git.bytes(...DIFF, "--patch", "--binary", base, head)),

    async addedLines(base, head, { path, old_path }) {
      const diff = await git.text(...DIFF, "--text", "--unified=0", base, head, "--", path, old_path ?? path);
      const hunks = [...diff.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)];
      return new Set(
        hunks.flatMap(([, start, count = "1"]) =>
          Array.from({ length: Number(count) }, (_, offset) => Number(start) + offset),
        ),
      );
    },

    async edit(commit, edits) {
      if (edits.length === 0) return commit;
      const rows: string[] = [];
      for (const edit of edits) {
        const entry = (await entryAfter(commit, edit)) ?? { mode: "0", id: "0".repeat(commit.length) };
        rows.push(`${entry.mode} ${entry.id}\t${edit.path}\0`);
      }
      const tree = await withOwnIndex(shadow, git, async (own) => {
        await own.text("read-tree", commit);
        await own.with({ stdin: rows.join("") }).text("update-index", "-z", "--index-info");
        return own.text("write-tree");
      });
      return git.text("commit-tree", tree, "-p", commit, "-m", "A tree made for a check");
    },

    async keep(tree, parent, name) {
      const commit = await git.text(...DURABLY, "commit-tree", tree, "-p", parent, "-m", "Candidate");
      // Only the task's holder writes this ref, so a lock on it is what a crash left.
      remove(join(shadow.gitDir, `refs/cbc/${name}.lock`));
      await git.text(...DURABLY, "update-ref", `refs/cbc/${name}`, commit);
      treesOfKept.set(commit, tree);
      return commit;
    },
  };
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
