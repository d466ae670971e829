import type { SymbolLocation } from "../../core/map/autonomy-map.js";
import { typesOf } from "./grammar.js";
import { fromParent, type SyntaxNode } from "./node.js";

export interface Complexity {
  /** The cyclomatic complexity of the worst function. An inner function counts apart, and so does the top level. */
  complexity: number;
  worst: SymbolLocation | null;
  /** The functions that are inside no other. */
  outermost: SyntaxNode[];
}

interface FunctionPaths {
  node: SyntaxNode;
  paths: number;
}

export function complexityOf(root: SyntaxNode): Complexity {
  const functions = typesOf(root.tree.grammar, "function");
  const top: FunctionPaths = { node: root, paths: 1 };
  const open: FunctionPaths[] = [];
  const outermost: SyntaxNode[] = [];
  let worst = top;
  for (const node of root.all("function", "branch")) {
    while (node.index >= (open.at(-1) ?? top).node.endIndex) open.pop();
    if (!functions.includes(node.type)) {
      const current = open.at(-1) ?? top;
      if (++current.paths > worst.paths) worst = current;
    } else if (node.isNamed) {
      if (open.length === 0) outermost.push(node);
      open.push({ node, paths: 1 });
    }
  }
  const name = worst === top ? "(top level)" : (nameOfFunction(worst.node) ?? "(anonymous)");
  return { complexity: worst.paths, worst: worst.paths > 1 ? { name, line: worst.node.line } : null, outermost };
}

/** The function around a node that is inside no other. */
export const outermostFunction = fromParent<SyntaxNode | undefined>(
  ({ parent }, above) => above ?? (parent?.isA("function") ? parent : undefined),
);

/** Its own name, or that of the variable or property that it is given to. */
export function nameOfFunction(node: SyntaxNode): string | null {
  const own = node.field("name");
  if (own) return own.text;
  const { parent } = node;
  const holder = parent?.field("name") ?? parent?.field("key") ?? parent?.field("left");
  return (holder?.field("property") ?? holder)?.text ?? null;
}
