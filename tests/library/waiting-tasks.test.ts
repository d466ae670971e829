import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { apply, approve, diff, gc, reject, rollback, solve, verify, verifyAttestation } from "../../src/index.js";
import { measure } from "../../src/workspaces/idle-folders.js";
import { makeProject, startCli } from "../support/project.js";
import { CHECK, FIX, shellProject } from "../support/shell-project.js";

const changedOn = (project, branch) => project.git("diff", "--name-only", `${branch}^`, branch);

describe("a task that began on uncommitted work", () => {
  test("delivers its own diff alone, on the user's commit, and attests that tree", async () => {
    const project = shellProject({}, { "notes.txt": "old\n" });
    project.write({ "notes.txt": "private\n", "draft.txt": "private\n" });
    const { run_id } = await solve("Add", project.crew(FIX));
    const { delivery, artifacts } = await approve(run_id, project.options);
    expect(project.git("rev-parse", `${delivery.branch}^`)).toBe(project.git("rev-parse", "HEAD"));
    expect(changedOn(project, delivery.branch)).toBe("add.sh");
    const place = { ...project.options, commit: delivery.branch };
    expect(await verifyAttestation(artifacts.attestation, place)).toMatchObject({ valid: true });
  });

  test.each([
    ["calls it", { "plus.sh": "echo $(($1 + $2))\n" }, "echo 'sh plus.sh $1 $2' > add.sh", /Without it: /],
    [
      "edits it",
      { "add.sh": "# Adds.\necho $(($1 * $2))\n" },
      "sed -i 's/[*]/+/' add.sh",
      /It edits that work in add.sh/,
    ],
  ])("waits where the change %s, and goes on once that is committed", async (_, work, agent, reason) => {
    const project = shellProject();
    project.write(work);
    const { run_id } = await solve("Add", project.crew(agent));
    const waiting = await approve(run_id, project.options);
    expect(waiting).toMatchObject({ state: "waiting_human", state_reason: expect.stringMatching(reason) });
    expect(project.branches()).toEqual([]);

    const head = project.commit();
    const { delivery } = await approve(run_id, project.options);
    expect(project.git("rev-parse", `${delivery.branch}^`)).toBe(head);
  });
});

describe("a waiting task", () => {
  const erase = (project) => {
    project.git("reset", "--hard", "HEAD^");
    project.git("reflog", "expire", "--expire=now", "--all");
    project.git("gc", "--prune=now");
  };

  test.each([
    ["a commit", {}],
    ["uncommitted work above a commit", { "draft.txt": "" }],
  ])("that began on %s which is then erased outlasts that, and does not bring it back", async (_, work) => {
    const project = shellProject();
    project.commit({ "mistake.txt": "private\n" });
    project.write(work);
    const { run_id } = await solve("Add", project.crew(FIX));
    erase(project);
    await gc({ ...project.options, all: true });
    const { delivery } = await approve(run_id, project.options);
    expect(project.git("diff", "--name-only", "HEAD", delivery.branch)).toBe("add.sh");
    expect(project.git("rev-parse", `${delivery.branch}^`)).toBe(project.git("rev-parse", "HEAD"));
    expect(project.git("fsck", "--no-dangling")).toBe("");
  });

  test("whose change needs an erased commit says so", async () => {
    const project = shellProject();
    project.commit({ "plus.sh": "echo $(($1 + $2))\n" });
    const { run_id } = await solve("Add", project.crew("echo 'sh plus.sh $1 $2' > add.sh"));
    erase(project);
    expect((await approve(run_id, project.options)).state_reason).toMatch(/on none of your branches.*Without it/);
    expect(project.branches()).toEqual([]);
  });

  test("follows its checkout to a new place, and no other repository", async () => {
    const project = shellProject();
    const { run_id } = await solve("Add", project.crew(FIX));
    const moved = join(project.outside, "elsewhere");
    renameSync(project.root, moved);
    const approveIn = async (cwd) =>
      (await startCli(["approve", run_id, "--json"], { cwd, env: project.env }).finished).json();
    expect((await approveIn(makeProject({ other: "" }).root)).error.hint).toContain("in its new place");
    const { delivery } = await approveIn(moved);
    expect(existsSync(join(moved, ".git/refs/heads", delivery.branch))).toBe(true);
    await apply(run_id, { env: project.env });
    expect(readFileSync(join(moved, "add.sh"), "utf8")).toContain("+");
  });

  test("can be approved again after an interrupt", async () => {
    const project = shellProject();
    const { run_id } = await solve("Add", project.crew(FIX));
    const interrupt = new AbortController();
    const interrupted = await approve(run_id, {
      ...project.options,
      signal: interrupt.signal,
      onEvent: () => interrupt.abort(),
    });
    expect(interrupted.state).toBe("waiting_human");
    expect((await approve(run_id, project.options)).state).toBe("completed");
  });
});

test.each([
  [
    "rebased, and edited since",
    (project, { delivery }) => {
      project.commit({ "later.txt": "" });
      project.git("cherry-pick", "--no-commit", delivery.commit);
      project.commit();
      project.commit({ "add.sh": "expr $1 + $2\n" });
    },
  ],
  [
    "applied, and committed with other work",
    async (project, { run_id }) => {
      await apply(run_id, project.options);
      project.commit({ "other.txt": "" });
    },
  ],
  [
    "picked with another resolution",
    (project, { delivery }) => {
      project.write({ "add.sh": "expr $1 + $2\n" });
      project.git("commit", "--all", `--reuse-message=${delivery.commit}`);
    },
  ],
])("rollback refuses a change that was %s", async (_, take) => {
  const project = shellProject();
  const result = await approve((await solve("Add", project.crew(FIX))).run_id, project.options);
  await take(project, result);
  await expect(rollback(result.run_id, project.options)).rejects.toThrow("its change is in main");
  expect(project.branches()).toHaveLength(1);
});

test("rollback refuses a change that is in the files, or in a squash that touches it up, until it is undone", async () => {
  const project = shellProject();
  const { run_id } = await approve(
    (await solve("Add", project.crew(`${FIX}; echo adds > notes.txt`))).run_id,
    project.options,
  );
  await apply(run_id, project.options);
  await expect(rollback(run_id, project.options)).rejects.toThrow("its change is in your files");
  project.commit({ "notes.txt": "It adds.\n", "add.sh": `${project.read("add.sh")}exit\n` });
  await expect(rollback(run_id, project.options)).rejects.toThrow("its change is in main");
  project.git("reset", "--hard", "HEAD^");
  await rollback(run_id, project.options);
  expect(project.branches()).toEqual([]);
});

test("a large file is kept once, and gc frees it while every agent's change can still be applied", async () => {
  const project = shellProject();
  const megabytes = () =>
    Math.round(
      ["repositories", "blobs", "runs"].reduce(
        (sum, name) => sum + measure(join(project.env.CBC_HOME, name)).bytes,
        0,
      ) / 4e6,
    ) * 4;
  project.write({ "export.csv": randomBytes(4e6).toString("hex") });
  let judged;
  for (const blank of ["", " ", "  "]) {
    project.write({ "add.sh": `echo $(($1 + $2))${blank}\n` });
    judged = await verify({ ...project.options, checks: [CHECK] });
  }
  expect((await diff(judged.run_id, project.options)).length).toBeGreaterThan(8e6);
  project.git("checkout", "add.sh");
  const { run_id } = await solve("Add", project.crew(FIX));
  await gc({ ...project.options, all: true });
  expect(megabytes()).toBe(4);

  await reject(run_id, project.options);
  await gc({ ...project.options, all: true });
  expect(megabytes()).toBe(0);
  await apply(run_id, { ...project.options, force: true });
  expect(project.read("add.sh")).toContain("+");
});
