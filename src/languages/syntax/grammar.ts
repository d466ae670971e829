import type { SyntaxNode } from "./node.js";

/** How a language is parsed, and what its nodes are to the walks in this folder. */
export interface Grammar {
  files: RegExp;
  /** The name of the parser in @vscode/tree-sitter-wasm. */
  parserFor(path: string): string;
  nodes: NodeTable;
  /** The expressions that stand where a statement could, with no node around them that says so. */
  expressionStatements?(root: SyntaxNode): SyntaxNode[];
}

/** The types of node in each category, with spaces between. */
export interface NodeTable {
  /** Reads as a flat list, though it nests one level for each item. Every walk must follow it without recursion. */
  chain: string;
  /** What a test can run, and the blocks at which a statement's own text ends. */
  statement: string;
  block: string;
  /** Without these, complexity is unknown. Each branch adds one path through a function. */
  function?: string;
  branch?: string;
  string: string;
  number?: string;
  /** A computed part of a string. */
  interpolation?: string;
  /** A type after a `:` or a `->` that is no part of the node. */
  annotation?: string;
  call?: string;
  /** The rest show where code singles out a constant. A `conditional` holds a test and what follows from it. */
  conditional?: string;
  case?: string;
  comparison?: string;
  collection?: string;
  entry?: string;
  /** Stands for the one node inside it. */
  wrapper?: string;
  /** Gives a name to a value. */
  binding?: string;
}

export type Category = keyof NodeTable;

export function typesOf({ nodes }: Grammar, category: Category): string[] {
  return nodes[category]?.split(/\s+/) ?? [];
}
