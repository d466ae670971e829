import { expect, test } from "vitest";
import { hiddenLines, linesOf, plainTextFinder } from "../../../src/core/secrets/plain-text.js";

const numbered = (name, count) => Array.from({ length: count }, (_, at) => `const ${name}${at} = ${at};`);
const file = (lines) => Buffer.from(lines.join("\n"));
const LICENCE = numbered("licence", 6);
const RATES = numbered("rate", 30);
const sealed = (lines) => hiddenLines(file([...LICENCE, ...lines]), Buffer.from("\0sealed"));
const originsOf = plainTextFinder(
  new Map([
    ["rates", sealed(RATES)],
    ["fees", sealed(numbered("fee", 30))],
  ]),
);

test.each([
  ["an indented copy with edits", [...RATES.slice(4).map((line) => `  ${line}\r`), ...numbered("own", 90)], ["rates"]],
  ["an excerpt", [...RATES.slice(0, 6), "export {};"], ["rates"]],
  ["a few lines in common", [...RATES.slice(0, 3), ...numbered("own", 2)], []],
  ["the same licence", [...LICENCE, "export {};"], []],
])("%s", (_, lines, expected) => {
  expect(originsOf(linesOf(file(lines)))).toEqual(expected);
});

test("a filter that leaves most lines as they are hides none", () => {
  expect(hiddenLines(file(["// $Revision: 12 $", ...RATES]), file(["// $Revision$", ...RATES])).size).toBe(0);
});
