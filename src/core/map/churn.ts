/** What one commit did: the paths that it touched, each with its earlier name if it renamed the file. */
export type CommitFiles = readonly (readonly [path: string, renamedFrom?: string])[];

/** A commit that touches more files reformats or moves them, which says nothing about any one. */
const MAX_FILES_IN_COMMIT = 50;

/** How many commits touched each file, under its name of today. `commits` come newest first. */
export function churnOf(commits: readonly CommitFiles[]): Map<string, number> {
  const counts = new Map<string, number>();
  /** Null for a name whose earlier holder was another file than today's. */
  const today = new Map<string, string | null>();
  for (const files of commits) {
    const current = files.map(([path]) => (today.has(path) ? (today.get(path) ?? null) : path));
    for (const path of files.length <= MAX_FILES_IN_COMMIT ? current : []) {
      if (path !== null) counts.set(path, (counts.get(path) ?? 0) + 1);
    }
    for (const [path, renamedFrom] of files) if (renamedFrom !== undefined) today.set(path, null);
    for (const [index, [, renamedFrom]] of files.entries()) {
      if (renamedFrom !== undefined) today.set(renamedFrom, current[index] ?? null);
    }
  }
  return counts;
}
