import { expect } from "vitest";
import { snapshotOf } from "../../src/checks/references/snapshot.js";
import { escapeRegExp } from "../../src/core/text.js";

/** Two trees that are held in memory. In `change`, a list names the pieces of text to cut, and null cuts the file. */
export async function compared(base, change) {
  const head = { ...base };
  for (const [path, edit] of Object.entries(change)) {
    if (edit === null) delete head[path];
    else head[path] = Array.isArray(edit) ? edit.reduce((text, piece) => text.replace(piece, ""), base[path]) : edit;
    expect(head[path]).not.toBe(base[path]);
  }
  const trees = { base, head };
  const repository = {
    files: async (commit) => Object.keys(trees[commit]),
    read: async (commit, path) => trees[commit][path] ?? null,
    filesMentioning: async (commit, words) =>
      Object.keys(trees[commit]).filter((path) =>
        words.some((word) => new RegExp(`(?<!\\w)${escapeRegExp(word)}(?!\\w)`).test(trees[commit][path])),
      ),
  };
  const changes = Object.keys(change).map((path) => ({
    path,
    old_path: path in base ? path : null,
    status: path in head ? "modified" : "deleted",
    lines: 1,
  }));
  return { before: await snapshotOf(repository, "base"), after: await snapshotOf(repository, "head"), changes };
}
