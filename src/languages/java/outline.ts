// Tests as JUnit 3, 4 and 5, TestNG and jqwik write them.
import type { Import } from "../../core/outline.js";
import type { FoundAssertion, FoundTest, OutlineReader } from "../outline/reader.js";
import { argumentsOf } from "../syntax/expressions.js";
import { childrenOf, fromParent, type SyntaxNode } from "../syntax/node.js";
import { STATEMENT_LIST } from "./grammar.js";

const TEST_ANNOTATION = /(^|\.)((Parameterized|Repeated)?Test|Test(Factory|Template)|Theory|Property|Example)$/;
const ASSERTS = /^(assert|verify|andExpect|fail$)/;
const TYPE = /^(class|interface|enum|record|annotation_type)_declaration$/;

const nameOf = (node: SyntaxNode | undefined): string => node?.field("name")?.text ?? "";
const typesAround = fromParent<string[]>((node, above = []) => (node.is(TYPE) ? [...above, nameOf(node)] : above));

export const outline: OutlineReader = {
  sharesFolder: true,
  unitsOf: (statement) => (statement.type === "package_declaration" ? [] : [[statement]]),

  tests: (root) =>
    root.descendants("method_declaration").flatMap((method): FoundTest[] => {
      const name = method.field("name");
      const modifiers = method.children.find(({ type }) => type === "modifiers");
      const annotation = childrenOf(modifiers).find((one) => TEST_ANNOTATION.test(nameOf(one)));
      const isJunit3 =
        nameOf(method).startsWith("test") && modifiers?.text === "public" && method.parent?.parent?.field("superclass");
      if (!name || !(annotation || isJunit3)) return [];
      const inverted = /\bexpected(Exceptions)?\s*=/.test(annotation?.text ?? "");
      return [
        { nodes: [method], titles: [...typesAround(method), name.text], name, body: method.field("body"), inverted },
      ];
    }),

  assertion(node) {
    if (node.type === "assert_statement") return {};
    // A chain such as `assertThat(a).isEqualTo(b)` is one assertion.
    if (node.type !== "method_invocation" || node.role === "object") return null;
    let link: SyntaxNode | undefined = node;
    while (link?.type === "method_invocation" && !ASSERTS.test(nameOf(link))) link = link.field("object");
    return link?.type === "method_invocation" ? comparisonIn(node) : null;
  },

  declared(node) {
    if (node.is(/^(field|constant)_declaration$/))
      return node.fields("declarator").flatMap((declarator) => declarator.field("name") ?? []);
    const name = node.is(TYPE) || node.is(/^(method_declaration|enum_constant)$/) ? node.field("name") : undefined;
    return name ? [name] : [];
  },

  imports: (root) =>
    root.descendants("import_declaration").map((statement): Import => {
      const names = statement.children.flatMap(({ text }) => text.split("."));
      const name = names.pop() ?? "";
      const binding = { local: name, imported: name, alone: statement.text };
      return { ...statement.span, module: names.join("."), bindings: [binding] };
    }),
};

/** A third argument is a message or a tolerance, and frameworks disagree on where it goes. */
function comparisonIn(call: SyntaxNode): FoundAssertion {
  // A copy puts a statement after it.
  if (!call.parent?.parent?.is(STATEMENT_LIST) || call.parent.type !== "expression_statement") return {};
  const [name, receiver, [first, second, third]] = [nameOf(call), call.field("object"), argumentsOf(call)];
  const negated = name.includes("Not");
  if (/^assert(Not)?Equals$/.test(name) && first && second && !third) return { sides: [[second], [first]], negated };
  const [actual] = receiver && nameOf(receiver) === "assertThat" ? argumentsOf(receiver) : [];
  return /^is(Not)?EqualTo$/.test(name) && actual && first && !second ? { sides: [[actual], [first]], negated } : {};
}
