import type { SyntaxNode } from "./node.js";

/** A comment or attribute that tells a linter, a type checker or a coverage tool to ignore some code. */
export interface Suppression {
  line: number;
  /** Without its explanation, so that rewording that makes nothing new. */
  directive: string;
}

export function suppressionsIn(root: SyntaxNode, directives: RegExp): Suppression[] {
  return root.tree.nodes
    .filter((node) => node.isComment || node.is(/attribute_item$|^annotation$/))
    .flatMap(({ text, line }) => Array.from(text.matchAll(directives), ([, directive = ""]) => ({ line, directive })));
}

/** Finds each of these at the start of a comment, or of a part of one. */
export function commentDirectives(...directives: readonly RegExp[]): RegExp {
  return new RegExp(`(?:#|//|\\*)\\s*(${directives.map(({ source }) => source).join("|")})`, "gi");
}
