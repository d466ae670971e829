import fc from "fast-check";
import { expect, test } from "vitest";
import { verdictFact } from "../../src/core/run/decisions.js";
import { fold } from "../../src/core/run/fold.js";
import { DEFAULT_WEIGHTS } from "../../src/core/run/gearbox.js";
import { next } from "../../src/core/run/next.js";
import { violationIn } from "../../src/core/verdict/gate.js";
import { anyChange, anyEvidence, contractWith } from "./arbitraries.js";

const anyOutcome = fc.oneof(
  { weight: 8, arbitrary: fc.constant("finished") },
  fc.constantFrom("declined", "timed_out", "no_capacity", "unauthenticated", "crashed"),
);
const TREES = ["a", "b", "c", "d"];
const anyWeight = fc.integer({ min: 0, max: 1e6 });
const anyRun = fc.record({
  attempts: fc.integer({ min: 1, max: 4 }),
  advisory: fc.nat(5).map((n) => n === 3),
  lanes: fc.integer({ min: 1, max: 3 }),
  first_verified: fc.boolean(),
  weights: fc.record(Object.fromEntries(Object.keys(DEFAULT_WEIGHTS).map((name) => [name, anyWeight]))),
  turns: fc.array(fc.record({ outcome: anyOutcome, tree: fc.constantFrom(...TREES) }), {
    minLength: 12,
    maxLength: 12,
  }),
  trees: fc.array(fc.record({ changes: fc.array(anyChange, { minLength: 1, maxLength: 2 }), evidence: anyEvidence }), {
    minLength: 4,
    maxLength: 4,
  }),
  reviews: fc.option(fc.array(fc.constantFrom("approve", "reject", "silent", "edits"), { minLength: 4, maxLength: 4 })),
  order: fc.nat(),
});

const usageOf = (cost_usd) => ({ input_tokens: 900, cached_input_tokens: 100, output_tokens: 200, cost_usd });

/** Plays the engine's part, with the effects' results given. Steps that may run together end in any order. */
function simulate(script, { budget, cost = null, today = null } = {}) {
  const { attempts, advisory, lanes, first_verified, weights, turns, trees, reviews, order } = script;
  const gearbox = lanes > 1 && !advisory ? { agents: Array(lanes).fill("builder"), first_verified, weights } : null;
  const contract = contractWith({ budget: { attempts, ...budget }, advisory, gearbox, reviewer: reviews && "second" });
  const events = [];
  const steps = [];
  const add = (facts) =>
    events.push(
      ...facts.map((fact, n) => ({ at: "2030-01-01T10:00:00Z", seq: events.length + n, ...fact, run_id: "r" })),
    );
  add([{ type: "run_started", contract }]);
  const effects = {
    baseline: () => [{ type: "baseline_recorded", checks: [], findings: [] }],
    plan: () => [{ type: "plan_recorded", plan: {} }],
    author({ attempt, lane }) {
      const { outcome, tree } = turns[(attempt - 1) * 3 + lane - 1];
      return [
        { type: "attempt_started", attempt, lane },
        { type: "agent_finished", attempt, lane, tree, report: { outcome, summary: "", usage: usageOf(cost) } },
      ];
    },
    commit: ({ attempt, lane, tree }) => [
      { type: "candidate_committed", attempt, lane, candidate: { commit: tree, tree, ...trees[TREES.indexOf(tree)] } },
    ],
    judge: ({ attempt, lane, candidate }, run) => [verdictFact(run, attempt, lane, candidate.evidence)],
    review({ attempt, candidate: { tree } }) {
      const kind = reviews[attempt - 1];
      const answer = kind === "silent" ? null : { decision: kind === "reject" ? kind : "approve" };
      return [{ type: "review_finished", attempt, tree, answer, edited: kind === "edits", report: null }];
    },
    deliver: ({ candidate }) => [{ type: "change_delivered", tree: candidate.tree }],
    record: ({ facts }) => facts,
  };
  for (
    let run = fold(events), wanted = next(run, today);
    wanted.length > 0;
    run = fold(events), wanted = next(run, today)
  ) {
    const step = wanted[((order * (events.length + 1)) % 7919) % wanted.length];
    steps.push(step);
    add(effects[step.kind](step, run));
  }
  return { events, steps, run: fold(events) };
}

const runs = fc.sample(anyRun, 1500).map((script) => ({ ...script, ...simulate(script) }));

test("every run comes to rest within its attempts, and every ending is reached", () => {
  expect(runs.filter(({ run, attempts }) => run.attempts.length > attempts)).toEqual([]);
  expect(new Set(runs.map(({ run }) => run.state))).toEqual(
    new Set(["completed", "failed", "waiting_human", "waiting_capacity", "quarantined"]),
  );
});

test("without a person, only a VERIFIED tree is delivered: at low risk, or at medium with a clean approval of that tree", () => {
  const delivered = runs
    .filter(({ run }) => run.delivery)
    .map(({ run, advisory }) => ({ advisory, ...run.attempts.at(-1), ...run.delivery }));
  expect(new Set(delivered.map(({ risk }) => risk.level))).toEqual(new Set(["low", "medium"]));
  for (const attempt of delivered) {
    const { tree } = attempt;
    expect(attempt).toMatchObject({ advisory: false, verification: { status: "VERIFIED" }, candidate: { tree } });
  }
  for (const { tree, review } of delivered.filter(({ risk }) => risk.level === "medium"))
    expect(review).toMatchObject({ tree, edited: false, answer: { decision: "approve" } });
});

test("a tree that was seen before is never retried, and none is reviewed twice", () => {
  const retried = runs.map(({ run }) =>
    run.attempts.filter(({ gateDecision }) => gateDecision.decision === "retry").map(({ tree }) => tree),
  );
  const reviewed = runs.map(({ steps }) =>
    steps.filter(({ kind }) => kind === "review").map(({ candidate }) => candidate.tree),
  );
  expect(retried.some((trees) => trees.length > 1)).toBe(true);
  expect([...retried, ...reviewed].filter((trees) => new Set(trees).size < trees.length)).toEqual([]);
});

test("no weights lift a failure over a pass", () => {
  const isPass = ({ verification, report }) => verification?.status === "VERIFIED" && report.outcome !== "declined";
  const mixed = runs
    .flatMap(({ run }) => run.attempts)
    .filter(({ lanes }) => lanes.some(isPass) && !lanes.every(isPass));
  expect(mixed.length).toBeGreaterThan(20);
  expect(mixed.filter((attempt) => !isPass(attempt) && violationIn(attempt.verification) !== "wrote-outside")).toEqual(
    [],
  );
});

test("an approval delivers only the tree that it names", () => {
  const { events, run } = runs.find(
    (found) => found.run.attempts.at(-1).gateDecision.decision === "review" && !found.advisory,
  );
  const after = (tree) => next(fold([...events, { ...events.at(-1), type: "approval_granted", tree }]))[0].kind;
  expect(after(run.attempts.at(-1).candidate.tree)).toBe("deliver");
  expect(after("another")).toBe("record");
});

const failing = runs.find(
  ({ run, lanes, advisory }) =>
    lanes === 1 && !advisory && run.attempts.length === 3 && !run.attempts.some(({ review }) => review),
);
const calls = ({ steps }) => steps.filter(({ kind }) => kind === "author");

test.each([
  ["cost", { cost_usd: 1 }, 0.6],
  ["tokens", { tokens: 1500 }, null],
])("a task stops at its limit of %s", (limit, budget, cost) => {
  const played = simulate(failing, { budget, cost });
  expect(played.run).toMatchObject({
    state: "failed",
    attempts: [{}, { gateDecision: { decision: "give_up", limit } }],
  });
  expect(calls(played).map(({ allowanceUsd }) => allowanceUsd)).toEqual(cost ? [1, 0.4] : [null, null]);
});

test("lanes share what is left of the day, and a day that is spent calls no agent until the next", () => {
  const on = (cost_usd) =>
    simulate(
      { ...failing, lanes: 2 },
      { budget: { daily_cost_usd: 5 }, today: { day: "2030-01-01", cost_usd, unpriced_tokens: 0 } },
    );
  expect(calls(on(4))[0].allowanceUsd).toBe(0.5);
  expect(calls(on(5))).toEqual([]);
  expect(on(5).run).toMatchObject({ state: "waiting_capacity", resumesAt: "2030-01-02T00:00:00.000Z" });
});
