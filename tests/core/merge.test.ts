import { describe, expect, test } from "vitest";
import { batchContract, batchOf, inMergeOrder, passesTogether } from "../../src/core/merge/batch.js";
import { copyAmong } from "../../src/core/merge/status.js";
import { dependencyAfresh, dependentStepOf } from "../../src/core/queue/dependency.js";
import { carriedApprovalOf, carriesChangeOf, reasonToHold } from "../../src/core/run/continuation.js";
import { firstLine } from "../../src/core/text.js";
import { finding } from "../../src/core/verdict/finding.js";
import { branchOf } from "../../src/delivery/branch.js";
import { distinctLabels } from "../../src/views/labels.js";
import { contractWith } from "./arbitraries.js";

const changeTo = (path, lines = 1) => ({ commit: "commit", tree: "tree", changes: [{ path, old_path: path, lines }] });
const attemptWith = ({
  status = "VERIFIED",
  findings = [],
  candidate = changeTo("a.js"),
  level = "medium",
  decision = "escalate",
} = {}) => ({
  number: 1,
  candidate,
  verification: { status, findings },
  risk: { level },
  gateDecision: { decision },
});
const runWith = ({ terms, attempt, ...more } = {}) => ({
  taskId: "task",
  runId: "run",
  order: "order",
  state: "waiting_human",
  contract: contractWith(terms),
  attempts: [attemptWith(attempt)],
  actions: [],
  forgeState: {},
  last: { seq: 1 },
  ...more,
});

describe("a batch", () => {
  const stacked = (more, candidate) => {
    const run = runWith(more);
    return { run, candidate: candidate ?? run.attempts[0].candidate };
  };

  test.each([
    ["an ordinary fix", stacked({ terms: { intent: "fix" } }), 3],
    ["a refactor", stacked({ terms: { intent: "refactor" } }), 1],
    ["a change with held-out tests", stacked({ terms: { holdout: [{ path: "t.js", blob: "blob" }] } }), 1],
    ["one that was approved UNPROVEN", stacked({ attempt: { status: "UNPROVEN" } }), 1],
    ["one that changes the checks", stacked({ attempt: { candidate: changeTo("cbc.yaml") } }), 1],
    ["one whose diff is no longer the same", stacked({}, changeTo("a.js", 2)), 1],
    ["one with other required checks", stacked({ terms: { required_checks: ["mutation"] } }), 1],
  ])("with %s in second place", (_, second, size) => {
    expect(batchOf([stacked(), second, stacked()], Infinity)).toHaveLength(size);
    expect(batchOf([second, stacked()], 1)).toEqual([second]);
  });

  test("has each task after the one that it builds on", () => {
    const runs = [["c", "b"], ["x"], ["b", "a"], ["a"]].map(([taskId, task_id]) =>
      runWith({ taskId, terms: { after: task_id && { task_id } } }),
    );
    expect(inMergeOrder(runs).map(({ taskId }) => taskId)).toEqual(["a", "b", "c", "x"]);
  });

  test("is judged by every member's oracles, each once", () => {
    const check = (command, origin) => ({ name: "unit", command, origin, cwd: "" });
    const withOwn = (...checks) => ({ ...runWith(), contract: { ...contractWith(), checks } });
    const runs = [withOwn(check("all", "detected")), withOwn(check("all", "oracle"), check("one", "oracle"))];
    const { checks } = batchContract(runs[0].contract, runs, [withOwn(check("two", "oracle"))], "main");
    expect(checks.map(({ command, origin }) => `${command} ${origin}`)).toEqual([
      "all oracle",
      "one oracle",
      "two declared",
    ]);
    expect(new Set(checks.map(({ name }) => name)).size).toBe(3);
  });

  const doubt = (path) => finding("statement-not-run", "Not run.", { path });
  test.each([
    ["VERIFIED", [doubt("a.js")], true],
    ["VERIFIED", [doubt("b.js")], false],
    ["UNPROVEN", [], false],
  ])("that is %s with %j passes: %s", (status, findings, passes) => {
    expect(passesTogether({ status, findings }, [runWith(), runWith({ attempt: { findings: [doubt("a.js")] } })])).toBe(
      passes,
    );
  });
});

test.each([
  ["the same diff and verdict", {}, true],
  ["another diff", { candidate: changeTo("a.js", 2) }, false],
  ["a new doubt", { findings: [finding("test-removed", "Gone.")] }, false],
  ["a higher risk", { level: "high" }, false],
])("an approval and a rebase that gives %s", (_, attempt, carries) => {
  const run = runWith({
    cause: "rebase",
    before: runWith(),
    carried: { conflicts: [], approval: { by: "ada" } },
    attempt,
  });
  expect(carriedApprovalOf(run, run.attempts[0]) !== null).toBe(carries);
});

describe("the later runs of an approved change", () => {
  const REBASED = { cause: "rebase", carried: { conflicts: [] } };
  const REDONE = { cause: "rebase", carried: { conflicts: [{ path: "a.js" }] } };
  const RETRIED = { ...REBASED, attempt: undefined, attempts: [{ ...attemptWith(), number: 2 }] };
  const after = (...runs) =>
    runs.reduce(
      (before, more, at) => runWith({ before, runId: `run${at + 2}`, ...more }),
      runWith({ approval: { by: "ada" } }),
    );

  test.each([
    ["a clean rebase", [REBASED], "rebased"],
    ["a conflict", [REDONE], "changed by the agent"],
    ["a failure on the target", [RETRIED], "changed by the agent"],
    ["a conflict and then a clean rebase", [REDONE, REBASED], "changed by the agent"],
    ["a remediation of a rebase", [REBASED, { cause: "remediation" }], "changed by the agent"],
  ])("wait for a person after %s", (_, runs, what) => {
    const run = after(...runs);
    expect(reasonToHold(run, run.attempts[0])).toBe(`verified, and ${what} since ada approved it`);
  });

  test.each([
    [[], true],
    [[REDONE, { cause: "remediation" }], true],
    [[{ cause: "revision" }, REBASED], false],
    [[{ cause: "goal" }], false],
    [[{ cause: "revision" }, { cause: "restore", carried: { from_run_id: "run" } }], true],
  ])("%j are merged by the first one's id: %s", (runs, carries) => {
    expect(carriesChangeOf(after(...runs), "run")).toBe(carries);
  });

  test.each([
    ["round-down-run", "cbc/round-down-run2"],
    ["cart.total", "cbc/cart-total-run2"],
  ])("of the task %s are delivered to %s", (taskId, branch) => {
    expect(branchOf(after({ ...REBASED, taskId }))).toBe(branch);
  });
});

describe("a task that builds on another", () => {
  const on = (tree, more) => ({ after: { task_id: "task", tree, ...more } });
  const UNSTARTED = { state: "queued", terms: on(), attempts: [] };
  const ACCEPTED = { state: "queued", terms: on("tree"), attempt: { decision: "deliver" } };
  const DELIVERED = { state: "completed", delivery: { commit: "delivered", tree: "tree" } };
  const MERGED = {
    ...DELIVERED,
    forgeState: { end: { type: "pull_request_merged", commit: "squash" }, observation: {} },
  };

  test.each([
    [UNSTARTED, { state: "running", attempt: { decision: "review" } }, "wait"],
    [UNSTARTED, { attempt: { status: "UNPROVEN" } }, "wait"],
    [UNSTARTED, { state: "quarantined" }, "wait"],
    [UNSTARTED, {}, "start commit"],
    [{ terms: on("tree") }, DELIVERED, undefined],
    [{ terms: on("old") }, {}, "rebase commit"],
    [{ terms: on("old"), isSuspended: true }, {}, undefined],
    [{ terms: on("tree", { fallback: "tip" }) }, { state: "cancelled" }, "rebase tip"],
    [ACCEPTED, {}, "wait"],
    [ACCEPTED, { ...DELIVERED, state: "cancelled" }, "wait"],
    [ACCEPTED, { state: "completed", attempt: { decision: "deliver" } }, "wait"],
    [ACCEPTED, DELIVERED, "deliver delivered"],
    [ACCEPTED, MERGED, "rebase squash"],
  ])("%j, after %j: %s", (own, earlier, expected) => {
    const step = dependentStepOf(runWith(own), runWith(earlier));
    expect(step ? [step.kind, step.onto].join(" ").trim() : undefined).toBe(expected);
  });

  test("starts afresh on that one, unless it was put there only to avoid a conflict", () => {
    const dependencies = [on("tree"), on("tree", { fallback: "tip" })].map(({ after }) => dependencyAfresh(after));
    expect(dependencies).toEqual([{ task_id: "task" }, undefined]);
  });
});

test.each([
  ["Fix\n\nCbc-Run: run", 1, false, { how: "rebase" }],
  ["Squashed\n\n    Cbc-Run: run", 0.6, false, { how: "squash", is_partial: true }],
  ["Mine", 1, false, { how: "squash" }],
  ["Mine", 0.4, true, { how: "apply", is_partial: true }],
  ["Mine", 0.8, false, { is_partial: true }],
  ["Mine", 0.1, true, null],
  ["Much alike\n\nCbc-Run: other", 0.9, true, null],
])("a commit %j with a share of %s, applied: %s", (message, share, wasApplied, copy) => {
  expect(copyAmong([{ commit: "c", message, share }], { runId: "run", wasApplied })).toEqual(
    copy && { commit: "c", ...copy },
  );
});

test("goals that begin alike are told apart", () => {
  const start = "Add a public route to the blog blueprint that serves the";
  const goals = [`${start} about page`, `${start} terms page`, "Round down", "Round down"];
  expect(distinctLabels(goals.map((goal) => ({ title: firstLine(goal, 50), goal })))).toEqual([
    "Add a public ro… about page",
    "Add a public ro… terms page",
    "Round down",
    "Round down",
  ]);
});
