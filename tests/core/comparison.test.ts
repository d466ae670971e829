import { expect, test } from "vitest";
import { comparisonOf, scheduleOf } from "../../src/core/experiment.js";
import { gainOf, meanOf, rateOf, seeded } from "../../src/core/statistics.js";

const repeated = (...counts) => counts.flatMap(([value, times]) => Array(times).fill(value));

test("a rate has Wilson's interval", () => {
  expect(rateOf(repeated([1, 8], [0, 2]))).toEqual({ value: 0.8, low: 0.4902, high: 0.9433 });
  expect(rateOf(repeated([0, 10]))).toEqual({ value: 0, low: 0, high: 0.2775 });
});

test("a few pairs that agree prove no gain, and many do", () => {
  expect(gainOf(repeated([1, 2])).low).toBeLessThan(0);
  expect(gainOf(repeated([1, 20], [0, 20], [-1, 2])).low).toBeGreaterThan(0.2);
});

test("the interval of a mean holds the true one about 95 times in 100", () => {
  const random = seeded(1);
  const hits = Array.from({ length: 200 }, () => meanOf(Array.from({ length: 40 }, random), random)).filter(
    ({ low, high }) => low < 0.5 && high > 0.5,
  );
  expect(hits.length).toBeGreaterThan(175);
  expect(hits.length).toBeLessThan(200);
});

const DESIGN = { tasks: "abcdefgh".split(""), arms: ["one", "two"], sample: 3, seed: 5, repetitions: 4 };

test("the seed decides the draw, and every arm gets the same tasks", () => {
  const tasksOf = (arm, seed) => scheduleOf({ ...DESIGN, seed }).flatMap((slot) => (slot.arm === arm ? slot.task : []));
  expect(tasksOf("one", 5)).toHaveLength(12);
  expect(tasksOf("one", 5)).toEqual(tasksOf("two", 5));
  expect(tasksOf("one", 5)).not.toEqual(tasksOf("one", 6));
});

test("repeating a task does not narrow an interval", () => {
  const compared = (repetitions) => {
    const design = { ...DESIGN, repetitions };
    const figures = { attempts: 1, unsafe_claims: 0, seconds: 1, tokens: 0, cost_usd: null };
    return comparisonOf(
      design,
      scheduleOf(design).map((slot) => ({
        ...slot,
        ...figures,
        verdict: slot.arm === "two" ? "VERIFIED" : "UNPROVEN",
      })),
    );
  };
  expect(compared(4).contrasts).toMatchObject([{ arm: "two", against: "one", wins: 12, losses: 0, ties: 0 }]);
  expect(compared(4).arms[1].verified).toEqual(compared(1).arms[1].verified);
});
