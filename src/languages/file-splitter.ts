// Some files hold both code and what tests it. These functions take each half from another version of the file.

import { parse as parseToml, stringify as toToml } from "smol-toml";
import { canonicalJson } from "../core/ledger/chain.js";
import { edited, type TextEdit } from "../core/outline.js";
import { nameOf } from "../core/paths.js";
import { testItems, withAttributes } from "./rust/outline.js";
import { isDocstring } from "./syntax/literals.js";
import { fromParent, SyntaxNode } from "./syntax/node.js";
import { parse } from "./syntax/parse.js";

export interface FileSplitter {
  /** What the second half is. */
  holds: "tests" | "harness";
  /** The code of one version with the tests or harness of another. It is `code` itself where those do not differ. */
  mix(code: string, tests: string): string | Promise<string>;
}

type Table = Record<string, unknown>;

const CARGO_KEYS = [
  "test",
  "package.autotests",
  "lib.test",
  "lib.doctest",
  "lib.harness",
  "profile.test",
  "workspace.default-members",
];
const PACKAGE_KEYS = ["scripts", "jest", "mocha", "vitest", "ava", "babel", "c8", "nyc"];

const BY_NAME: Readonly<Record<string, FileSplitter>> = {
  "package.json": keyed(
    PACKAGE_KEYS,
    (text) => JSON.parse(text) as Table,
    (table) => JSON.stringify(table, null, 2),
  ),
  "pyproject.toml": keyed(["tool.pytest", "tool.coverage", "project.entry-points.pytest11"], parseToml, toToml),
  "Cargo.toml": keyed(CARGO_KEYS, parseToml, toToml),
  "setup.cfg": sections(/^\[tool:pytest\][^]*?(?=^\[|(?![^]))/gm),
  "tox.ini": sections(/^\[pytest\][^]*?(?=^\[|(?![^]))/gm),
  "go.mod": sections(/^replace\s*(\((?:(?!^replace)[^])*?^\)|.*)\n?/gm),
};

export function splitterOf(path: string): FileSplitter | null {
  if (path.endsWith(".rs")) return { holds: "tests", mix: (code, tests) => mixRust(code, tests, path) };
  if (path.endsWith(".py")) return { holds: "tests", mix: (code, tests) => mixPython(code, tests, path) };
  return Object.hasOwn(BY_NAME, nameOf(path)) ? (BY_NAME[nameOf(path)] ?? null) : null;
}

function keyed(keys: readonly string[], read: (text: string) => Table, write: (table: Table) => string): FileSplitter {
  const at = (table: Table, route: readonly string[]): unknown =>
    route.reduce<unknown>((value, key) => (value as Table | undefined)?.[key], table);
  const put = (table: Table, [key = "", ...rest]: readonly string[], value: unknown): void => {
    if (rest.length > 0) put((table[key] ??= {}) as Table, rest, value);
    else if (value === undefined) delete table[key];
    else table[key] = value;
  };
  return {
    holds: "harness",
    mix(code, tests) {
      try {
        const [ours, theirs] = [read(code), read(tests)];
        const differing = keys
          .map((key) => key.split("."))
          .filter((route) => canonicalJson(at(ours, route)) !== canonicalJson(at(theirs, route)));
        for (const route of differing) put(ours, route, at(theirs, route));
        return differing.length > 0 ? write(ours) : code;
      } catch {
        return tests; // What cannot be parsed cannot be split, and is harness as a whole.
      }
    },
  };
}

function sections(pattern: RegExp): FileSplitter {
  const harnessIn = (text: string): string => (text.match(pattern) ?? []).map((section) => section.trim()).join("\n");
  return {
    holds: "harness",
    mix: (code, tests) =>
      harnessIn(code) === harnessIn(tests) ? code : `${code.replace(pattern, "")}\n${harnessIn(tests)}\n`,
  };
}

/** Where each definition's documentation is, or would go, by the definition's name. */
type Docs = Map<string, TextEdit>;

function swapDoctests(ours: Docs, theirs: Docs, isDoctest: RegExp): TextEdit[] {
  return [...ours].flatMap(([name, own]) => {
    const other = theirs.get(name)?.text;
    const examples = (text: string): string => text.match(isDoctest)?.join() ?? "";
    return other !== undefined && examples(other) !== examples(own.text) ? [{ ...own, text: other }] : [];
  });
}

const qualifiedName = fromParent<string>(
  (node, above = "") => `${(node.field("name") ?? node.field("type"))?.text ?? ""}/${above}`,
);

async function mixPython(code: string, tests: string, path: string): Promise<string> {
  if (!code.includes(">>>") && !tests.includes(">>>")) return code;
  const docsIn = async (text: string): Promise<Docs> =>
    new Map(
      (await parse("python", text, path)).find(/^(module|(function|class)_definition)$/).flatMap((node) => {
        const [first, second] = (node.field("body") ?? node).children;
        // Up to the next statement, so that the text brings its own line break and indentation.
        const end = first && isDocstring(first) ? second?.start : first?.start;
        return first && end !== undefined
          ? [[qualifiedName(node), { start: first.start, end, text: text.slice(first.start, end) }] as const]
          : [];
      }),
    );
  return edited(code, swapDoctests(await docsIn(code), await docsIn(tests), />>>.*(\r?\n[ \t]*[^\s"'].*)*/g));
}

async function mixRust(code: string, tests: string, path: string): Promise<string> {
  const [ours, theirs] = [await parse("rust", code, path), await parse("rust", tests, path)];
  const docsIn = (root: SyntaxNode): Docs => {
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
