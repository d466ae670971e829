// Some files hold both code and what tests it. These functions take each part from another version of the file.

import { parse as parseToml, stringify as toToml } from "smol-toml";
import { canonicalJson } from "../core/ledger/chain.js";
import type { TextEdit } from "../core/outline.js";
import { fromParent } from "./syntax/node.js";

export interface FileSplitter {
  /** What the second part is. */
  holds: "tests" | "harness";
  /** The code of one version with the tests or harness of another. It is `code` itself where those do not differ. */
  mix(code: string, tests: string): string | Promise<string>;
}

export type Table = Record<string, unknown>;

export function keySplitter(
  keys: readonly string[],
  read: (text: string) => Table,
  write: (table: Table) => string,
): FileSplitter {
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

export function sectionSplitter(pattern: RegExp): FileSplitter {
  const harnessIn = (text: string): string => (text.match(pattern) ?? []).map((section) => section.trim()).join("\n");
  return {
    holds: "harness",
    mix: (code, tests) =>
      harnessIn(code) === harnessIn(tests) ? code : `${code.replace(pattern, "")}\n${harnessIn(tests)}\n`,
  };
}

/** Where each definition's documentation is, or would go, by the definition's name. */
export type DocComments = Map<string, TextEdit>;

export function swapDoctests(ours: DocComments, theirs: DocComments, isDoctest: RegExp): TextEdit[] {
  return [...ours].flatMap(([name, own]) => {
    const other = theirs.get(name)?.text;
    const examples = (text: string): string => text.match(isDoctest)?.join() ?? "";
    return other !== undefined && examples(other) !== examples(own.text) ? [{ ...own, text: other }] : [];
  });
}

export const qualifiedName = fromParent<string>(
  (node, above = "") => `${(node.field("name") ?? node.field("type"))?.text ?? ""}/${above}`,
);

export function tomlSplitter(keys: readonly string[]): FileSplitter {
  return keySplitter(keys, parseToml, toToml);
}
