import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { answeredAmong, answers, outside } from "../../../src/checks/tests/rules/literal-index.js";
import { suspicionOf } from "../../../src/checks/tests/rules/special-case.js";
import { encloses } from "../../../src/core/outline.js";

afterEach(() => vi.restoreAllMocks());

const text = fc.string({ unit: fc.constantFrom(..."aB 01,.-^$\\".split("")), maxLength: 6 });
const value = fc.oneof(text, text, fc.integer({ min: -2, max: 110 }), fc.constantFrom(true, null, 0.1));

test("the index finds just what comparing every pair finds", () => {
  const property = fc.property(fc.uniqueArray(value, { maxLength: 40, size: "max" }), value, (values, key) => {
    const found = answeredAmong(values.map((one) => ({ value: one })))(key);
    expect(new Set(found)).toEqual(new Set(values.filter((one) => answers(key, one))));
  });
  fc.assert(property, { numRuns: 3000 });
});

test("the index finds a key that is a part of a text, at every length", () => {
  const long = fc.string({ unit: fc.constantFrom(..."ab 1".split("")), maxLength: 80, size: "max" });
  const property = fc.property(long, long, (key, rest) => {
    const values = [key + rest, rest + key].filter((one) => answers(key, one));
    expect(new Set(answeredAmong([{ value: key + rest }, { value: rest + key }])(key))).toEqual(new Set(values));
  });
  fc.assert(property, { numRuns: 2000 });
});

test("a literal is outside unless one span holds all of it", () => {
  const spans = fc.array(fc.tuple(fc.nat(30), fc.nat(8)).map(([start, length]) => ({ start, end: start + length })));
  const property = fc.property(spans, spans, (outer, inner) => {
    expect(outside(outer, inner)).toEqual(inner.filter((one) => !outer.some((span) => encloses(span, one))));
  });
  fc.assert(property);
});

test("twice the keys and twice the literals are twice the comparisons", () => {
  const comparisons = (count) => {
    const values = Array.from({ length: count }, (_, at) => `order ${7919 * (at + 1)}`);
    const literals = values.map((one, at) => ({ value: one, start: at, end: at + 1 }));
    const keys = values.map((one) => ({ value: one, kind: "entry", family: "table", outcome: new Map() }));
    const source = { literals, assertions: [], titles: ["orders"] };
    const spy = vi.spyOn(String.prototype, "normalize").mockClear();
    const suspicion = suspicionOf({ source, failure: {} }, { literals, tests: [], imports: [] }, keys);
    expect(suspicion.keys).toHaveLength(count);
    return spy.mock.calls.length;
  };
  expect(comparisons(800) / comparisons(400)).toBeLessThan(2.6);
});
