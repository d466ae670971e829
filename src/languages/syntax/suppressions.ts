import { SyntaxNode } from "./node.js";

/** A comment or attribute that tells a linter, a type checker or a coverage tool to look away. */
export interface Suppression {
  line: number;
  /** Without its explanation, so that rewording that makes nothing new. */
  directive: string;
}

const IN_COMMENT = new RegExp(
  `(?:#|//|\\*)\\s*(${[
    "(?:(?:ruff|flake8): ?)?noqa\\b(?::\\s*[A-Z]+\\d*(?:[, ]+[A-Z]+\\d+)*)?",
    "(?:type|pyright|ty|pyrefly): ?ignore\\b(?:\\[[^\\][]*\\])?",
    "mypy: ?(?:ignore-errors|disable-error-code\\S*)",
    "pylint: ?(?:disable\\S*|skip-file)",
    "pragma:? ?no ?cover",
    "nosec\\b",
    "@ts-(?:ignore|nocheck|expect-error)",
    "(?:eslint|oxlint)-disable[\\w-]*(?:[ ,]+[\\w@][\\w@/-]*)*",
    "biome-ignore[\\w-]*(?: [\\w/]+)?",
    "(?:istanbul|c8|v8) ignore",
    "node:coverage (?:ignore|disable)",
    "nolint\\b(?::[\\w,]+)?",
  ].join("|")})`,
  "gi",
);
const AS_ATTRIBUTE = /^(#!?\[(allow|expect)\(|@SuppressWarnings)/;

export function suppressionsIn(root: SyntaxNode): Suppression[] {
  const comments = root
    .descendants("comment", "line_comment", "block_comment")
    .flatMap((node) =>
      [...node.text.matchAll(IN_COMMENT)].map(([, directive = ""]) => ({ line: node.line, directive })),
    );
  const attributes = root
    .descendants("attribute_item", "inner_attribute_item", "annotation")
    .filter(({ text }) => AS_ATTRIBUTE.test(text))
    .map((node) => ({ line: node.line, directive: node.text }));
  return [...comments, ...attributes];
}
