import { describe, expect, test } from "vitest";
import { assertsSomething } from "../../../src/checks/challenge/rules/assertions.js";
import { outcomeOf, sortOnBase } from "../../../src/checks/challenge/rules/counting.js";
import { missingNamesIn } from "../../../src/checks/challenge/rules/missing-names.js";
import { observationsOf, withFlakiness } from "../../../src/checks/challenge/rules/observation.js";
import { withOnly } from "../../../src/checks/challenge/rules/trimming.js";
import { readSource } from "../../../src/languages/outline/outline.js";

test.each([
  ["ImportError: cannot import name 'wrap' from 'text'", "export wrap"],
  ["ModuleNotFoundError: No module named 'shop.tax'", "module tax"],
  ["AttributeError: 'Cart' object has no attribute 'total'", "member total"],
  ["NameError: name 'math' is not defined", "variable math"],
  ["SyntaxError: The requested module './a.js' does not provide an export named 'wrap'", "export wrap"],
  ["Error: Cannot find module '../src/line-wrap.js'", "module line-wrap"],
  ["TypeError: (0 , _text.wrap) is not a function", "export wrap"],
  ["TypeError: cart.total is not a function", "member total"],
  [
    "a_test.go:4:2: undefined: text.Wrap\na_test.go:9:4: c.Sum undefined (type C has no field or method Sum)",
    "export Wrap,export Sum",
  ],
  ["error[E0432]: unresolved imports `text::wrap`, `text::fill`", "export wrap,export fill"],
  ["error[E0599]: no method named `total` found for struct `Cart`", "export total"],
  ["cannot find symbol\n  symbol:   method total()", "export total"],
  ["assert 'a' == 'b'", ""],
])("%s misses: %s", (message, names) => {
  expect(
    missingNamesIn(message)
      .map(({ kind, name }) => `${kind} ${name}`)
      .join(),
  ).toBe(names);
});

test.each([
  ["a.py", "def test_a():\n    assert f(1) == 2\n", true],
  ["a.py", "def test_a():\n    f(1)\n", false],
  ["a.py", "def test_a():\n    f(1)\n    assert False\n", false],
  ["a.py", "def same(a):\n    assert a\ndef both(a):\n    same(a)\ndef test_a():\n    both(f(1))\n", true],
  ["a.py", "from helpers import raises\ndef test_a():\n    raises(ValueError, f)\n", true],
  ["a.js", 'test("a", () => { f(1); expect(1).toBe(1); });', false],
  ["a.js", 'test("a", async () => { await request(app).get("/").expect(200); });', true],
  ["a_test.go", 'package a\nfunc TestA(t *testing.T) { switch F() { case 1: t.Fatal("no") } }', true],
  ["a.rs", "#[test]\n#[should_panic]\nfn a() { f(); }", true],
])("in %s, whether %j asserts anything", async (path, text, asserts) => {
  const source = await readSource(path, text);
  expect(assertsSomething(source.tests[0], source, source.asScript().assertions)).toBe(asserts);
});

describe("what counts", async () => {
  const path = "test_a.py";
  const text = "from cart import Cart, floor\ndef test_a():\n    assert Cart().total(wrap).items == rebate\n";
  const outline = await readSource(path, text);
  const sources = {
    goal: "Add Cart.total() to cart.py",
    files: new Map([[path, text]]),
    inBase: new Set(["items", "floor"]),
    modules: new Set(["cart"]),
  };
  const row = (status, message, more) => ({
    id: "",
    kind: "test",
    file: path,
    titles: ["test_a"],
    status,
    message,
    ...more,
  });
  const seen = (...rows) => observationsOf(path, rows, outline)[0];
  const failing = (message) => seen(row("failed", message));
  const unloaded = (message) => seen(row("failed", message, { inSetup: true }));

  test.each([
    ["passes", seen(row("passed")), "keep"],
    ["fails in one row", seen(row("passed"), row("failed", "assert 1 == 2")), "goal"],
    ["misses a name that the goal gives", failing("AttributeError: 'Cart' object has no attribute 'total'"), "goal"],
    ["gets a value of the wrong type", failing("AttributeError: 'list' object has no attribute 'items'"), "goal"],
    ["meets the code's own missing name", failing("NameError: name 'inner' is not defined"), "goal"],
    ["meets the code's lack of a name that it has itself", failing("NameError: name 'floor' is not defined"), "goal"],
    ["misses any other name", failing("NameError: name 'rebate' is not defined"), "guesses the name rebate"],
    ["imports a module by a wrong path", unloaded("No module named 'cart'"), "in the wrong place"],
    [
      "is a script that does not parse",
      seen(row("failed", "a.sh: 3: Syntax error", { kind: "script" })),
      "does not load",
    ],
    ["does not load", unloaded("SyntaxError: invalid syntax"), "does not load"],
    ["is expected to fail", seen(row("xfailed")), "is skipped"],
    ["gives both outcomes", withFlakiness([[seen(row("passed"))], [failing("")]])[0], "by turns"],
  ])("on the base, a test that %s", (_, observation, fate) => {
    const { kind, reason } = sortOnBase(observation, true, sources);
    expect(kind ?? reason).toContain(fate);
  });

  const [GOAL, NEW_API, KEEP] = [
    ["goal", true],
    ["goal", false],
    ["keep", true],
  ].map(([kind, loads]) => ({ path, name: "test_a", kind, loads }));
  test.each([
    ["a goal test that passes", GOAL, seen(row("passed")), true],
    ["a goal test that fails", GOAL, failing("assert 1 == 2"), false],
    ["a name that the goal gives and the change lacks", NEW_API, unloaded("cannot import name 'total'"), false],
    ["a guess that the first missing name hid", NEW_API, failing("NameError: name 'wrap' is not defined"), undefined],
    ["a fault of its own that a missing name hid", NEW_API, unloaded("too many arguments"), undefined],
    ["a name that the change removed", KEEP, unloaded("cannot import name 'floor'"), false],
    ["a test that the change has skipped", GOAL, seen(row("skipped")), false],
    ["a test that the change keeps from running", KEEP, undefined, false],
  ])("on the change, %s", (_, sorted, observation, passed) => {
    const { results, findings, not_checked } = outcomeOf([sorted], observation ? [observation] : [], sources);
    expect([results[0]?.passed, findings.length, not_checked.length]).toEqual([
      passed,
      Number(passed === false),
      Number(passed === undefined),
    ]);
  });
});

test("a file that is kept loses the challenger's other tests, and none of the project's", async () => {
  const written = (name, indent = "") => `${indent}def test_${name}():\n${indent}    assert f()\n`;
  const text = `${written("old")}\n${written("good")}\n${written("bad")}\nclass TestA:\n${written("worse", "    ")}`;
  const all = ["test_good", "test_bad", "TestA > test_worse"].map((name) => ({ path: "a.py", name }));
  expect(withOnly(await readSource("a.py", text), all.slice(0, 1), all, "pass")).toBe(
    `${written("old")}\n${written("good")}\nclass TestA:\n    pass\n`,
  );
});
