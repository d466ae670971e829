import type { Place } from "../core/map/autonomy-map.js";
import { childrenOf, descendants, field, type Grammar, lineOf, type Node } from "./syntax.js";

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
  outermost: Node[];
}

export function hasComplexity(grammar: Grammar | null): grammar is Grammar {
  return grammar !== null && grammar in SHAPES;
}

/** Every branch has one of these in its text. So has many a comment, which makes their count only an upper bound. */
const MAY_BRANCH = /\b(?:if|elif|for|while|loop|case|catch|except|and|or)\b|&&|\|\||\?|=>/g;
const MAY_DEFINE = /\b(?:function|fn|class)\b|\)\s*\{/;
const HOLDS_DEFINITIONS =
  /^(block|class_body|declaration_list|decorated_definition|export_statement|(impl|mod)_item|class_(definition|declaration))$/;

interface Part {
  node: Node;
  /** No function in it has more ways through than this. */
  bound: number;
}

interface Tally {
  node: Node;
  end: number;
  ways: number;
}

/** To walk a whole tree would cost much of what parsing it does, so a function is walked only if its text could make it the worst. */
export function complexityOf(root: Node, grammar: Grammar): Complexity {
  const { functions = [], branches = [] } = SHAPES[grammar] ?? {};
  const top: Tally = { node: root, end: root.endIndex + 1, ways: 1 };
  const outermost: Node[] = [];
  let worst = top;

  function walk(part: Node): void {
    const open = [top];
    for (const node of descendants(part, ...functions, ...branches)) {
      while (node.startIndex >= (open.at(-1) ?? top).end) open.pop();
      if (!functions.includes(node.type)) {
        const current = open.at(-1) ?? top;
        if (++current.ways > worst.ways) worst = current;
      } else if (node.isNamed) {
        if (open.length === 1) outermost.push(node);
        open.push({ node, end: node.endIndex, ways: 1 });
      }
    }
  }

  for (const { node, bound } of partsOf(root, []).sort((a, b) => b.bound - a.bound)) {
    const isFunction = functions.includes(node.type);
    if (isFunction ? bound > worst.ways : bound > 1 || MAY_DEFINE.test(node.text)) walk(node);
    else if (isFunction) outermost.push(node);
  }
  const name = worst === top ? "(top level)" : (nameOfFunction(worst.node) ?? "(anonymous)");
  return {
    complexity: worst.ways,
    worst: worst.ways > 1 ? { name, line: lineOf(worst.node) } : null,
    outermost: outermost.sort((a, b) => a.startIndex - b.startIndex),
  };
}

function mostWaysThrough(text: string): number {
  let ways = 1;
  while (MAY_BRANCH.test(text)) ways++;
  return ways;
}

/** The statements of a file, with classes and the like opened up. */
function partsOf(holder: Node, parts: Part[]): Part[] {
  for (const node of childrenOf(holder)) {
    if (HOLDS_DEFINITIONS.test(node.type)) partsOf(node, parts);
    else parts.push({ node, bound: mostWaysThrough(node.text) });
  }
  return parts;
}

/** Its own name, or that of the variable or property that it is given to. */
export function nameOfFunction(node: Node): string | null {
  const own = field(node, "name");
  if (own) return own.text;
  const { parent } = node;
  const holder = field(parent, "name") ?? field(parent, "key") ?? field(parent, "left");
  return (field(holder, "property") ?? holder)?.text ?? null;
}
