import { describe, expect, test } from "vitest";
import { DiffTester } from "../../../src/checks/behaviour/rules/comparison.js";
import { generate, vary } from "../../../src/checks/behaviour/rules/generate.js";
import { inputPoolFor } from "../../../src/checks/behaviour/rules/input-pool.js";
import { RandomChoices } from "../../../src/checks/behaviour/rules/random.js";
import { search } from "../../../src/checks/behaviour/rules/search.js";
import { simpler } from "../../../src/checks/behaviour/rules/simpler.js";
import { either, exactly, INT, listOf, refined, STRING, UNKNOWN_SHAPE } from "../../../src/core/behaviour/shape.js";
import { fieldsOf, fromJson, itemsOf, partsOf, string } from "../../../src/core/behaviour/value.js";

const NONE = { numbers: [], strings: [] };
const pool = (numbers = [], seed = "seed") =>
  inputPoolFor(
    seed,
    { constants: { numbers, strings: [] }, changed: NONE, hasLongIntegers: true, mindsNegativeZero: false },
    [],
  );
const recordOf = (shapes) => ({
  kind: "record",
  fields: Object.entries(shapes).map(([name, shape]) => ({ name, shape, optional: false })),
});
const seen = (...samples) => samples.map((sample) => fromJson(sample, "null"));

describe("inputs", () => {
  test("stay inside their shape, however they are varied and shrunk", () => {
    const shape = recordOf({
      month: { kind: "int", range: [1, 12] },
      mode: either(["r", "w"].map(string).map(exactly)),
      tags: listOf(STRING),
    });
    const colours = pool([500]);
    let value = generate(shape, colours);
    const all = Array.from({ length: 200 }, () => (value = vary(value, shape, colours)))
      .flatMap((one) => [one, ...simpler(one, shape)])
      .map(fieldsOf);
    expect(new Set(all.map((fields) => Number(fields.get("month").text)))).toEqual(
      new Set([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]),
    );
    expect(new Set(all.map((fields) => fields.get("mode").text))).toEqual(new Set(["r", "w"]));
    expect(new Set(all.flatMap((fields) => itemsOf(fields.get("tags")).map(({ kind }) => kind)))).toEqual(
      new Set(["string"]),
    );
  });

  test("are the same for one seed, and others for another", () => {
    const draw = (seed) => generate(recordOf({ a: STRING, b: STRING, c: INT }), pool([], seed));
    expect(draw("one")).toEqual(draw("one"));
    expect(draw("one")).not.toEqual(draw("two"));
  });

  test("take in NaN only where a type declares a float", () => {
    const texts = (shape) => {
      const colours = pool();
      return Array.from({ length: 500 }, () => generate(shape, colours))
        .flatMap(partsOf)
        .map(({ text }) => text);
    };
    expect(texts({ kind: "float", finite: false })).toContain("NaN");
    expect(texts(refined(UNKNOWN_SHAPE, seen(1.5), new Set()))).not.toContain("NaN");
  });

  test("treat keys that the code names as fields, and others as data", () => {
    const samples = seen({ size: 1, note: "a" }, { size: 2 });
    expect(refined(UNKNOWN_SHAPE, samples, new Set(["size"])).fields).toMatchObject([
      { name: "size", shape: INT, optional: false },
      { name: "note", shape: STRING, optional: true },
    ]);
    expect(refined(UNKNOWN_SHAPE, samples, new Set())).toMatchObject({ kind: "mapping", key: STRING });
  });
});

describe("a comparison", () => {
  const start = {
    name: "f",
    reference: { module: "m", name: "f" },
    access: "call",
    parameters: [],
    returns: null,
    isChanged: true,
    domain: recordOf({ a: INT, b: INT }),
  };
  const numbersOf = ({ args }) => [...fieldsOf(args).values()].map(({ text }) => Number(text));
  /** `load` gives the function, with its module's state. A result that is text names the way that it ends. */
  const runner = (load) => async (scenarios, manner) => {
    const shared = load();
    return scenarios.map((scenario) => {
      const call = manner === "together" ? shared : load();
      const steps = scenario
        .map((step) => call(...numbersOf(step)))
        .map((result) => (result.ending ? result : { ending: "returned", text: String(result) }));
      return { steps, lines: {}, trail: [] };
    });
  };
  async function compare(old, now, numbers = [], oldElsewhere = old) {
    const comparison = new DiffTester(
      { old: runner(old), now: runner(now), oldElsewhere: runner(oldElsewhere) },
      () => false,
    );
    const found = await search({ start, members: [], seeds: [] }, pool(numbers), comparison, {
      inputs: 1200,
      spent: () => 0,
    });
    return { ...found, comparison, calls: found.counterexample?.scenario.map(numbersOf) };
  }
  const HUNG = { ending: "hung", text: "" };

  test("varies all parameters together, and shrinks what it finds", async () => {
    expect(
      (
        await compare(
          () => (a, b) => a > 900 && a >= b,
          () => (a, b) => a > 900 && a > b,
          [900],
        )
      ).calls[0],
    ).toSatisfy(([a, b]) => a === b && a > 900);
    expect(
      (
        await compare(
          () => (a) => Math.min(a, 4096),
          () => (a) => a,
          [4096],
        )
      ).calls,
    ).toEqual([[4097, 0]]);
  });

  test("what differs between any two processes is no difference", async () => {
    const inProcess = (id) => () => (a) => a + id;
    const { counterexample, comparison } = await compare(inProcess(1), inProcess(2), [], inProcess(3));
    expect([counterexample, comparison.steadiness]).toEqual([null, "unsteady"]);
  });

  test("finds the earlier call that a difference depends on", async () => {
    const staleCache = () => {
      const known = new Map();
      return (a, b) => known.get(a) ?? known.set(a, a + b).get(a);
    };
    const { calls } = await compare(() => (a, b) => a + b, staleCache);
    expect(calls).toHaveLength(2);
    expect(calls[0][0]).toBe(calls[1][0]);
  });

  test("holds nothing against the new code where the old was misused, or only where numbers are vast", async () => {
    const misused = await compare(
      () => () => ({ ending: "raised", text: "TypeError", misuse: true }),
      () => () => 1,
    );
    expect(misused).toMatchObject({ counterexample: null, counted: 0 });
    const slower = await compare(
      () => () => 1,
      () => (a) => (a > 5e6 ? HUNG : 1),
    );
    expect(slower).toMatchObject({ counterexample: null, comparison: { wasSlower: true } });
  });

  test("does not take chance for a difference", async () => {
    const dice = new RandomChoices("coin");
    const coin = () => () => dice.chance(0.5);
    const { counterexample, comparison } = await compare(coin, coin);
    expect([counterexample, comparison.steadiness]).toEqual([null, "unsteady"]);
  });
});
