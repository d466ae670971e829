import type { TextEdit } from "../../core/outline.js";
import { edited } from "../../core/outline.js";
import { nameOf } from "../../core/paths.js";
import type { DocComments, FileSplitter } from "../file-splitter.js";
import { qualifiedName, swapDoctests, tomlSplitter } from "../file-splitter.js";
import type { SyntaxNode } from "../syntax/node.js";
import { parse } from "../syntax/parse.js";
import { grammar } from "./grammar.js";
import { testItems, withAttributes } from "./outline.js";

const CARGO_KEYS = [
  "test",
  "package.autotests",
  "lib.test",
  "lib.doctest",
  "lib.harness",
  "profile.test",
  "workspace.default-members",
];

export function splitterOf(path: string): FileSplitter | undefined {
  if (nameOf(path) === "Cargo.toml") return tomlSplitter(CARGO_KEYS);
  return grammar.files.test(path) ? { holds: "tests", mix: (code, tests) => mixTests(code, tests, path) } : undefined;
}

async function mixTests(code: string, tests: string, path: string): Promise<string> {
  const [ours, theirs] = [await parse(grammar, path, code), await parse(grammar, path, tests)];
  const docsIn = (root: SyntaxNode): DocComments => {
    const inTests = new Set(testItems(root).flat());
    const items = root
      .walk((node) => inTests.has(node))
      .filter((node) => node.is(/_item$/) && node.field("name") && !inTests.has(node));
    const header = /^(\s*\/\/!.*\r?\n)*/.exec(root.tree.text)?.[0] ?? "";
    const own = items.map((item) => {
      const [first = item] = withAttributes(item);
      let top = first;
      while (top.previous?.startsWith("///")) top = top.previous;
      const [start, end] = [top.start, first.start];
      return [qualifiedName(item), { start, end, text: root.tree.text.slice(start, end) }] as const;
    });
    return new Map([["", { start: 0, end: header.length, text: header }], ...own]);
  };
  const regions = (root: SyntaxNode): TextEdit[] =>
    testItems(root).map((nodes) => {
      const [start, end] = [nodes[0]?.start ?? 0, nodes.at(-1)?.end ?? 0];
      return { start, end, text: root.tree.text.slice(start, end) };
    });
  const textOf = (root: SyntaxNode): string =>
    regions(root)
      .map(({ text }) => `${text}\n`)
      .join("");
  const doctests =
    code.includes("```") || tests.includes("```") ? swapDoctests(docsIn(ours), docsIn(theirs), /```[^]*?```/g) : [];
  if (textOf(ours) === textOf(theirs)) return edited(code, doctests);
  return `${edited(code, [...doctests, ...regions(ours).map((region) => ({ ...region, text: "" }))]).trimEnd()}\n\n${textOf(theirs)}`;
}
