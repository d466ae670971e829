import { childrenOf, type SyntaxNode } from "./node.js";

/** A call with no spread among its arguments. */
export interface CallSite {
  /** As written: `price`, `shop.price` or `self.price`. */
  callee: string;
  positional: number;
  named: readonly string[];
  line: number;
}

/** The calls whose arguments can be counted. */
export function callSitesIn(root: SyntaxNode): CallSite[] {
  return root.all("call").flatMap((call) => {
    const list = call.field("arguments");
    const args = list?.type === "generator_expression" ? [list] : childrenOf(list);
    if (list?.type === "template_string" || args.some(({ type }) => /splat|spread/.test(type))) return [];
    const named = args.flatMap((arg) => (arg.type === "keyword_argument" ? (arg.field("name")?.text ?? []) : []));
    const callee = (call.field("function") ?? call.field("constructor"))?.text ?? "";
    return { callee, positional: args.length - named.length, named, line: call.line };
  });
}
