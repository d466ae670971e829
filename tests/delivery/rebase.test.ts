import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { baseStatusOf, rebased } from "../../src/delivery/rebase.js";
import { statusOn, uncommittedOn } from "../../src/delivery/target.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { makeProject } from "../support/project.js";

const LINES = "one\ntwo\nthree\nfour\nfive\n";

async function forked(ours, theirs) {
  const project = makeProject({ "a.txt": LINES, "b.txt": "b\n", "c.txt": "c\n" });
  const base = project.git("rev-parse", "HEAD");
  const commit = project.commit(ours);
  project.git("checkout", "--quiet", base);
  const onto = project.commit(theirs);
  const objectStore = await openObjectStore(await openCheckout(project.root), join(project.outside, "shadows"));
  const { tree, conflicts } = await rebased(
    objectStore,
    base,
    { commit, changes: await gitRepository(objectStore).changes(base, commit) },
    onto,
  );
  const files = {};
  for (const path of await objectStore.git.list("ls-tree", "-z", "--name-only", tree))
    files[path] = await objectStore.git.text("show", `${tree}:${path}`);
  return { project, objectStore, base, commit, onto, files, conflicts };
}

test("edits near each other, a rename and a binary file all arrive", async () => {
  const { files, conflicts } = await forked(
    { "a.txt": ["two", "2"], "b.txt": null, "new name.txt": "b\n", bytes: "\0\u0001" },
    { "a.txt": ["four", "4"] },
  );
  expect(conflicts).toEqual([]);
  expect(files).toMatchObject({ "a.txt": "one\n2\nthree\n4\nfive", "new name.txt": "b", bytes: "\0\u0001" });
  expect(Object.keys(files)).not.toContain("b.txt");
});

test("a file that conflicts stays as the base has it, and the other edits are kept", async () => {
  const { files, conflicts } = await forked(
    { "a.txt": ["two", "2"], "b.txt": "B\n", "c.txt": null, "d.txt": "new file\n" },
    { "a.txt": ["two", "II"], "b.txt": null, "c.txt": null },
  );
  expect(conflicts).toEqual([
    { path: "a.txt", detail: expect.stringContaining("-two\n+2") },
    { path: "b.txt", detail: expect.stringContaining("+B") },
  ]);
  expect(files).toEqual({
    ".gitignore": expect.any(String),
    "a.txt": "one\nII\nthree\nfour\nfive",
    "d.txt": "new file",
  });
});

test("a base is public only if the branch has it, or has had its very files", async () => {
  const { project, objectStore, base, commit, onto } = await forked({ "b.txt": "mine\n" }, { "c.txt": "theirs\n" });
  project.git("checkout", "--quiet", onto);
  const squashed = project.commit({ "b.txt": "mine\n", "c.txt": "c\n" });
  const pairs = [
    [onto, onto],
    [base, onto],
    [commit, onto],
    [commit, base],
    [commit, squashed],
  ];
  expect(await Promise.all(pairs.map((pair) => baseStatusOf(objectStore.git, ...pair)))).toEqual([
    "current",
    "moved",
    "unpublished",
    "unpublished",
    "moved",
  ]);
});

test.each([
  ["in the same place", "one", "merged"],
  ["in another place", "five", "behind"],
])("a change whose line the target has gained %s", async (_, place, state) => {
  const guarding = (line) => ({ "a.txt": [line, `guard\n${line}`] });
  const { objectStore, base, commit, onto } = await forked(guarding("one"), guarding(place));
  const candidate = { commit, changes: [{ path: "a.txt", old_path: "a.txt" }] };
  const run = { runId: "run", contract: { base }, attempts: [{ candidate, verification: {} }] };
  expect((await statusOn(objectStore, run, { name: "main", tip: onto })).state).toBe(state);
});

test("a worktree whose folder was deleted has no uncommitted work", async () => {
  const project = makeProject({ "a.txt": LINES });
  const folder = join(project.outside, "second");
  project.git("worktree", "add", "--quiet", "-b", "other", folder);
  rmSync(folder, { recursive: true });
  expect(await uncommittedOn((await openCheckout(project.root)).repository, "other")).toEqual([]);
});
