import type { Import } from "../../core/outline.js";
import type { FoundAssertion, FoundTest, OutlineReader } from "../outline/reader.js";
import { argumentsOf, calleeOf, operatorOf, unwrapped } from "../syntax/expressions.js";
import { enclosing, fromParent, type SyntaxNode } from "../syntax/node.js";

const EXACT = /\.assert_?(Not)?(Dict|List|Tuple|Set|Sequence|MultiLine)?Equals?$/;
const ASSERTS = /(^|\.)_?(assert|check|verify|expect)\w*$|\.(raises|warns|fail)$/i;

const functionAround = enclosing(/^function_definition$/);
const classesAround = fromParent<string[]>((node, above = []) =>
  node.type === "class_definition" ? [...above, node.field("name")?.text ?? ""] : above,
);

export const outline: OutlineReader = {
  tests: (root) =>
    root.find(/^function_definition$/).flatMap((definition): FoundTest[] => {
      const name = definition.field("name");
      if (!name?.text.startsWith("test") || functionAround(definition)) return [];
      const whole = definition.parent?.type === "decorated_definition" ? definition.parent : definition;
      const titles = [...classesAround(whole), name.text];
      // The runner itself reports a test that is marked as expected to fail.
      return [{ nodes: [whole], titles, name, body: definition.field("body"), inverted: false }];
    }),

  assertion(node): FoundAssertion | null {
    if (node.type === "assert_statement") return comparisonIn(node.children[0]);
    if (node.type === "with_statement") return /raises|warns/i.test(node.children[0]?.text ?? "") ? {} : null;
    const [call] = node.type === "expression_statement" ? node.children : [];
    if (call?.type !== "call" || !ASSERTS.test(calleeOf(call))) return null;
    const [left, right] = argumentsOf(call);
    const exact = EXACT.exec(calleeOf(call));
    return exact && left && right ? { sides: [[left], [right]], negated: exact[1] !== undefined } : {};
  },

  declared(node) {
    if (node.is(/^(function|class)_definition$/)) return node.tokens.filter(({ role }) => role === "name");
    const target = node.type === "assignment" ? node.field("left") : undefined;
    return target?.is(/^(identifier|pattern_list|tuple_pattern)$/) ? target.find(/^identifier$/) : [];
  },

  imports: (root) =>
    root.children.flatMap((statement): Import[] => {
      if (!statement.is(/^import(_from)?_statement$/)) return [];
      const from = statement.field("module_name")?.text;
      const bindings = statement.children
        .filter(({ role, type }) => role === "name" || type === "wildcard_import")
        .map((name) => {
          const imported = (name.field("name") ?? name).text;
          const local = name.field("alias")?.text ?? imported;
          return { local, imported, alone: `${from ? `from ${from} ` : ""}import ${name.text}` };
        });
      return [{ ...statement.span, module: from ?? bindings[0]?.imported ?? "", bindings }];
    }),
};

function comparisonIn(condition: SyntaxNode | undefined): FoundAssertion {
  const node = condition && unwrapped(condition);
  if (node?.type === "not_operator") {
    const inner = comparisonIn(node.children[0]);
    return { ...inner, negated: !inner.negated };
  }
  const [left, right] = node?.children ?? [];
  const operator = node?.type === "comparison_operator" ? operatorOf(node) : "";
  return left && right && /^[=!]=$/.test(operator) ? { sides: [[left], [right]], negated: operator === "!=" } : {};
}
