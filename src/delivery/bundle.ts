// Commits as a text that a store can hold: a git bundle, in base64.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../core/collections.js";
import { readIfPresent, remove } from "../system/files.js";
import { DURABLY } from "../system/git/git.js";
import { lines } from "../system/git/keep.js";
import type { ObjectStore } from "../system/git/object-store.js";

/** Those of these commits that the object store can read. */
export async function presentAmong({ git }: ObjectStore, commits: readonly string[]): Promise<string[]> {
  const rows = await git.with({ stdin: lines(commits) }).text("cat-file", "--batch-check=%(objectname) %(objecttype)");
  const found = new Set(rows.split("\n"));
  return commits.filter((commit) => found.has(`${commit} commit`));
}

/** These commits, for a reader who has `known`. Null if that reader has them all. */
export async function bundleOf(
  objectStore: ObjectStore,
  commits: readonly string[],
  known: readonly string[],
): Promise<Buffer | null> {
  const { git } = objectStore;
  const revisions = lines([...commits, ...known.map((commit) => `^${commit}`)]);
  const walk = (await git.with({ stdin: revisions }).text("rev-list", "--boundary", "--stdin")).split("\n");
  const tips = commits.filter((commit) => walk.includes(commit));
  if (tips.length === 0) return null;
  const boundary = walk.flatMap((line) => (line.startsWith("-") ? [line.slice(1)] : []));
  const needed = [...boundary, ...(await cutOffBelow(objectStore, walk))];
  // `git bundle create` takes only refs, and would have us make and remove one for each commit.
  const header = [
    "# v3 git bundle",
    `@object-format=${await git.text("rev-parse", "--show-object-format")}`,
    ...needed.map((commit) => `-${commit} `),
    ...tips.map((commit) => `${commit} refs/heads/${commit}`),
    "",
  ];
  // With one thread the bytes are the same each time, so the store holds them once.
  const pack = await git.with({ stdin: revisions }).bytes("pack-objects", "--revs", "--threads=1", "--stdout", "-q");
  return Buffer.concat([Buffer.from(lines(header)), pack]);
}

/** The parents that a shallow checkout hides. A reader must have them from elsewhere, or its history would be broken. */
async function cutOffBelow({ git, gitDir }: ObjectStore, commits: readonly string[]): Promise<string[]> {
  const shallow = (readIfPresent(join(gitDir, "shallow")) ?? "").split("\n");
  const edges = commits.filter((commit) => commit !== "" && shallow.includes(commit));
  const texts = await Promise.all(edges.map((commit) => git.text("cat-file", "commit", commit)));
  const parents = texts.flatMap((text) => text.split("\n\n")[0]?.match(/(?<=^parent )\w+/gm) ?? []);
  return parents.filter((parent) => !commits.includes(parent));
}

/** Adds a bundle's objects to the object store. False if it builds on commits that are not there. */
export async function unbundle({ git, gitDir }: ObjectStore, bundle: Buffer): Promise<boolean> {
  const folder = mkdtempSync(join(gitDir, "bundle-"));
  try {
    writeFileSync(join(folder, "bundle"), bundle);
    return (await git.maybe(...DURABLY, "bundle", "unbundle", join(folder, "bundle"))) !== null;
  } finally {
    remove(folder);
  }
}

/** The first file in which a commit adds text that `isSecret`. */
export async function fileWithSecret(
  { git }: ObjectStore,
  commit: string,
  isSecret: (text: string) => boolean,
): Promise<string | null> {
  const patch = await git.text("diff-tree", "-r", "--root", "--text", "-M", "--unified=0", "--no-prefix", commit, "--");
  const found = patch.split("\ndiff --git ").find((file) => {
    // For git, unlike for a regular expression, only a line feed ends a line.
    const [_header, ...rows] = file.split("\n").filter((row) => row.startsWith("+"));
    const added = rows.map((row) => row.slice(1)).join("\n");
    // UTF-16 has a NUL beside each ASCII character.
    return unique([added, added.replaceAll("\0", "")]).some((text) => isSecret(text));
  });
  return found?.match(/^\+\+\+ (.*?)\t?$/m)?.[1] ?? null;
}
