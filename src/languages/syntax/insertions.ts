// Puts code in front of statements. Text is only inserted within a line, so the numbers of the lines stay true.
import type { SyntaxNode } from "./node.js";

/** What goes before a node, and what goes after it. */
export interface Wrapping {
  node: SyntaxNode;
  before: string;
  after?: string;
}

/** The wrappings are in the order of the text, outermost first. */
export function wrapped(text: string, wrappings: readonly Wrapping[]): string {
  const closings = wrappings.flatMap(({ node, after }) => (after ? [{ at: endOf(node), added: after }] : []));
  const openings = wrappings.map(({ node, before }) => ({ at: node.start, added: before }));
  // What closes at one place goes before what opens there, the innermost first.
  const all = [...closings.reverse(), ...openings].sort((a, b) => a.at - b.at);
  const pieces = all.map(({ at, added }, index) => text.slice(all[index - 1]?.at ?? 0, at) + added);
  return pieces.join("") + text.slice(all.at(-1)?.at ?? 0);
}

/** A statement that has no semicolon may take in the comment after it. */
function endOf(node: SyntaxNode): number {
  let last = node;
  while (last.tokens.length > 0) last = last.tokens.at(-1) ?? last;
  return last.end;
}

/** The text of a node's line, up to the node. */
export function textBefore({ tree: { text }, start }: SyntaxNode): string {
  return text.slice(text.lastIndexOf("\n", start) + 1, start);
}
