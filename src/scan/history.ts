import { join } from "node:path";
import { type CommitFiles, churnOf } from "../core/map/churn.js";
import { readIfPresent } from "../system/files.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { ScanCache } from "./cache.js";

const SECONDS_A_DAY = 86_400;

/**
 * How many commits touched each file in the days before a commit. Counting back from the commit, and not from today,
 * gives one map for one base. Null where those days are not all there: a plain folder, or a shallow clone.
 */
export async function recentCommits(
  { git, gitDir, checkout }: ObjectStore,
  commit: string,
  days: number,
  folder: string,
): Promise<Map<string, number> | null> {
  if (!checkout.repository) return null;
  // Our commit of uncommitted work has a date of its own, long ago.
  const times = (await git.text("log", "--first-parent", "--max-count=2", "--format=%ct %H", commit))
    .split("\n")
    .map((row) => row.split(" "));
  const [time = "", newest = commit] = times.sort((a, b) => Number(b[0]) - Number(a[0]))[0] ?? [];
  const since = `--max-age=${Math.max(0, Math.round(Number(time) - days * SECONDS_A_DAY))}`;
  const recent = (await git.text("rev-list", "--no-merges", "--date-order", since, newest)).split("\n").filter(Boolean);
  const ids = newest === commit ? recent : [commit, ...recent];
  const cutOff = readIfPresent(join(gitDir, "shallow")) ?? "";
  if (cutOff !== "" && ids.some((id) => cutOff.includes(id))) return null;

  const cache = new ScanCache<CommitFiles>(folder, "commits");
  const known = cache.read();
  const unread = ids.filter((id) => !known.has(id));
  if (unread.length > 0) {
    const options = ["--no-walk=unsorted", "--stdin", "--root", "--find-renames", "--name-status", "-z", "--format=%H"];
    const log = await git.with({ stdin: `${unread.join("\n")}\n` }).maybe("log", ...options);
    // A partial clone lacks the old files that show a rename.
    if (log === null) return null;
    for (const [id, files] of parseLog(log)) known.set(id, files);
    cache.write(ids.map((id) => [id, known.get(id) ?? []]));
  }
  return churnOf(ids.map((id) => known.get(id) ?? []));
}

function parseLog(log: string): Map<string, CommitFiles> {
  const commits = new Map<string, CommitFiles>();
  const fields = log.split("\0").reverse();
  let files: [string, string?][] = [];
  while (fields.length > 0) {
    const head = fields.pop()?.trim() ?? "";
    if (/^[0-9a-f]{40,}$/.test(head)) {
      files = [];
      commits.set(head, files);
    } else if (head !== "") {
      const first = fields.pop() ?? "";
      files.push(head.startsWith("R") ? [fields.pop() ?? "", first] : [first]);
    }
  }
  return commits;
}
