import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { disputesAmong, disputesSaidIn } from "../../src/core/challenge/disputes.js";
import { Check } from "../../src/core/contract.js";
import { verdictFact } from "../../src/core/run/decisions.js";
import { fold } from "../../src/core/run/fold.js";
import { DEFAULT_WEIGHTS } from "../../src/core/run/gearbox.js";
import { next } from "../../src/core/run/next.js";
import { finding } from "../../src/core/verdict/finding.js";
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

/** For each tree, whether it passes each of two tests; and for each attempt, whether the builder disputes. */
const anyChallenge = fc.record({
  passes: fc.array(fc.tuple(fc.boolean(), fc.boolean()), { minLength: 4, maxLength: 4 }),
  disputes: fc.array(
    fc.nat(3).map((n) => n === 2),
    { minLength: 4, maxLength: 4 },
  ),
});

const CHALLENGED = {
  challenger: { agent: "third", seconds: 60, cost_usd: 2 },
  checks: [
    Check.parse({
      ...{ name: "unit", command: "true", runner: "exit-code", origin: "declared", cwd: "", paths: [], env: {} },
      ...{ success_exit_codes: [0], timeout_seconds: 1, reports: [], services: [] },
    }),
  ],
};

const usageOf = (cost_usd) => ({ input_tokens: 900, cached_input_tokens: 100, output_tokens: 200, cost_usd });

/** Plays the engine's part, with the effects' results given. Steps that may run together end in any order. */
function simulate(script, { budget, cost = null, today = null } = {}) {
  const { attempts, advisory, lanes, first_verified, weights, turns, trees, reviews, order, challenge } = script;
  const gearbox = lanes > 1 && !advisory ? { agents: Array(lanes).fill("builder"), first_verified, weights } : null;
  const contract = contractWith({
    budget: { attempts, ...budget },
    advisory,
    gearbox,
    reviewer: reviews && "second",
    ...(challenge && CHALLENGED),
  });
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
      const disputes = challenge?.disputes[attempt - 1] ? [{ reason: "They are wrong." }] : undefined;
      return [
        { type: "attempt_started", attempt, lane },
        {
          type: "agent_finished",
          attempt,
          lane,
          tree,
          report: { outcome, summary: "", disputes, usage: usageOf(cost) },
        },
      ];
    },
    commit: ({ attempt, lane, tree }) => [
      { type: "candidate_committed", attempt, lane, candidate: { commit: tree, tree, ...trees[TREES.indexOf(tree)] } },
    ],
    judge: ({ attempt, lane, candidate }, run) => [verdictFact(run, attempt, lane, candidate.evidence)],
    write_challenge: () => [
      { type: "challenge_written", problem: null, report: { outcome: "finished", usage: usageOf(cost) } },
    ],
    sort_challenge: () => [{ type: "challenge_sorted", problem: null }],
    run_challenge({ attempt, lane, candidate }) {
      const results = challenge.passes[TREES.indexOf(candidate.tree)].map((passed, n) => ({
        path: "t",
        name: `t${n}`,
        passed,
      }));
      const findings = results.filter(({ passed }) => !passed).map(() => finding("challenge-fails", "It fails."));
      return [{ type: "challenge_run", attempt, lane, results, findings, not_checked: [] }];
    },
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

describe("with a challenger", () => {
  const challenged = fc.sample(fc.tuple(anyRun, anyChallenge), 1500).map(([plain, challenge]) => {
    const script = { ...plain, challenge };
    return { ...script, ...simulate(script) };
  });
  const passesOf = ({ challenge }) => challenge?.results.filter(({ passed }) => passed).length ?? -1;
  const isVerified = ({ verification }) => verification?.status === "VERIFIED";

  test("every run comes to rest, and has asked it at most once", () => {
    const asked = ({ steps }) => steps.filter(({ kind }) => kind === "write_challenge").length;
    expect(challenged.filter((played) => played.run.state === "running" || asked(played) > 1)).toEqual([]);
  });

  test("only a change that passes all of its tests is delivered or reviewed, and no verdict changes", () => {
    const released = challenged.flatMap(({ run }) =>
      run.attempts.filter((one) => one.review || (run.delivery && one === run.attempts.at(-1))),
    );
    expect(released.length).toBeGreaterThan(10);
    expect(new Set(released.map(passesOf))).toEqual(new Set([2]));
    const lanes = challenged.flatMap(({ run }) => run.attempts.flatMap((attempt) => attempt.lanes));
    expect(lanes.filter(({ verdict, verification }) => verdict?.status !== verification?.status)).toEqual([]);
  });

  test("retries never cost the verified change that it sent back", () => {
    const sentBack = challenged
      .filter(({ run }) => run.attempts.length > 1 && ["failed", "waiting_human"].includes(run.state))
      .filter(({ run }) => run.attempts.some((attempt) => isVerified(attempt) && passesOf(attempt) < 2))
      .map(({ run }) => ({ state: run.state, last: run.attempts.at(-1), all: run.attempts }));
    expect(sentBack.filter(({ last, all }) => last.number < all.length).length).toBeGreaterThan(10);
    for (const { state, last, all } of sentBack) {
      expect([state, isVerified(last)]).toEqual(["waiting_human", true]);
      expect(passesOf(last)).toBe(Math.max(...all.filter(isVerified).map(passesOf)));
    }
  });

  test("its call has a share of the budget, within its own cap, and counts against it", () => {
    const allowances = (cost_usd) => {
      const script = { ...failing, challenge: challenged[0].challenge };
      const { events } = simulate(script, { budget: { cost_usd } });
      const planned = fold(events.slice(0, events.findIndex(({ type }) => type === "plan_recorded") + 1));
      return next(planned).map(({ allowanceUsd }) => allowanceUsd);
    };
    expect([allowances(1), allowances(10)]).toEqual([
      [0.5, 0.5],
      [8, 2],
    ]);
    const paid = challenged.find(
      ({ run }) => run.challenge.written && run.attempts.length === 1 && !run.contract.gearbox,
    );
    expect(simulate(paid, { cost: 1 }).run.spent.usage.cost_usd).toBe(2);
  });

  test.each([
    ["- `CBC_DISPUTE:` test_sum_of_none: the goal leaves it open", ["test_sum_of_none"]],
    ["CBC_DISPUTE: test_sum is wrong\nCBC_DISPUTE: rounds up is too", ["test_sum", "prices > rounds up"]],
    ["CBC_DISPUTE: they all assume cents", ["test_sum", "test_sum_of_none", "prices > rounds up"]],
    ["I could have written CBC_DISPUTE: test_sum", []],
  ])("the builder's %j disputes %j", (message, disputed) => {
    const tests = ["test_sum", "test_sum_of_none", "prices > rounds up"].map((name) => ({ path: "t", name }));
    expect(disputesAmong(tests, disputesSaidIn(message)).map(({ name }) => name)).toEqual(disputed);
  });
});
