import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ISOLATIONS } from "../../support/needs.js";
import { makeProject, outcome, scratchFolder } from "../../support/project.js";
import { judgeRefactors } from "../../support/refactors.js";

const STACK = `export class Stack {
  private items: number[] = [];
  push(item: number): void { this.items.push(item); }
  get top(): number | undefined { return this.items.at(-1); }
}
`;

function judgeTypeScript(rows, files = {}) {
  const imports = Object.keys(rows).map((name) => `import "./${name}";\n`);
  return judgeRefactors(rows, {
    extension: ".ts",
    runners: true,
    checks: ["vitest run"],
    files: { ...files, "all.test.ts": `import { test } from "vitest";\n${imports.join("")}test("loads", () => {});\n` },
  });
}

function judgeCommonJs(rows, calls, options = {}) {
  const imports = Object.keys(rows).map((name) => `const ${name} = require("./${name}.js");\n`);
  const suite = `${imports.join("")}require("node:test").test("runs", () => { ${calls} });\n`;
  return judgeRefactors(rows, {
    extension: ".js",
    checks: ["node --test"],
    files: { "all.test.js": suite },
    ...options,
  });
}

test("TypeScript's types give the inputs, through imports of every style", async () => {
  const { said } = await judgeTypeScript(
    {
      shaped: [
        'import type { Item } from "./model.js";\nimport { Kind } from "./model";\nexport const due = ({ kind, price = 9 }: Item) => kind === Kind.Gift ? 0 : price;\n',
        ["price = 9 }", "price }", ": price;", ": price || 9;"],
      ],
      zero: ["export function negate(n: number): number {\n  return 0 - n;\n}\n", ["0 - n", "-n"]],
      hidden: [
        "function cut(s: string) { return s.slice(0, 12); }\nexport default (s: string) => cut(s).length;\n",
        ["12", "13"],
      ],
      sorted: [
        "export function least(xs: readonly (1 | 2)[]) { return [...xs].sort()[0]; }\n",
        ["[...xs]", "(xs as number[])"],
      ],
      stack: [STACK, ["at(-1)", "at(0)"]],
      rejects: [
        'export async function load(id: string) { if (!id) throw new RangeError("id"); return id; }\n',
        ["RangeError", "Error"],
      ],
      endless: ["export function halve(n: 0 | 8) { while (n > 1) n /= 2; return n; }\n", ["n > 1", "n !== 1"]],
      fields: [
        STACK,
        [
          "items: number[] = []",
          "last?: number",
          "this.items.push(item)",
          "this.last = item",
          "this.items.at(-1)",
          "this.last",
        ],
      ],
      keys: ["export const point = (x: number, y: number) => ({ x, y });\n", ["{ x, y }", "{ y, x }"]],
    },
    {
      "model.ts":
        "export enum Kind { Sale, Gift }\nexport interface Item {\n  kind: Kind; // what it is\n  price?: number;\n}\n",
    },
  );
  expect(said).toEqual({
    shaped: "`due({ kind: Kind.Sale, price: 0 })`: was `0`, now `9`.",
    zero: "`negate(0)`: was `0`, now `-0`.",
    hidden: expect.stringMatching(/^`hidden\(".+"\)`: was `12`, now `13`/),
    sorted: "`least([2, 1])`: argument 1 was left untouched, now `[1, 2]`.",
    stack: expect.stringMatching(
      /^`const it = new Stack\(\); it.push\(\d\); it.push\(\d\); it.top`: was `\d`, now `\d`/,
    ),
    rejects: '`load("")`: raised RangeError, now raises Error: id.',
    endless: "`halve(0)`: was `0`, now never ends.",
    fields: "same",
    keys: "same",
  });
});

test("plain JavaScript gets its inputs from the calls that its tests make", async () => {
  const { said } = await judgeCommonJs(
    {
      bulk: [
        "exports.total = (cart) => cart.reduce((sum, { count }) => sum + (count >= 40 ? 1 : 2), 0);\n",
        [">=", ">"],
      ],
      counter: [
        "function make(step) { let n = 0; return { next() { return (n += step); } }; }\nmodule.exports = { make };\n",
        ["n += step", "n = step"],
      ],
      tally: [
        "class Tally {\n  constructor() { this.seen = []; }\n  add(word) { if (!this.seen.includes(word)) this.seen.push(word); return this.seen.length; }\n}\nmodule.exports = Tally;\n",
        [
          "= []",
          "= new Set()",
          "if (!this.seen.includes(word)) this.seen.push(word); return this.seen.length",
          "return this.seen.add(word).size",
        ],
      ],
      inlined: [
        "exports.Box = class {\n  twice(n) { return n * 2; }\n  size(n) { return this.twice(n); }\n};\n",
        ["  twice(n) { return n * 2; }\n", "", "this.twice(n)", "n * 2"],
      ],
      label: ['module.exports = function (a, b) { return a + b + "!"; };\n', ['a + b + "!"', '[a, b, "!"].join("")']],
    },
    'bulk.total([{ count: 2 }]); counter.make(2); new tally().add("x"); label("a", "b"); new inlined.Box().size(1);',
  );
  expect(said).toEqual({
    bulk: "`total([{ count: 40 }])`: was `1`, now `2`.",
    counter: "`const it = make(1); it.next(); it.next()`: was `2`, now `1`.",
    tally: "same",
    inlined: "same",
    label: "same",
  });
});

test.each(ISOLATIONS)("no input touches a file, and chance is not compared (isolation %s)", async (isolation) => {
  const file = join(scratchFolder(), "written");
  const { said, verification } = await judgeCommonJs(
    {
      dice: ["exports.roll = (n) => n + Math.random();\n", ["n + Math.random()", "Math.random() + n"]],
      saves: [
        `exports.save = (n) => { try { require("fs").writeFileSync(${JSON.stringify(file)}, "a"); } catch {} };\n`,
        ['"a"', '"b"'],
      ],
    },
    "",
    { isolation },
  );
  expect(said).toEqual({
    dice: expect.stringContaining("not compared: it differs from itself"),
    saves: "not compared: it acts on the world outside (writeFileSync).",
  });
  expect(verification.status).toBe("UNPROVEN");
  expect(existsSync(file)).toBe(false);
});

test("calls are recorded under Jest too", async () => {
  const suite =
    'const { count } = require("./stock.js");\ntest("counts", () => expect(count({ bins: [3] })).toBe(3));\n';
  const { said } = await judgeRefactors(
    { stock: ["exports.count = (store) => store.bins.reduce((sum, n) => sum + n, 0);\n", [", 0)", ")"]] },
    { extension: ".js", runners: true, checks: ["jest"], files: { "package.json": "{}", "stock.test.js": suite } },
  );
  expect(said.stock).toMatch(/^`count\(\{ bins: \[\] \}\)`: was `0`, now raises TypeError/);
});

const project = () =>
  makeProject({
    "twice.js": "exports.twice = (n) => n * 2;\n",
    "greet.sh": "echo hello\n",
    "twice.test.js":
      'require("node:test").test("twice", () => require("node:assert").equal(require("./twice.js").twice(2), 4));\n',
  });
const checks = ["node --test"];

test("a refactor of comments needs no comparison, and one in another language is unproven", async () => {
  const { judge } = project();
  const comments = await judge({ "twice.js": ["exports", "// Doubles.\nexports"] }, { intent: "refactor", checks });
  expect(comments.verification.status).toBe("VERIFIED");
  const foreign = await judge(
    { "greet.sh": ["echo", "printf"] },
    { intent: "refactor", checks: [...checks, "sh greet.sh | grep hello"] },
  );
  expect(foreign.verification.status).toBe("UNPROVEN");
  expect(foreign.verification.summary).toContain(
    "greet.sh: the behaviour diff calls only Python, JavaScript and TypeScript",
  );
});

test("for another intent it runs when asked, and only shows what else changed", async () => {
  const { judge } = project();
  const change = { "twice.js": ["n * 2", "n * n"] };
  expect(outcome(await judge(change, { checks }))).toBe("VERIFIED");
  const { verification } = await judge(change, { checks, base: { "cbc.yaml": "behaviour: true\n" } });
  expect(verification).toMatchObject({ status: "VERIFIED", counterexample: "`twice(1)`: was `2`, now `1`" });
});
