import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { startCli } from "../support/project.js";
import { FIX, MISS, REJECT, shellProject, until } from "../support/shell-project.js";

/** The first change fixes add.sh and adds a note. After that the agent runs whatever `next` was last given. */
async function waitingChange(reviewer?: string, more = {}) {
  const project = shellProject();
  const next = (script) => project.beside("next.sh", script);
  const agent = `sh ${next(`${FIX}; echo first > notes.txt`)}`;
  const first = await cbc.solve("Fix addition", { ...project.crew(agent, reviewer), ...more });
  const revised = async (id, text, script, terms = {}) => {
    next(script);
    await cbc.revise(id, text, { ...project.options, by: "ada", ...terms });
    return (await project.drain()).at(-1);
  };
  const fileOn = ({ delivery }, path) => project.git("show", `${delivery.branch}:${path}`);
  return { ...project, first, next, revised, fileOn };
}

describe("asking for changes", () => {
  test("twice from the command line keeps the rest, and a kill in between loses nothing", async () => {
    const { first, next, cli, options, promptOf, fileOn, ...project } = await waitingChange();
    const id = first.task_id;
    const begun = join(project.outside, "begun");
    next(`[ -e ${begun} ] || { touch ${begun}; sleep 600; }; echo second >> notes.txt`);
    await cli(["revise", id, "Add a second note"]);
    const worker = startCli(["run", "--once"], { cwd: project.root, env: project.env });
    await until(() => existsSync(begun));
    worker.child.kill("SIGKILL");
    await worker.finished;
    await project.drain();

    next("echo '# Adds.' >> add.sh");
    await cli(["revise", id, "Say what it does"]);
    const [last] = await project.drain();
    expect(last).toMatchObject({ cause: "revision", state: "waiting_human", revision: { text: "Say what it does" } });
    expect(promptOf("builder 1.1")).toMatch(/Fix addition[^]*Add a second note[^]*Say what it does[^]*was VERIFIED/);
    const added = (patch) => patch.toString().match(/^\+[^+].*/gm);
    expect(added((await cli(["diff", id, "--since-review"])).stdout)).toEqual(["+# Adds."]);
    expect(added(await cbc.diff(id, options))).toEqual(["+echo $(($1 + $2))", "+# Adds.", "+first", "+second"]);
    expect(fileOn(await cbc.approve(id, options), "notes.txt")).toBe("first\nsecond");
    expect(await cbc.show(first.run_id, options)).toMatchObject({
      controls: [],
      actions: [{ action: "asked for changes", reason: "Add a second note" }],
    });
  });

  test("gives the agent each comment at its line, and a person sees the answer, whatever a reviewer would say", async () => {
    const { first, revised, promptOf, options, ...project } = await waitingChange("true");
    const comments = [{ path: "add.sh", line: 1, side: "old", text: "Why did it subtract?" }];
    const stray = [{ ...comments[0], path: "other.sh" }];
    await expect(cbc.revise(first.run_id, "", { ...options, comments: stray })).rejects.toThrow(/does not change/);
    await expect(cbc.revise(first.run_id, " ", options)).rejects.toThrow(/nothing was asked for/);

    const same = await revised(first.run_id, "", "true", { comments });
    expect(promptOf("builder 1.1")).toContain("add.sh:1 (before the change): Why did it subtract?");
    expect(same.decision_reason).toBe("the agent made none of the changes that ada asked for");
    const other = await revised(same.run_id, "More notes", "echo more >> notes.txt");
    expect(other).toMatchObject({ state: "waiting_human", decision: "escalate" });
    expect(project.calls()).toEqual(["builder 1.1", "reviewer 1.1", "builder 1.1", "builder 1.1"]);
  });
});

describe("going back to the earlier change", () => {
  test("after a revision that came out worse delivers that very tree, with no agent", async () => {
    const { first, revised, options, calls } = await waitingChange();
    const worse = await revised(first.run_id, "Multiply", MISS);
    expect(worse.state).toBe("failed");
    expect(await cbc.show(first.run_id, options)).toMatchObject({
      controls: ["approve"],
      discards: { approve: [`the revision in run ${worse.run_id}`] },
    });
    const before = calls();
    const back = await cbc.approve(first.run_id, { ...options, by: "ada", reason: "It will do." });
    expect(back).toMatchObject({ cause: "restore", state: "completed", tree: first.tree, approved_by: "ada" });
    expect([calls(), back.revision]).toEqual([before, null]);
    await expect(cbc.approve(first.run_id, options)).rejects.toThrow(/is over/);
  });

  test("during a revision ends its agent", async () => {
    const { first, next, options, fileOn, ...project } = await waitingChange();
    const begun = join(project.outside, "begun");
    next(`touch ${begun}; sleep 600`);
    await cbc.revise(first.run_id, "Take your time", options);
    const working = project.drain();
    await until(() => existsSync(begun));
    expect(fileOn(await cbc.approve(first.run_id, options), "notes.txt")).toBe("first");
    await working;
  });

  test("delivers nothing, and calls no agent, where that change no longer passes", async () => {
    const spoilt = `${shellProject().outside}/spoilt`;
    const verify = ["sh tests/check.sh", `test ! -e ${spoilt}`];
    const { first, options, calls, branches, ...project } = await waitingChange(undefined, { verify });
    await cbc.revise(first.run_id, "Again", options);
    project.git("init", "--quiet", spoilt);
    expect(await cbc.approve(first.run_id, options)).toMatchObject({ state: "failed", approved_by: null });
    expect([calls(), branches()]).toEqual([["builder 1.1"], []]);
  });
});

test("the reason for a rejection reaches the agent after a release, and not after a new goal", async () => {
  const { first, options, drain, promptOf } = await waitingChange();
  await cbc.reject(first.run_id, { ...options, reason: "Leave the notes alone." });
  await cbc.release(first.task_id, options);
  await drain();
  expect(promptOf("builder 1.1")).toContain("Leave the notes alone.");
  await cbc.goal(first.task_id, "Make it add", options);
  await drain();
  expect(promptOf("builder 1.1")).not.toContain("Leave the notes alone.");
});

test("a control that was opened on an earlier state is refused, and changes nothing", async () => {
  const { first, options, branches } = await waitingChange();
  const { run_id, state_id: ifState } = first;
  const approved = await cbc.approve(run_id, { ...options, ifState });
  expect(approved.discards.rollback).toContain(`the branch ${approved.delivery.branch}`);
  for (const control of [cbc.rollback, cbc.reject, cbc.release, cbc.stopTask, cbc.resumeTask, cbc.approve])
    await expect(control(run_id, { ...options, ifState })).rejects.toThrow(/has moved on since you looked/);
  expect(branches()).toHaveLength(1);
  await cbc.rollback(run_id, { ...options, ifState: approved.state_id });
  expect(branches()).toEqual([]);
});

test("a reviewer's objection stays at its line when the agent gives the same tree again", async () => {
  const { first } = await waitingChange(REJECT);
  expect(first.attempts).toBe(2);
  expect(first.evidence.files[0]).toMatchObject({
    path: "add.sh",
    notes: [{ kind: "concern", line: 1, text: "Add a comment." }],
  });
});
