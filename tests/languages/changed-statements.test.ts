import { expect, test } from "vitest";
import { languageOf } from "../../src/languages/registry.js";
import { changedStatements } from "../../src/languages/syntax/changed-statements.js";
import { parse } from "../../src/languages/syntax/parse.js";

/** Each as `function: first line of the statement`. A file is `[before, after]`. */
async function changedIn(files) {
  const versions = [];
  for (const [path, texts] of Object.entries(files)) {
    const language = languageOf(path);
    const [before, after] = await Promise.all(texts.map((text) => text && parse(language, path, text)));
    versions.push({ before, after, isIgnored: (node) => language.outline?.isErased?.(node) === true });
  }
  return changedStatements(versions)
    .flat()
    .map(({ node, functionName }) => `${functionName}: ${node.text.split("\n")[0]}`);
}

const PAY = "def pay(user, sum):\n    if not user:\n        raise Denied()\n    log(sum)\n    return send(sum)\n";
const edit = (text, ...pairs) => [text, pairs.reduce((now, [old, fresh]) => now.replace(old, fresh), text)];
const LOOP =
  "export function total(items: Item[]) {\n  let sum = 0;\n  for (let i = 0; i < items.length; i++) sum += items[i];\n  return sum;\n}\n";
const PICK = "const pick = (kind) => {\n  switch (kind) {\n    case 1:\n      return 'a';\n  }\n  return 'b';\n};\n";

test.each([
  ["an edited statement", edit(PAY, ["log(sum)", "log(sum, user)"]), ["pay: log(sum, user)"]],
  ["the place of a removed guard", edit(PAY, ["    if not user:\n        raise Denied()\n", ""]), ["pay: log(sum)"]],
  [
    "the block that has lost its last statement",
    [
      "def f(a):\n    if a:\n        one()\n        two()\n    three()\n",
      "def f(a):\n    if a:\n        one()\n    three()\n",
    ],
    ["f: one()"],
  ],
  [
    "a statement that moved into a block",
    edit(PAY, ["raise Denied()\n    log", "raise Denied()\n        log"]),
    ["pay: log(sum)"],
  ],
  [
    "the wrapper, and not what it wraps",
    edit(PAY, ["    log(sum)", "    with lock:\n        log(sum)"]),
    ["pay: with lock:"],
  ],
  ["a function whose default changed", edit(PAY, ["sum):", "sum=1):"]), ["pay: if not user:"]],
  [
    "a new function's body, and a constant",
    [PAY, `LIMIT = 3\n${PAY}def ask():\n    return 1\n`],
    ["null: LIMIT = 3", "ask: return 1"],
  ],
  [
    "a body that became another function's",
    [
      "def a(x):\n    return True\ndef b(x):\n    return x.ok\n",
      "def a(x):\n    return True\ndef b(x):\n    return True\n",
    ],
    ["b: return True"],
  ],
  [
    "no comment, layout, docstring or import",
    edit(
      PAY,
      ["    log(sum)", "    # Why.\n    log(\n        sum,\n    )"],
      ["def", "import os\ndef"],
      ["sum):", 'sum):\n    """Pays."""'],
    ),
    [],
  ],
  ["no types", edit(PAY, ["user, sum)", "user: User, sum: int) -> None"]), []],
  ["no rename", edit(PAY, ["def pay", "def charge"]), []],
  ["no definition that is removed whole", [`${PAY}def old():\n    return 1\n`, PAY], []],
  ["no list of exports", [`__all__ = []\n${PAY}`, `__all__ = ["pay"]\n${PAY}`], []],
])("in Python it finds %s", async (_, texts, expected) => {
  expect(await changedIn({ "a.py": texts })).toEqual(expected);
});

test.each([
  [
    "a loop's header",
    "a.ts",
    edit(LOOP, ["i = 0", "i = 1"]),
    ["total: for (let i = 1; i < items.length; i++) sum += items[i];"],
  ],
  ["no types", "a.ts", edit(LOOP, ["sum = 0", "sum: number = 0"], ["[])", "[]): number"]), []],
  ["a case's label", "a.js", edit(PICK, ["case 1", "case 2"]), ["pick: switch (kind) {"]],
  [
    "an arrow's body, and not its definition",
    "a.js",
    ["", "const os = require('os');\nexports.twice = (n) => n * 2;\n"],
    ["twice: n * 2"],
  ],
  [
    "a declaration in a function",
    "a.go",
    [
      "package a\nfunc F() int {\n\tvar n = 1\n\treturn n\n}\n",
      "package a\nfunc F() int {\n\tvar n = 2\n\treturn n\n}\n",
    ],
    ["F: return n"],
  ],
])("it finds %s in %s", async (_, path, texts, expected) => {
  expect(await changedIn({ [path]: texts })).toEqual(expected);
});

test("a function that moved to another file is not changed", async () => {
  expect(await changedIn({ "a.py": [PAY, "import b\n"], "b.py": [null, PAY] })).toEqual([]);
});
