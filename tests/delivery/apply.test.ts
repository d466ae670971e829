import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyChange, planChange } from "../../src/delivery/apply/apply.js";
import { solve } from "../../src/index.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { isThorough } from "../support/needs.js";
import { fingerprintOf, makeProject, scratchFolder, startCli } from "../support/project.js";
import { until } from "../support/shell-project.js";

const { renameAll } = createRequire(import.meta.url)("../../helpers/node/rename-all.cjs");

const text = (name, edits = {}) =>
  Array.from({ length: 12 }, (_, line) => `${edits[line] ?? `${name} ${line}`}\n`).join("");
const filesOf = (root) =>
  fingerprintOf(root)
    .map((entry) => entry.slice(root.length))
    .filter((entry) => !/^\/\.git(\/|$)/.test(entry));

/** The change that `edit` makes to the project's files, which are then put back. */
async function changeOf(project, edit) {
  const base = project.git("rev-parse", "HEAD");
  edit();
  const commit = project.commit();
  project.git("reset", "--hard", "--quiet", base);
  const objectStore = await openObjectStore(await openCheckout(project.root), scratchFolder());
  return { objectStore, change: { base, commit, changes: await gitRepository(objectStore).changes(base, commit) } };
}

const PATHS = ["a", "b", "d/c", "d/e/f", "a/g", "d", "h/i"];
const path = fc.constantFrom(...PATHS);
const edit = fc.oneof(
  { weight: 3, arbitrary: fc.record({ kind: fc.constant("line"), path, line: fc.constantFrom(0, 5, 11) }) },
  fc.record({ kind: fc.constantFrom("add", "delete", "chmod", "link"), path }),
  fc.record({ kind: fc.constant("rename"), path, to: path }),
);

/** An edit that the files do not allow is no edit. */
function perform(project, side, { kind, path, line, to }) {
  const file = join(project.root, path);
  const makeRoom = (target) => {
    for (const place of [dirname(target), target].filter((own) => own !== project.root))
      if (place === target || (existsSync(place) && !statSync(place).isDirectory()))
        rmSync(place, { recursive: true, force: true });
    mkdirSync(dirname(target), { recursive: true });
    return target;
  };
  try {
    if (kind === "line") writeFileSync(file, project.read(path).split("\n").with(line, `${side} was here`).join("\n"));
    if (kind === "add") writeFileSync(makeRoom(file), text(`${side} ${path}`));
    if (kind === "delete") rmSync(file, { recursive: true });
    if (kind === "chmod") chmodSync(file, 0o755);
    if (kind === "link") symlinkSync(`nowhere-${side}`, makeRoom(file));
    if (kind === "rename" && existsSync(file) && to !== path) renameSync(file, makeRoom(join(project.root, to)));
  } catch {}
}

test("whatever both sides did, and wherever it is interrupted, the checkout ends as it was or with the whole change", async () => {
  const seen = { conflicts: 0, applied: 0, interruptions: 0 };
  const property = fc.asyncProperty(
    fc.array(edit, { minLength: 1, maxLength: 4 }),
    fc.array(edit, { maxLength: 3 }),
    async (theirs, ours) => {
      const project = makeProject(Object.fromEntries(PATHS.slice(0, 4).map((name) => [name, text(name)])));
      const { objectStore, change } = await changeOf(project, () =>
        theirs.forEach((own) => perform(project, "agent", own)),
      );
      if (change.changes.length === 0) return;
      for (const own of ours) perform(project, "user", own);
      const before = filesOf(project.root);
      const userLines = () =>
        project.git("grep", "--no-index", "-h", "-e", "user", "-e", "node_modules").split("\n").sort();
      const usersWork = userLines();

      const plan = await planChange(objectStore, change).catch((error) => error);
      expect(filesOf(project.root)).toEqual(before);
      const conflict = plan instanceof Error ? plan.message : null;
      const isAsExpected =
        conflict === null || (ours.length > 0 && /^the change conflicts with your files in .*: \w/.test(conflict));
      expect({ conflict, isAsExpected }).toMatchObject({ isAsExpected: true });
      seen.conflicts += Number(conflict !== null);
      if (conflict) return;

      const stoppingAt = (last, isDead) => {
        let calls = 0;
        return (from, to) => {
          if (isDead ? calls++ >= last : calls++ === last) throw new Error("interrupted");
          renameSync(from, to);
        };
      };
      for (const last of plan.steps.keys()) {
        expect(renameAll(plan.steps, stoppingAt(last, false)).outcome).toBe("undone");
        expect(filesOf(project.root)).toEqual(before);
      }
      const ends = [...plan.steps.keys()].map((last) => {
        renameAll(plan.steps, stoppingAt(last, true));
        expect(renameAll(plan.steps).outcome).toBe("done");
        const end = filesOf(project.root);
        for (const { from, to } of plan.steps.toReversed()) renameSync(to, from);
        seen.interruptions++;
        return end;
      });
      rmSync(plan.staging, { recursive: true });

      await applyChange(objectStore, change);
      const whole = filesOf(project.root);
      const withoutFolders = (entries) => entries.filter((entry) => entry.includes(" "));
      for (const end of ends) expect(withoutFolders(end)).toEqual(withoutFolders(whole));
      expect(userLines()).toEqual(usersWork);
      expect(await applyChange(objectStore, change)).toBe("already_applied");
      project.git("add", "--all");
      expect(ours.length === 0 ? project.git("diff", "--cached", change.commit) : "").toBe("");
      expect(readdirSync(join(project.root, ".git")).filter((name) => name.includes("cbc"))).toEqual([]);
      seen.applied++;
    },
  );
  await fc.assert(property, { numRuns: isThorough ? 200 : 30 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThanOrEqual(5);
});

test.each([
  [
    "edits far apart are both kept",
    { x: text("x", { 1: "agent" }) },
    { x: text("x", { 9: "user" }) },
    { x: text("x", { 1: "agent", 9: "user" }) },
  ],
  [
    "an edit follows its file's rename",
    { x: null, y: text("x") },
    { x: text("x", { 9: "user" }) },
    { y: text("x", { 9: "user" }) },
  ],
  [
    "the user's line endings stay",
    { x: text("x", { 1: "agent" }) },
    { x: text("x").replaceAll("\n", "\r\n") },
    { x: text("x", { 1: "agent" }).replaceAll("\n", "\r\n") },
  ],
])("%s", async (_, theirs, ours, expected) => {
  const project = makeProject({ x: text("x") });
  const { objectStore, change } = await changeOf(project, () => project.write(theirs));
  project.write(ours);
  await applyChange(objectStore, change);
  const names = readdirSync(project.root).filter((name) => !name.startsWith("."));
  expect(Object.fromEntries(names.map((name) => [name, project.read(name)]))).toEqual(expected);
});

test("an edit never moves to a twin of its block, and a conflict names every file", async () => {
  const block = "retries = 1\nwait = 2\nloud = no\nsize = 3\ncolour = 4\nshape = 5\nend = 6\n";
  const project = makeProject({ "two.ini": `[a]\n${block}[b]\n${block}`, gone: "1\n", fine: "1\n" });
  const edited = (old, now) => project.read("two.ini").replace(old, now);
  const { objectStore, change } = await changeOf(project, () =>
    project.write({ "two.ini": edited("size = 3", "size = 9"), gone: null, fine: "2\n" }),
  );
  project.write({ "two.ini": edited("size = 3", "size = 7"), gone: "mine\n" });
  const before = fingerprintOf(project.root);
  await expect(applyChange(objectStore, change)).rejects.toThrow(/: gone, two\.ini$/);
  expect(fingerprintOf(project.root)).toEqual(before);
});

test("what a power cut has stopped is finished by the next command, unless that would lose an edit", async () => {
  for (const isEdited of [false, true]) {
    const project = makeProject({ one: "1\n", two: "1\n" });
    const { objectStore, change } = await changeOf(project, () => project.write({ one: "2\n", two: "2\n" }));
    const plan = await planChange(objectStore, change);
    mkdirSync(join(objectStore.gitDir, "apply"));
    writeFileSync(join(objectStore.gitDir, "apply/plan.json"), JSON.stringify(plan));
    renameSync(plan.steps[0].from, plan.steps[0].to);
    if (isEdited) project.write({ two: "mine\n" });
    const said = await applyChange(objectStore, change).catch(({ message }) => message);
    expect(said).toMatch(isEdited ? /only a part.*two has changed/ : "already_applied");
    expect([project.read("one"), project.read("two")]).toEqual(["2\n", isEdited ? "mine\n" : "2\n"]);
  }
});

test("a command that is killed while it writes still leaves the whole change", async () => {
  const names = Array.from({ length: 300 }, (_, number) => `note-${number}.md`);
  const project = makeProject(Object.fromEntries(names.map((name) => [name, "old\n"])));
  const agentCommand = "for file in *.md; do echo new > $file; done";
  const { run_id } = await solve("Renew", { ...project.options, intent: "change", verify: ["true"], agentCommand });
  const { ino } = statSync(join(project.root, names[0]));
  const { child, finished } = startCli(["apply", run_id], { cwd: project.root, env: project.env, detached: true });
  for (
    const deadline = Date.now() + 60_000;
    statSync(join(project.root, names[0]), { throwIfNoEntry: false })?.ino === ino && Date.now() < deadline;
  );
  process.kill(-Number(child.pid), "SIGKILL");
  await finished;
  await until(() => !readdirSync(join(project.root, ".git")).some((name) => name.includes("cbc")));
  expect(new Set(names.map(project.read))).toEqual(new Set(["new\n"]));
});

test("a folder that changes only case waits until the user has renamed it, where the disk ignores case", async () => {
  const project = makeProject({ "Lib/a": text("a") });
  const [before, after] = [join(project.root, "Lib"), join(project.root, "lib")];
  const { objectStore, change } = await changeOf(project, () => renameSync(before, after));
  // As on such a disk, both names lead to the folder.
  symlinkSync(before, after);
  await expect(applyChange(objectStore, change)).rejects.toThrow("renames Lib to lib");
  rmSync(after);
  renameSync(before, after);
  expect(await applyChange(objectStore, change)).toBe("already_applied");
});
