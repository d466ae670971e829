import type { Place } from "../../core/map/autonomy-map.js";
import { type Grammar } from "../syntax.js";
import { SyntaxNode } from "./node.js";

interface Shapes {
  functions: readonly string[];
  /** Each adds one way through a function. */
  branches: readonly string[];
}

const words = (text: string): string[] => text.split(" ");

const JAVASCRIPT: Shapes = {
  functions: words(
    "function_declaration function_expression generator_function generator_function_declaration arrow_function method_definition",
  ),
  branches: words(
    "if_statement for_statement for_in_statement while_statement do_statement switch_case catch_clause ternary_expression && || ?? &&= ||= ??=",
  ),
};

const SHAPES: Partial<Record<Grammar, Shapes>> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: {
    functions: words("function_definition lambda"),
    branches: words(
      "if_statement elif_clause for_statement while_statement except_clause conditional_expression boolean_operator for_in_clause if_clause case_clause",
    ),
  },
  go: {
    functions: words("function_declaration method_declaration func_literal"),
    branches: words("if_statement for_statement expression_case type_case communication_case && ||"),
  },
  rust: {
    functions: words("function_item closure_expression"),
    branches: words("if_expression for_expression while_expression loop_expression match_arm && ||"),
  },
  java: {
    functions: words("method_declaration constructor_declaration lambda_expression"),
    branches: words(
      "if_statement for_statement enhanced_for_statement while_statement do_statement case catch_clause ternary_expression && ||",
    ),
  },
};

export interface Complexity {
  /** The cyclomatic complexity of the worst function. An inner function counts apart, and so does the top level. */
  complexity: number;
  worst: Place | null;
  /** The functions that are inside no other. */
  outermost: SyntaxNode[];
}

export function hasComplexity(grammar: Grammar | null): grammar is Grammar {
  return grammar !== null && grammar in SHAPES;
}

interface FunctionPaths {
  node: SyntaxNode;
  paths: number;
}

export function complexityOf(root: SyntaxNode, grammar: Grammar): Complexity {
  const { functions = [], branches = [] } = SHAPES[grammar] ?? {};
  const top: FunctionPaths = { node: root, paths: 1 };
  const open: FunctionPaths[] = [];
  const outermost: SyntaxNode[] = [];
  let worst = top;
  for (const node of root.descendants(...functions, ...branches)) {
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

/** Its own name, or that of the variable or property that it is given to. */
export function nameOfFunction(node: SyntaxNode): string | null {
  const own = node.field("name");
  if (own) return own.text;
  const { parent } = node;
  const holder = parent?.field("name") ?? parent?.field("key") ?? parent?.field("left");
  return (holder?.field("property") ?? holder)?.text ?? null;
}
