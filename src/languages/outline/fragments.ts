import { unique } from "../../core/collections.js";
import type { Fragment, Operand } from "../../core/outline.js";
import { calleeOf, unwrapped } from "../syntax/expressions.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import { literalNodes, literalOf } from "../syntax/literals.js";
import type { SyntaxNode } from "../syntax/node.js";

const NAME = /identifier(_pattern)?$|^word$/;

/** Several nodes in a row as one fragment. `own` is left out of it: the name or title that it goes by. */
export function fragmentOf(nodes: readonly SyntaxNode[], own?: SyntaxNode): Fragment {
  const [first, last] = [nodes[0], nodes.at(-1)];
  return {
    start: first?.start ?? 0,
    end: last?.end ?? 0,
    line: first?.line ?? 1,
    endLine: last?.endLine ?? 1,
    shape: nodes.map((node) => fingerprintOf(node, (found) => found === own)).join(" "),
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

export function operandOf(nodes: readonly SyntaxNode[], side: 0 | 1): Operand {
  const fragment = fragmentOf(nodes);
  const isContainer = (node: SyntaxNode): boolean =>
    node.is(CONTAINER) || (node.isA("call") && /(^|\.)[A-Z]\w*$/.test(calleeOf(node)));
  // A macro's arguments are only tokens, so there the names beside a literal must tell what it is part of.
  const loose = nodes.filter((node) => node.is(NAME) && !TRANSPARENT.test(node.text));
  const isComputed =
    nodes.length > 1 && (loose.some(({ text }) => !/^[A-Z]/.test(text)) || nodes.some((node) => node.is(/^[*/%+]$/)));
  const parts = nodes.flatMap((top) =>
    literalNodes(top).flatMap((node) => {
      const holders: SyntaxNode[] = [];
      let outer = node;
      while (outer !== top && outer.parent && isContainer(outer.parent)) holders.push((outer = outer.parent));
      const isData = !isComputed && node.role !== "key" && outer === top;
      return isData
        ? [
            {
              inConstructor: holders.some((holder) => holder.isA("call")) || (nodes.length > 1 && loose.length > 0),
              ...literalOf(node),
            },
          ]
        : [];
    }),
  );
  const isData = (node: SyntaxNode): boolean => node.role === "key" || TRANSPARENT.test(node.text);
  return { side, parts, isConstant: nodes.every((node) => unwrapped(node).find(NAME).every(isData)), ...fragment };
}
