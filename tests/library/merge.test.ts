import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { feature, menuItem, mergingProject } from "../support/merging.js";
import { writeFiles } from "../support/project.js";
import { until } from "../support/shell-project.js";

const states = (tasks) => tasks.map(({ merge, state }) => merge?.state ?? state);
const added = (patch) => patch.toString().match(/^\+[^+].*/gm);

/** Each tree that main has had since the start is one that the ledger has a VERIFIED verdict for. */
async function expectOnlyVerifiedTips({ tipsOf, git, options }, own = []) {
  const verified = (await cbc.events(0, options))
    .filter(({ type, verification }) => type === "verdict_reached" && verification.status === "VERIFIED")
    .map(({ tree }) => tree);
  for (const tip of tipsOf("main")
    .slice(1)
    .filter((commit) => !own.includes(commit)))
    expect(verified).toContain(git("rev-parse", `${tip}^{tree}`));
}

describe("merge", () => {
  test("takes five tasks to main, with a second look only at what a conflict changed", async () => {
    const project = mergingProject();
    const { submit, drain, cli, git, show, options } = project;
    const ids = [];
    for (const name of ["tea", "cake", "soup"]) ids.push(await submit(`Offer ${name}`, menuItem(name)));
    ids.push(await submit("Greet", feature("hello")));
    ids.push(
      await submit(
        "Greet twice",
        "echo 'sh hello.sh; sh hello.sh' > twice.sh; echo 'sh twice.sh' > tests/twice.sh; echo Needs a migration.",
        { after: ids[3] },
      ),
    );
    await drain();
    expect((await show(ids[0])).overlaps.map(({ task_id }) => task_id).sort()).toEqual([ids[1], ids[2]].sort());
    expect((await cli(["show", ids[4]])).stdout).toMatch(/its own claim.*\n\s+Needs a migration/);

    expect(await cli(["approve", ...ids.toReversed()])).toMatchObject({ code: 0 });
    const merging = await cli(["merge", ...ids, "--json", "--by", "ada"]);
    expect([merging.code, ...states(merging.json().tasks)]).toEqual([
      5,
      "merged",
      "waiting_human",
      "waiting_human",
      "merged",
      "merged",
    ]);
    expect(added(await cbc.diff(ids[2], { ...options, sinceReview: true }))).toEqual(["+echo soup"]);

    expect((await cli(["approve", ids[1], ids[2]])).stdout).toMatch(/merged into main[^]*merged into main/);
    expect(project.read("menu.sh")).toBe("echo home\necho tea\necho cake\necho soup\n");
    expect([git("status", "--porcelain"), git("rev-list", "--count", "main")]).toEqual(["", "6"]);
    await expectOnlyVerifiedTips(project);
    const moves = (await cbc.events(0, options)).filter(({ type }) => type === "change_merged");
    expect(moves.at(-1)).toMatchObject({
      asked_by: "ada",
      to: git("rev-parse", "main"),
      tree: git("rev-parse", "main^{tree}"),
    });

    await cbc.gc(options);
    expect([project.branches(), (await cbc.verifyLedger(options)).intact]).toEqual([[], true]);
  });

  const callsOld = `echo 'sh add.sh $1 $1' > double.sh; echo '[ "$(sh double.sh 2)" = 4 ]' > tests/double.sh`;

  test("never lets two changes in that break a test together, and holds up no other", async () => {
    const project = mergingProject();
    const ids = await project.accepted(callsOld, "echo 'echo 5' > add.sh", feature("hello"));
    const tasks = await project.merge(ids);
    expect(states(tasks)).toEqual(["merged", "failed", "merged"]);
    expect(project.promptOf("builder 2.1")).toContain("The verdict was FALSIFIED");
    expect(project.read("add.sh")).toContain("$1 + $2");
    await expectOnlyVerifiedTips(project);
  });

  test("keeps a change from breaking the oracle of one that is merged with it", async () => {
    const project = mergingProject();
    const first = await project.submit("Double", "echo 'sh add.sh $1 $1' > double.sh", {
      verify: ['test "$(sh double.sh 2)" = 4'],
    });
    const [second] = await project.accepted("echo 'echo 5' > add.sh");
    await cbc.approve(first, project.options);
    expect(states(await project.merge([first, second]))).toEqual(["merged", "failed"]);
  });

  test("starts again where the target moves meanwhile, and carries the approval over", async () => {
    const project = mergingProject();
    const [id] = await project.accepted(feature("hello"));
    const own = [project.commit({ "one.txt": "1\n" })];
    expect((await project.show(id)).merge).toEqual({ state: "behind", target: "main" });
    const onEvent = ({ type }) =>
      type === "merge_started" && own.length === 1 && own.push(project.commit({ "two.txt": "2\n" }));
    expect(states(await project.merge([id], { onEvent }))).toEqual(["merged"]);
    expect(await project.show(id)).toMatchObject({ cause: "rebase", approved_by: "ada", base: own[1], controls: [] });
    expect(project.calls()).toHaveLength(1);
    await expectOnlyVerifiedTips(project, own);
  });

  test("leaves uncommitted work as it is, wherever the target is checked out", async () => {
    const project = mergingProject();
    const { git, outside, merge } = project;
    project.write({ "draft.txt": "mine\n" });
    const [hello, tea, bye] = await project.accepted(feature("hello"), menuItem("tea"), feature("bye"));
    git("switch", "--quiet", "--create", "other");
    expect(states(await merge([hello]))).toEqual(["merged"]);
    expect([existsSync(join(project.root, "hello.sh")), git("ls-tree", "main", "draft.txt")]).toEqual([false, ""]);

    const second = join(outside, "second");
    git("worktree", "add", "--quiet", second, "main");
    git("config", "branch.main.mergeOptions", "--squash --autostash");
    writeFiles(second, { "menu.sh": "echo mine\n" });
    expect((await project.show(tea)).merge.obstacle).toBe("you have uncommitted work in menu.sh");
    expect(await merge([tea, bye])).toMatchObject([
      { merge: null, reason: expect.stringContaining("uncommitted work in menu.sh") },
      { merge: { state: "merged" } },
    ]);
    expect([git("-C", second, "status", "--porcelain"), existsSync(join(second, "bye.sh"))]).toEqual([
      "M menu.sh",
      true,
    ]);
    expect(project.read("draft.txt")).toBe("mine\n");
  });

  test("ends when everything is stopped", async () => {
    const project = mergingProject();
    const waitsOnConflict = (name) => `grep -q mine menu.sh && sleep 60; ${menuItem(name)}`;
    const ids = await project.accepted(waitsOnConflict("tea"), waitsOnConflict("cake"));
    project.commit({ "menu.sh": "echo home\necho mine\n" });
    const merging = project.merge(ids);
    await until(() => project.calls().length === 3);
    await cbc.stop(project.options);
    // The second may have been rebased by then, but its agent does not get to finish.
    expect(states(await merging).join()).toMatch(/^queued,(completed|queued)$/);
  });

  test("twice at once merges each change once", async () => {
    const project = mergingProject();
    const ids = await project.accepted(feature("hello"), feature("bye"));
    const both = await Promise.all([project.merge(ids), project.merge(ids.toReversed())]);
    expect([...states(both.flat()), project.git("rev-list", "--count", "main")]).toEqual([
      ...Array(4).fill("merged"),
      "3",
    ]);
  });

  test("is finished by the same command after a kill at any stage", async () => {
    const project = mergingProject();
    const ids = await project.accepted(feature("hello"), feature("bye"), menuItem("tea"));
    const own = [project.commit({ "one.txt": "1\n" })];
    project.write({ "one.txt": "uncommitted\n" });
    const script = project.beside(
      "kill.mjs",
      `const { merge } = await import(${JSON.stringify(join(PACKAGE_ROOT, "dist/index.js"))});
       const [type, ...ids] = process.argv.slice(2);
       await merge(ids, { onEvent: (event) => event.type === type && process.kill(process.pid, "SIGKILL") });`,
    );
    const killAt = (type, ...some) =>
      expect(spawnSync(process.execPath, [script, type, ...some], { env: project.env }).signal).toBe("SIGKILL");
    for (const type of ["merge_requested", "check_started", "merge_started", "change_merged"])
      killAt(type, ids[0], ids[1]);
    for (const type of ["run_queued", "approval_granted", "change_delivered"]) killAt(type, ...ids);

    expect(states(await project.merge(ids))).toEqual(["merged", "merged", "merged"]);
    const moves = (await cbc.events(0, project.options)).filter(({ type }) => type === "change_merged");
    expect(moves.map(({ task_id }) => task_id)).toEqual(ids);
    expect([project.read("one.txt"), project.git("rev-list", "--count", "main")]).toEqual(["uncommitted\n", "5"]);
    expect((await cbc.status(project.options)).abandoned).toEqual([]);
    await expectOnlyVerifiedTips(project, own);
  });
});

describe("a task that builds on another", () => {
  const TWICE = "echo 'sh hello.sh; sh hello.sh' > twice.sh; echo 'sh twice.sh' > tests/twice.sh";

  test("is rebased when that one is revised, and is delivered only after it", async () => {
    const { submit, drain, show, options, git, branches, merge } = mergingProject();
    const first = await submit("Greet", `[ -e hello.sh ] && echo '# Greets.' >> hello.sh || { ${feature("hello")}; }`);
    const second = await submit("Greet twice", TWICE, { after: first });
    await drain({ parallel: 2 });
    await cbc.revise(first, "Say what it does", options);
    await drain();
    expect(await show(second)).toMatchObject({
      cause: "rebase",
      state: "waiting_human",
      changed_files: ["tests/twice.sh", "twice.sh"],
    });

    expect((await cbc.approve(second, options)).state_reason).toContain(`waits for ${first} to be delivered`);
    expect([branches(), await drain()]).toEqual([[], []]);
    const earlier = await cbc.approve(first, options);
    const { delivery, merge: status } = await show(second);
    expect([git("rev-parse", `${delivery.branch}^`), status.after]).toEqual([earlier.delivery.commit, [first]]);
    expect(await merge([second])).toMatchObject([{ reason: `it builds on ${first}, which is not merged` }]);

    git("merge", "--squash", earlier.delivery.branch);
    git("commit", "--quiet", "--message=Greet");
    expect([...states(await merge([second])), git("rev-list", "--count", "main")]).toEqual(["merged", "3"]);
  });

  test("is neither started nor delivered while that one's record is altered, and holds up no other task", async () => {
    const { submit, drain, show, options, branches, env } = mergingProject();
    const first = await submit("Greet", feature("hello"));
    const accepted = await submit("Greet twice", TWICE, { after: first });
    await drain();
    await cbc.approve(first, options);
    const unstarted = await submit("Wave", feature("wave"), { after: first });
    const replaceInApproval = (from, to) => {
      const database = openDatabase(join(env.CBC_HOME, "ledger.db"));
      const where = "task_id = ? AND body ->> 'type' = 'approval_granted'";
      database.run(`UPDATE events SET body = replace(body, ?, ?) WHERE ${where}`, from, to, first);
      database.close();
    };
    replaceInApproval('"ada"', '"eve"');

    await cbc.approve(accepted, options);
    const other = await submit("Nod", feature("nod"));
    await drain();
    for (const id of [accepted, unstarted])
      expect(await show(id)).toMatchObject({
        state: "queued",
        state_reason: expect.stringContaining(`the record of the task ${first} was altered`),
      });
    expect([branches().length, (await show(other)).verification.status]).toEqual([1, "VERIFIED"]);

    replaceInApproval('"eve"', '"ada"');
    await drain();
    expect([(await show(accepted)).state, (await show(unstarted)).state]).toEqual(["completed", "waiting_human"]);
  });

  test("waits if that one is rejected, says why, and goes on when it is released", async () => {
    const { submit, drain, show, options } = mergingProject();
    const first = await submit("Greet", feature("hello"));
    const second = await submit("Greet twice", TWICE, { after: first });
    await cbc.reject(first, options);
    expect(await drain()).toEqual([]);
    expect(await show(second)).toMatchObject({
      state: "queued",
      state_reason: expect.stringContaining("which was rejected"),
    });
    await cbc.release(first, options);
    await drain();
    expect((await show(second)).verification.status).toBe("VERIFIED");
  });
});

test("status knows what a person merged by hand, and advises only what works", async () => {
  const project = mergingProject();
  const { git, show, cli, options } = project;
  const ids = await project.accepted(feature("one"), feature("two"), menuItem("tea"), menuItem("cake"));
  const trimmed = await project.submit("Trimmed", feature("three"));
  await project.drain();
  const [one, two, tea] = await Promise.all(ids.map(async (id) => (await show(id)).delivery.branch));
  git("merge", "--quiet", one);
  git("cherry-pick", two);
  git("merge", "--squash", tea);
  git("commit", "--quiet", "--message=Tea");
  await cbc.apply(trimmed, options);
  project.commit({ "tests/three.sh": null });

  const { tasks } = await cbc.status({ ...options, repository: project.root });
  expect(tasks.toReversed().map(({ merge }) => `${merge.state} ${merge.how ?? merge.conflicts}`)).toEqual([
    "merged merge",
    "merged rebase",
    "merged squash",
    "conflicting menu.sh",
    "merged apply",
  ]);
  expect((await cbc.status({ ...options, repository: project.outside })).tasks).toEqual([]);
  expect((await cli(["show", ids[2]])).stdout).not.toMatch(/cbc (merge|apply|revise)/);
  await expect(cbc.approve(trimmed, options)).rejects.toThrow(/has a part of its change/);
  await expect(cbc.revise(ids[2], "More", options)).rejects.toThrow(/merged into main by squash/);

  const { run_id } = await show(ids[3]);
  await cbc.revise(ids[3], "More", options);
  expect((await cli(["diff", run_id])).stderr).toContain("superseded");
  await expect(project.merge([run_id])).rejects.toThrow(/its change was replaced/);
  await cbc.gc(options);
  expect(project.branches()).toEqual([`cbc/${ids[3]}`]);
});

test("a request's id stands for one task in each folder", async () => {
  const { root, cli } = mergingProject();
  const args = ["submit", "--goal", "Tidy", "--agent-command", "true", "--request-id", "nightly", "--json"];
  const ids = [];
  for (const cwd of [root, root, mergingProject().root]) ids.push((await cli(args, { cwd })).json().run_id);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2]);
});

test("a goal that lacks only a witness waits for a person, unless it was called a fix", async () => {
  const { submit, drain } = mergingProject();
  for (const intent of [undefined, "fix"])
    await submit("Rename the sum", "echo 'echo $(($2 + $1))' > add.sh", { intent });
  expect(await drain()).toMatchObject([
    { state: "waiting_human", attempts: 1, state_reason: expect.stringContaining("Only a witness is missing") },
    { state: "failed", attempts: 2 },
  ]);
});
