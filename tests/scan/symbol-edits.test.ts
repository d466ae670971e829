import { expect, test } from "vitest";
import { withNewCode, withoutSymbol } from "../../src/languages/symbols/edits.js";
import { symbolsIn } from "../../src/languages/symbols/symbols.js";
import { languageFor, pathFor, syntaxOf } from "../support/syntax.js";

const find = async (grammar, text, wanted) =>
  (await syntaxOf(grammar, text).then((root) => symbolsIn(root))).find(({ name }) => name === wanted);

/** In each text, what stands between « and » is what must go. */
test.each([
  ["python", "f", "import a\n\n\n«# About f.\n@cache\ndef f():\n    return 'é'\n\n\n»def g():\n    pass\n"],
  ["python", "f", "x = 1  # about x\r\n«def f():\r\n    pass\r\n\r\n»y = 2\r\n"],
  ["python", "f", "# Licence\n«def f():\n    pass\n»"],
  ["python", "f", "__all__ = [«'f', »'g']\n«\n\ndef f():\n    pass\n»"],
  ["python", "A.f", "class A:\n    def g(self):\n        pass\n«\n    def f(self):\n        pass\n»\n\nx = 1\n"],
  [
    "python",
    "f",
    "x = 1\n«@overload\ndef f(a: int): ...\n@overload\ndef f(a: str): ...\ndef f(a):\n    pass\n»y = 2\n",
  ],
  [
    "typescript",
    "f",
    "«/** About f. */\nexport function f(a: 1): 1;\nexport function f(a) {}\n\n»export const g = 1;\n",
  ],
  ["typescript", "A.f", "export class A {\n«  @memo()\n  f() {}\n\n»  g = () => 1;\n}\n"],
  ["typescript", "A.g", "export class A {\n  f() {}\n«\n  g = () => 1;\n»}\n"],
  ["javascript", "f", "\uFEFF«const f = () => 1;\n»module.exports = {\n«  f,\n»  ff,\n};\n"],
  ["javascript", "f", "a();\n«function f() {}\n»export { g«, f» };\n"],
  ["javascript", "f", "exports.g = 1;\n«exports.f = function () {};\n»"],
])("deleting from %s the symbol %s leaves the rest of %j", async (grammar, name, marked) => {
  const text = marked.replace(/[«»]/g, "");
  expect(withoutSymbol(languageFor(grammar), text, await find(grammar, text, name))).toBe(
    marked.replace(/«[^»]*»/g, ""),
  );
});

test("a Python class that loses its only method still parses", async () => {
  const text = "class A:\n    def f(self):\n        return 1\n";
  expect(withoutSymbol(languageFor("python"), text, await find("python", text, "A.f"))).toBe("class A:\n    pass\n");
});

test.each([
  [
    "python",
    "A.f",
    "class A:\r\n    @property\r\n    def f(self):\r\n        return 1\r\n",
    'def f(self):\n    return """a\nb"""\n',
    'class A:\r\n    @property\r\n    def f(self):\r\n        return """a\r\nb"""\r\n',
  ],
  [
    "python",
    "f",
    "x = 1\n@old\ndef f():\n    return 1\n",
    "\n    @new\n    def f():\n        return 2\n\n",
    "x = 1\n@new\ndef f():\n    return 2\n",
  ],
  [
    "typescript",
    "f",
    "/** Old. */\nexport function f() {}\nf();",
    "function f(): void {}\n",
    "/** Old. */\nexport function f(): void {}\nf();",
  ],
  [
    "typescript",
    "f",
    "/** Old. */\nexport function f() {}\n",
    "/** New. */\nexport const f = () => {};",
    "/** New. */\nexport const f = () => {};\n",
  ],
])(
  "new code for the %s symbol %s takes its indentation, line ends and trimmings",
  async (grammar, name, text, code, expected) => {
    expect(await withNewCode(languageFor(grammar), pathFor(grammar), text, await find(grammar, text, name), code)).toBe(
      expected,
    );
  },
);
