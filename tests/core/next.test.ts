import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../../src/core/fold.js";
import { next } from "../../src/core/next.js";
import { verdictFact } from "../../src/core/ruling.js";
import { anyChange, anyEvidence, POLICY } from "./arbitraries.js";

const anyTurn = fc.record({
  outcome: fc.oneof(
    { weight: 8, arbitrary: fc.constant("finished") },
    fc.constantFrom("declined", "timed_out", "no_capacity", "unauthenticated", "crashed"),
  ),
  tree: fc.constantFrom("a", "b", "c", "d"),
  changes: fc.array(anyChange, { minLength: 1, maxLength: 2 }),
  evidence: anyEvidence,
});
const anyRun = fc.record({
  attempts: fc.integer({ min: 1, max: 4 }),
  advisory: fc.boolean(),
  turns: fc.array(anyTurn, { minLength: 4, maxLength: 4 }),
});

/** Plays the engine's part, with the effects' results given. */
function simulate({ attempts, advisory, turns }) {
  const contract = {
    base: "base",
    intent: "change",
    policy: POLICY,
    required_checks: [],
    budget: { attempts, cost_usd: null },
    advisory,
    delivery: "branch",
  };
  const events = [{ type: "run_started", contract }];
  const effects = {
    baseline: () => [{ type: "baseline_recorded", checks: [], findings: [] }],
    plan: () => [{ type: "plan_recorded", plan: {} }],
    author({ attempt }) {
      const { outcome, tree, changes } = turns[attempt - 1];
      return [
        { type: "attempt_started", attempt },
        { type: "agent_finished", attempt, report: { outcome, summary: "", usage: null } },
        { type: "candidate_committed", attempt, candidate: { commit: tree, tree, changes } },
      ];
    },
    judge: ({ attempt }, run) => [verdictFact(run, attempt, turns[attempt.number - 1].evidence)],
    deliver: ({ candidate }) => [{ type: "change_delivered", tree: candidate.tree }],
    record: ({ fact }) => [fact],
  };
  for (let step = next(fold(events)); step.kind !== "rest"; step = next(fold(events)))
    events.push(...effects[step.kind](step, fold(events)));
  return { events, run: fold(events) };
}

const runs = fc.sample(anyRun, 3000).map((script) => ({ ...script, ...simulate(script) }));

test("every run comes to rest within its attempts, and every ending is reached", () => {
  expect(runs.filter(({ run, attempts }) => run.attempts.length > attempts)).toEqual([]);
  expect(new Set(runs.map(({ run }) => run.state))).toEqual(
    new Set(["completed", "failed", "waiting_human", "waiting_capacity", "quarantined"]),
  );
});

test("without a person, only a VERIFIED tree of low risk is delivered, and never by an advisory run", () => {
  const delivered = runs.filter(({ run }) => run.delivery);
  expect(delivered.length).toBeGreaterThan(10);
  for (const { run, advisory } of delivered) {
    expect({ advisory, ...run.attempts.at(-1) }).toMatchObject({
      advisory: false,
      verification: { status: "VERIFIED" },
      risk: { level: "low" },
      candidate: { tree: run.delivery.tree },
    });
  }
});

test("a tree that was seen before is never retried", () => {
  const retried = runs.map(({ run }) =>
    run.attempts.filter(({ ruling }) => ruling.decision === "retry").map(({ candidate }) => candidate.tree),
  );
  expect(retried.some((trees) => trees.length > 1)).toBe(true);
  expect(retried.filter((trees) => new Set(trees).size < trees.length)).toEqual([]);
});

test("an approval delivers only the tree that it names", () => {
  const { events, run } = runs.find(
    (found) => found.run.attempts.at(-1).ruling.decision === "review" && !found.advisory,
  );
  const after = (tree) => next(fold([...events, { type: "approval_granted", tree }])).kind;
  expect(after(run.attempts.at(-1).candidate.tree)).toBe("deliver");
  expect(after("another")).toBe("record");
});
