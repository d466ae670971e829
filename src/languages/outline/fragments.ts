import { unique } from "../../core/collections.js";
import type { Fragment, Literal, Operand, Value } from "../../core/outline.js";
import { unescaped } from "../escapes.js";
import { calleeOf, isCall, operatorOf, type Syntax, unwrapped } from "./tree.js";

const STRING = /^(string|template_string|(interpreted_|raw_)?string_literal|raw_string|char_literal|rune_literal)$/;
const NUMBER = /^(number|integer|float|(int|integer|float)_literal)$/;
const INTERPOLATION = /^(interpolation|template_substitution|command_substitution|(simple_)?expansion)$/;
const NAME = /identifier(_pattern)?$|^word$/;
const CONSTANTS: Readonly<Record<string, Value>> = {
  true: true,
  false: false,
  none: null,
  null: null,
  nil: null,
  undefined: null,
};
/** As "use strict" is. Unlike a docstring, it changes what the code does. */
const DIRECTIVE = /^["']use [\w :-]+["'];?$/;

/** The value of a literal, or of arithmetic and joining on literals; undefined for anything else. */
export function valueOf(node: Syntax): Value | undefined {
  if (!node.isNamed) return undefined;
  if (node.is(STRING)) return node.tokens.some((token) => token.is(INTERPOLATION)) ? undefined : stringValue(node.text);
  if (node.is(NUMBER)) return numberValue(node.text);
  if (node.type === "boolean_literal") return node.text === "true";
  if (Object.hasOwn(CONSTANTS, node.type)) return CONSTANTS[node.type];
  if (!node.is(/^((unary|binary)_(operator|expression)|concatenated_string|parenthesized_expression)$/))
    return undefined;
  const values = node.children.map(valueOf);
  return values.includes(undefined)
    ? undefined
    : folded(node.type === "concatenated_string" ? "+" : operatorOf(node), values as Value[]);
}

function folded(operator: string, values: readonly Value[]): Value | undefined {
  const [a, b] = values;
  if (operator === "( )") return a;
  if (operator === "+" && values.every((value) => typeof value === "string")) return values.join("");
  if (typeof a !== "number") return undefined;
  if (b === undefined) return operator === "-" ? -a : undefined;
  return typeof b === "number" ? { "+": a + b, "-": a - b, "*": a * b }[operator] : undefined;
}

function stringValue(text: string): string {
  const [, prefix = "", , body = text] = /^([a-zA-Z]*)#*("""|'''|["'`])([^]*)\2#*$/.exec(text) ?? [];
  return /r/i.test(prefix) ? body : unescaped(body);
}

function numberValue(text: string): number | undefined {
  const digits = text.replaceAll("_", "");
  const value = Number(/^0x/i.test(digits) ? digits : digits.replace(/([iuf](\d+|size)|n)$/, ""));
  return Number.isNaN(value) ? undefined : value;
}

export function isDocstring(node: Syntax): boolean {
  return (
    node.type === "expression_statement" &&
    node.children.length === 1 &&
    node.children[0]?.type === "string" &&
    !DIRECTIVE.test(node.text)
  );
}

/** The nodes that are literals, outermost only. */
export function literalNodes(node: Syntax): Syntax[] {
  const isLiteral = (found: Syntax): boolean => valueOf(found) !== undefined;
  return node.walk((found) => isLiteral(found) || isDocstring(found)).filter(isLiteral);
}

export function literalOf(node: Syntax): Literal {
  return { value: valueOf(node) ?? null, ...node.span };
}

/** A text that two nodes share if they differ only in layout, quotes, comments and what `omits` accepts. */
export function shapeOf(node: Syntax, omits: (node: Syntax) => boolean = () => false): string {
  if (omits(node) || isDocstring(node) || node.is(/^[,;()]$|^string_(start|end)$|^line_continuation$|^\n$/)) return "";
  const value = node.is(STRING) ? valueOf(node) : undefined;
  if (value !== undefined) return JSON.stringify(value);
  if (node.tokens.length === 0) return node.text;
  const parts = node.tokens.map((token) => shapeOf(token, omits)).filter((part) => part !== "");
  return parts.length > 1 || node.is(/^(arguments|argument_list|tuple)$/) ? `(${parts.join(" ")})` : parts.join("");
}

/** Several nodes in a row as one fragment. `own` is left out of it: the name or title that it goes by. */
export function fragmentOf(nodes: readonly Syntax[], own?: Syntax): Fragment {
  const [first, last] = [nodes[0], nodes.at(-1)];
  return {
    start: first?.start ?? 0,
    end: last?.end ?? 0,
    line: first?.line ?? 1,
    endLine: last?.endLine ?? 1,
    shape: nodes.map((node) => shapeOf(node, (found) => found === own)).join(" "),
    names: unique(
      nodes
        .flatMap((node) => node.find(NAME))
        .filter((node) => node !== own)
        .map(({ text }) => text),
    ),
    literals: nodes
      .flatMap(literalNodes)
      .filter((node) => node !== own)
      .map(literalOf),
  };
}

const CONTAINER =
  /^(list|tuple|dictionary|pair|array|object|token_tree|argument_list|arguments|keyword_argument|parenthesized_expression)$/;
const TRANSPARENT = /^(Some|Ok|Err|vec|String|from|to_string|to_owned|into)$/;

export function operandOf(nodes: readonly Syntax[], side: 0 | 1): Operand {
  const fragment = fragmentOf(nodes);
  const isConstructor = (call: Syntax): boolean => /(^|\.)[A-Z]\w*$/.test(calleeOf(call));
  // A macro's arguments are only tokens, so there the names beside a literal must tell what it is part of.
  const loose = nodes.filter((node) => node.is(NAME) && !TRANSPARENT.test(node.text));
  const isComputed =
    nodes.length > 1 && (loose.some(({ text }) => !/^[A-Z]/.test(text)) || nodes.some((node) => node.is(/^[*/%+]$/)));
  const parts = nodes.flatMap((top) =>
    literalNodes(top).flatMap((node) => {
      const holders = node === top ? [] : node.ancestors.slice(0, node.ancestors.indexOf(top) + 1);
      const isData =
        !isComputed &&
        node.role !== "key" &&
        holders.every((holder) => holder.is(CONTAINER) || (isCall(holder) && isConstructor(holder)));
      return isData
        ? [{ inConstructor: holders.some(isCall) || (nodes.length > 1 && loose.length > 0), ...literalOf(node) }]
        : [];
    }),
  );
  const isData = (node: Syntax): boolean => node.role === "key" || TRANSPARENT.test(node.text);
  return { side, parts, isConstant: nodes.every((node) => unwrapped(node).find(NAME).every(isData)), ...fragment };
}
