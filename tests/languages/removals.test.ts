import { expect, test } from "vitest";
import { languageOf } from "../../src/languages/registry.js";
import { parse } from "../../src/languages/syntax/parse.js";
import { guardsIn, removableFunctionsIn, textWithout } from "../../src/languages/syntax/removals.js";

test.each([
  [
    "a.py",
    "@cached\ndef a(x):\n    if x:\n        return 1\n    if x > 1:\n        log(x)\n    return lambda: 2\n\ndef b(x):\n    if x:\n        raise Bad\n",
    ["if x:"],
    ["@cached", "def b(x):"],
  ],
  [
    "a.js",
    "export function a(x) {\n  if (x) throw x;\n  if (x > 1) return 1;\n  else if (x > 2) return 2;\n}\nconst b = () => 1;\n",
    ["if (x) throw x;"],
    ["export function a(x) {"],
  ],
])("the guards and functions that can be dropped from %s", async (path, text, guards, definitions) => {
  const root = await parse(languageOf(path), path, text);
  const firstLines = (nodes) => nodes.map((node) => node.text.split("\n")[0]);
  expect([firstLines(guardsIn(root)), firstLines(removableFunctionsIn(root))]).toEqual([guards, definitions]);
  const rest = textWithout(guardsIn(root)[0]);
  expect(rest).not.toContain(guardsIn(root)[0].text);
  expect(rest.split("\n")).toHaveLength(text.split("\n").length);
});
