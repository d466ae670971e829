// Nothing here is timed: the work is counted in visits to nodes.
import fc from "fast-check";
import { expect, test } from "vitest";
import { fitsParts } from "../../src/core/outline.js";
import { readSource } from "../../src/languages/outline/outline.js";
import { patchesIn } from "../../src/languages/probes/patching.js";
import { testDetectionSitesIn } from "../../src/languages/probes/test-detection.js";
import { programOf } from "../../src/languages/references/program.js";
import { languageOf, splitterOf } from "../../src/languages/registry.js";
import { symbolsIn } from "../../src/languages/symbols/symbols.js";
import { droppedBranches } from "../../src/languages/syntax/dropped-branches.js";
import { keysIn } from "../../src/languages/syntax/keys.js";
import { mutantsIn } from "../../src/languages/syntax/mutants.js";
import { parse, withParseSession } from "../../src/languages/syntax/parse.js";
import { statementsIn } from "../../src/languages/syntax/statements.js";
import { suppressionsIn } from "../../src/languages/syntax/suppressions.js";
import { SyntaxTree, UnreadableSourceError } from "../../src/languages/syntax/tree.js";
import { factsOf } from "../../src/scan/file-facts.js";
import { makeProject, outcome } from "../support/project.js";
import { SHAPES } from "../support/samples.js";
import { syntaxOf } from "../support/syntax.js";

const times = (count, piece, gap = "") => Array.from({ length: count }, (_, at) => piece.replaceAll("#", at)).join(gap);

/** Each shape is a text in which `«piece|gap»` stands for any number of pieces. */
const BRACES = [
  "«if (x == #) { return #; }| else »",
  '«if (x == "k#") { g(y.z, #); }|\n»',
  'return «"s#"| + »;',
  "return «g(y, #)| + »;",
  "if («x == #| || ») { return 9; }",
];
const FORMS = {
  "a.ts": {
    around: "export function f(x: number, y) {\n@\n}",
    inside: [
      ...BRACES,
      "«if (x === #) return #;|\nelse »",
      "return «x === # ? #| : » : 0;",
      "const t = [«#|, »];",
      'const o = { «k#: "v#"|, » };',
      "const u: «#| ¦ » = 1;",
      'switch (x) { «case #: return "a#";| » }',
      "const v0 = y; «const v1# = v#;| »",
      "return y[«g(#)| + »];",
      "«// why|\n»\nreturn 1;",
    ],
    top: ['«test("t#", () => { assert.equal(f(#), 1); });|\n»', "«export const c# = () => #;|\n»", "«run(#);|\n»"],
  },
  "a.py": {
    around: "def f(x, y):\n    @\n",
    inside: [
      "if x:\n        pass\n    «elif x == #:\n        return #|\n    »",
      'return «"s#"| + »',
      "return «x == #| or »",
      "return «# if x == #| else » else 0",
      't = {«#: "v#"|, »}',
      "«v# = y.z|\n    »",
    ],
    top: [
      '«def test_#():\n    """>>> f(#)"""\n    assert f(#) == 1|\n»',
      "class C:\n«    def m#(self): self.a# = 1|\n»",
    ],
  },
  "a.go": {
    around: "package a\nfunc TestF(t *testing.T) {\n@\n}",
    inside: [...BRACES, '«if x == # { t.Fatal("no") }| else »', "v := []int{«#|, »}"],
    top: ["«func Test#(t *testing.T) {}|\n»"],
  },
  "a.rs": {
    around: "fn f(x: i32) {\n@\n}",
    inside: [...BRACES, "match x { «# => 1|, » }", "match x { «#| ¦ » => 1 }", "assert_eq!(x, vec![«#|, »]);"],
    top: ["«/// ```\n/// f(#)\n/// ```\n#[test]\nfn t#() { assert_eq!(f(#), 1); }|\n»"],
  },
  "A.java": {
    around: "class A { int f(int x) {\n@\n} }",
    inside: BRACES,
    top: ["«class C# { private void m#() {} }|\n»"],
  },
  "a.sh": { around: "f() {\n@\n}", inside: ["«echo #|\n»", "«echo #| && »", "«echo #| ¦ »"], top: ["«[ a = # ]|\n»"] },
};

const expand = (shape, count) =>
  shape
    .replace(/«([^|]*)\|([^»]*)»/g, (_, piece, gap) => times(count, piece, gap))
    .replaceAll("¦", "|")
    .replace(/^\d+\[/gm, "#[");
const programIn = (path, inside, top, count) =>
  expand(`${FORMS[path].around.replace("@", inside.join("\n    "))}\n${top.join("\n")}\n`, count);

/** Everything that is ever done with a file's syntax. */
async function expectAnalysed(path, text) {
  const language = languageOf(path);
  const root = await parse(language, path, text);
  statementsIn(root);
  droppedBranches([{ before: root, after: null, isIgnored: () => false }]);
  if (language.suppressions) suppressionsIn(root, language.suppressions);
  symbolsIn(root);
  if (language.mutants) mutantsIn(root, language.mutants, new Set(text.split("\n").map((_, at) => at + 1)));
  expect((await factsOf(path, Buffer.from(text), true)).lines).toBeGreaterThan(0);
  await splitterOf(path)?.mix(text, `${text}\n`);
  await programOf({ files: new Set([path]), read: async () => text }).module(path);
  const dialect = language.behaviour;
  await dialect?.exposed(await dialect.outline(path, text), text, true);
  await dialect?.recording(path, text, []);
  keysIn(root, new Set());
  language.edits?.failingAtItsEnd?.(root);
  const source = await readSource(path, text);
  for (const probe of source ? [patchesIn, () => testDetectionSitesIn(source, []), source.asScript] : []) probe(source);
}

async function visitsPerChar(path, text) {
  const { spend } = Object.getOwnPropertyDescriptors(SyntaxTree.prototype);
  let visits = 0;
  SyntaxTree.prototype.spend = function (steps) {
    visits += steps + 1;
    spend.value.call(this, steps);
  };
  try {
    await withParseSession(undefined, () => expectAnalysed(path, text));
  } finally {
    Object.defineProperty(SyntaxTree.prototype, "spend", spend);
  }
  return visits / text.length;
}

async function expectLinear(path, inside, top, count) {
  const [small, large] = [count, 8 * count].map((size) => programIn(path, inside, top, size));
  const usual = await visitsPerChar(path, small);
  expect(usual).toBeGreaterThan(0);
  expect(await visitsPerChar(path, large)).toBeLessThan(1.25 * usual);
}

test.each(
  Object.entries(FORMS).flatMap(([path, { inside, top }]) => [
    ...inside.map((shape) => [path, [shape], []]),
    ...top.map((shape) => [path, [inside[0].replace(/«|\|[^»]*»/g, "").replaceAll("#", "1")], [shape]]),
  ]),
)("work grows with the text alone, in %s: %j %j", (path, inside, top) => expectLinear(path, inside, top, 150));

test("so it does for any mixture of long things", () => {
  const program = fc
    .constantFrom(...Object.keys(FORMS))
    .chain((path) =>
      fc.tuple(
        fc.constant(path),
        fc.shuffledSubarray(FORMS[path].inside, { minLength: 1, maxLength: 2 }),
        fc.subarray(FORMS[path].top, { maxLength: 1 }),
        fc.integer({ min: 40, max: 100 }),
      ),
    );
  return fc.assert(
    fc.asyncProperty(program, (parts) => expectLinear(...parts)),
    { numRuns: 10 },
  );
});

test.each([
  ["a.ts", BRACES[0]],
  ["a.ts", BRACES[2]],
  ["a.py", FORMS["a.py"].inside[2]],
  ["a.rs", BRACES[0]],
])("a chain is no nesting, in %s: %j", (path, shape) =>
  withParseSession(undefined, () => expectAnalysed(path, programIn(path, [shape], [], 6000))),
);

test("any nesting is either analysed or refused", () => {
  const wrapper = fc.constantFrom(
    "(_)",
    "[_]",
    "g(_)",
    "_.a",
    "_.a()",
    "_[0]",
    "-_",
    "{a: _}",
    "() => _",
    "lambda: _",
    "{_",
    "_ = b",
  );
  const depth = fc.oneof(fc.integer({ min: 1, max: 1000 }), fc.constant(20_000));
  const nested = fc.tuple(fc.array(wrapper, { minLength: 1, maxLength: 3 }), depth).map(([wrappers, levels]) => {
    const halves = Array.from({ length: levels }, (_, at) => wrappers[at % wrappers.length].split("_"));
    return `x = ${halves.map(([open]) => open).join("")}y${halves
      .reverse()
      .map(([, close]) => close)
      .join("")}`;
  });
  return fc.assert(
    fc.asyncProperty(fc.constantFrom("a.ts", "a.py", "a.go", "a.rs", "A.java"), nested, async (path, code) => {
      const text = FORMS[path].around.replace("@", code);
      const error = await withParseSession(undefined, () => expectAnalysed(path, text)).catch((thrown) => thrown);
      expect(error instanceof UnreadableSourceError ? undefined : error).toBeUndefined();
    }),
    { numRuns: 20 },
  );
});

// Work that grew with the square of these lengths would take many minutes, and end as a hang does.
test.each([" ", "\n", "{", "re.a(", "# type: ignore[", "@param {"])(
  "a long run of %j is read through",
  async (piece) => {
    const long = piece.repeat(400_000 / piece.length);
    await expectAnalysed(
      "a.py",
      `def f(x: """${long}"""):\n    """>>> ${long}"""\n    return getattr(x, """${long}""".format(x))\n`,
    );
    await expectAnalysed("a.ts", `/** ${long} */\nexport function f(x) { return \`${long}\`; }\n`);
  },
);

test("a walk that would take quadratic time is ended", async () => {
  const root = await syntaxOf("javascript", times(10_000, "a#", " + "));
  expect(() => root.walk().map((node) => node.walk().length)).toThrow("a.js is too intricate to analyse");
});

test("a text is parsed once in a session, and a signal ends the parse of a long one", async () => {
  const stop = new AbortController();
  await withParseSession(stop.signal, async () => {
    expect(await syntaxOf("python", "x = 1")).toBe(await syntaxOf("python", "x = 1"));
    setTimeout(() => stop.abort(new Error("stopped")));
    await expect(syntaxOf("python", times(200_000, "x = #\n"))).rejects.toThrow("stopped");
  });
});

test("a long chain gets its verdict, and a file that is nested too deeply waits for a person", async () => {
  const project = makeProject(SHAPES);
  const chain = `export function name(x) {\n${times(2000, "if (x === #) return 1;", "\nelse ")}\n}\n`;
  const deep = `export const a = ${"[".repeat(1200)}${"]".repeat(1200)};\n`;
  const test = (check) =>
    `import assert from "node:assert";\nimport test from "node:test";\nimport * as m from "../src/m.js";\ntest("m", () => assert.ok(${check}));\n`;
  expect(outcome(await project.judge({ "src/m.js": chain, "test/m.test.js": test("m.name(1)") }))).toBe("VERIFIED");
  const refused = await project.judge({ "src/m.js": deep, "test/m.test.js": test("m.a") });
  expect(refused.verification).toMatchObject({
    status: "UNPROVEN",
    summary: "The checks could not finish: src/m.js is nested too deeply at line 1.",
  });
});

test("parts with gaps match as a regular expression would, and never backtrack", () => {
  const text = fc.stringMatching(/^[ab]{0,4}$/);
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 4 }), text, text, (parts, head, tail) => {
      expect(fitsParts(parts, head + tail)).toBe(new RegExp(`^${parts.join(".*")}$`).test(head + tail));
    }),
  );
  expect(fitsParts([...Array(50).fill("a"), "b"], "a".repeat(500))).toBe(false);
});
