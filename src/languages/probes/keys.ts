import type { Key } from "../../core/evidence/special-case.js";
import type { Value } from "../../core/outline.js";
import { literalNodes, shapeOf, valueOf } from "../outline/fragments.js";
import type { Source } from "../outline/outline.js";
import { testItems } from "../outline/rust.js";
import { calleeOf, isCall, operatorOf, type Syntax, unwrapped } from "../outline/tree.js";

const COMPARISON = /^(comparison_operator|binary_expression)$/;
const EQUALITY = /^(===?|!==?|in|not in|is)$/;
const ORDER = /^[<>]=?( [<>]=?)?$/;
const MATCHES =
  /\.(starts_?with|ends_?with|includes|contains|match|fullmatch|search|test|eq|equals|replace(All)?|compile|HasPrefix|HasSuffix|EqualFold|is)$/i;
const TABLE = /^(dictionary|object|list|array|set|tuple|literal_value|array_expression|tuple_expression)$/;
const CASES = /^(case_clause|switch_case|expression_case|match_arm)$/;
const BRANCH =
  /^(if_statement|elif_clause|if_expression|conditional_expression|ternary_expression|case_clause|switch_case|expression_case|match_arm)$/;
const WRAPPER =
  /^(parenthesized_expression|literal_element|expression_list|(case|match|tuple|or|union)_pattern|reference_expression)$/;

/** The constants on which shipped code branches or looks things up, with the constants that each leads to. */
export function keysIn({ root, path, language }: Source): Key[] {
  const inTests = new Set(language === "rust" ? testItems(root).flat() : []);
  const nodes = root.walk((node) => inTests.has(node));
  const literals = new Set(literalNodes(root));
  const constants = new Map(
    nodes.flatMap((node): [string, Value][] => {
      const name = node.is(/^(assignment|variable_declarator|(const|var)_spec|(const|static)_item|let_declaration)$/)
        ? (node.field("left") ?? node.field("name") ?? node.field("pattern"))
        : undefined;
      const given = node.field("right") ?? node.field("value");
      const value = given && valueOf(given.type === "expression_list" ? (given.children[0] ?? given) : given);
      return name && value !== undefined ? [[name.text, value]] : [];
    }),
  );
  const constantOf = (node: Syntax): Value | undefined => {
    if (node.type === "regex") return node.field("pattern")?.text;
    if (node.type === "property_identifier" && node.role === "key") return node.text;
    return literals.has(node) ? valueOf(node) : node.type === "identifier" ? constants.get(node.text) : undefined;
  };

  return nodes.flatMap((node): Key[] => {
    const value = constantOf(node);
    const use = value === undefined ? null : useOf(node);
    if (value === undefined || !use) return [];
    const results = use.outcome
      .walk()
      .flatMap((inner) => (inner === node || constantOf(inner) === undefined ? [] : [constantOf(inner) ?? null]));
    const scope = node.ancestors.findLast((holder) => holder.field("name") ?? holder.is(/^assignment$/));
    const owner = (scope?.field("name") ?? scope?.field("left"))?.text ?? "";
    return [
      {
        path,
        line: node.line,
        value,
        kind: use.kind,
        family: `${owner} ${use.subject}`,
        results,
      },
    ];
  });
}

function useOf(constant: Syntax): { kind: Key["kind"]; subject: string; outcome: Syntax } | null {
  let node = constant;
  while (node.parent?.is(WRAPPER)) node = node.parent;
  const { parent } = node;
  if (!parent) return null;
  const branch = node.closest(BRANCH) ?? node.closest(/statement$|declaration$/) ?? parent;

  if (parent.is(COMPARISON)) {
    const other = parent.children.find((child) => child !== node);
    // A remainder or a length says something of many inputs.
    const isGeneral = /%|\blen\(|\.(length|size)\b/.test(other?.text ?? "");
    if (EQUALITY.test(operatorOf(parent)) && other && !isGeneral)
      return { kind: "exact", subject: shapeOf(unwrapped(other)), outcome: branch };
    return ORDER.test(operatorOf(parent)) || (isGeneral && !other?.text.includes("%"))
      ? { kind: "bound", subject: "", outcome: branch }
      : null;
  }
  if (parent.is(CASES) && (node === parent.children[0] || node.type === "case_pattern"))
    return { kind: "exact", subject: "cases", outcome: parent };
  const call = parent.parent;
  if (
    constant.type === "regex" ||
    (call && isCall(call) && MATCHES.test(calleeOf(call)) && node === parent.children[0])
  )
    return { kind: "exact", subject: "pattern", outcome: branch };

  const holders = node.ancestors.slice(
    0,
    node.ancestors.findIndex((holder) => !holder.is(TABLE) && !holder.is(/^(pair|keyed_element|literal_element)$/)),
  );
  const table = holders.at(-1);
  const entry = holders.at(-2) ?? branch;
  const isValue =
    node.role === "value" ||
    (entry !== branch && (entry.children[0]?.end ?? 0) < node.start && entry.children.at(-1)?.start === node.start);
  const isReturned = table?.parent?.is(/^return_statement$/) === true;
  return table && !isValue && !isReturned ? { kind: "entry", subject: "table", outcome: entry } : null;
}
