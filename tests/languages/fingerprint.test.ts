import { expect, test } from "vitest";
import { fingerprintOf } from "../../src/languages/syntax/fingerprint.js";
import { syntaxOf } from "../support/syntax.js";

const printOf = (grammar, text) => syntaxOf(grammar, text).then(fingerprintOf);

test.each([
  ["python", "x = 'it\\'s'", 'x = ("it\'s")  # why'],
  ["python", "def f(a,):\n  'Text.'\n  return a", "def f(a):\n    return a"],
  ["javascript", "f(a => a, [1, 2,])", "f((a) => a, [1, 2]);"],
  ["go", "package a\nfunc f() { g(); h() }", "package a\n\nfunc f() {\n\tg()\n\th()\n}\n"],
])("in %s, %j is %j", async (grammar, one, other) => {
  expect(await printOf(grammar, one)).toBe(await printOf(grammar, other));
});

test.each([
  ["python", 'x = "a"', 'x = b"a"'],
  ["python", 'x = "\\a"', 'x = "a"'],
  ["python", 'x = f"a\\n{y}"', 'x = f"b\\n{y}"'],
  ["python", "x = (a,)", "x = (a)"],
  ["python", "x = d[a,]", "x = d[a]"],
  ["python", 'def f():\n  f"{g()}"\n  h()', "def f():\n  h()"],
  ["javascript", "x = [a, , b]", "x = [a, b]"],
  ["javascript", "x = (a?.b).c", "x = a?.b.c"],
  ["javascript", "for (; a; ) f()", "for (a; ; ) f()"],
  ["javascript", '"use strict"; f()', "f()"],
  ["rust", "fn f() { g([0; 3]) }", "fn f() { g([0, 3]) }"],
  ["rust", "fn f() { g(vec![0; 3]) }", "fn f() { g(vec![0, 3]) }"],
  ["go", 'package a\nvar x = "a\\n"', "package a\nvar x = `a\\n`"],
  ["bash", "(cd a)", "cd a"],
])("in %s, %j is not %j", async (grammar, one, other) => {
  expect(await printOf(grammar, one)).not.toBe(await printOf(grammar, other));
});
