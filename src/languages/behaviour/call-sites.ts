import type { CallSite } from "../../core/behaviour/binding.js";
import { childrenOf, descendants, field, grammarOf, lineOf, withSyntax } from "../syntax.js";

/** The calls in a Python, JavaScript or TypeScript file whose arguments can be counted. */
export function callSitesIn(path: string, text: string): Promise<CallSite[]> {
  return withSyntax(grammarOf(path) ?? "javascript", text, (root) =>
    descendants(root, "call", "call_expression", "new_expression").flatMap((call) => {
      const list = field(call, "arguments");
      const args = list?.type === "generator_expression" ? [list] : childrenOf(list);
      if (list?.type === "template_string" || args.some(({ type }) => /splat|spread/.test(type))) return [];
      const named = args.flatMap((arg) => (arg.type === "keyword_argument" ? (field(arg, "name")?.text ?? []) : []));
      const callee = (field(call, "function") ?? field(call, "constructor"))?.text ?? "";
      return { callee, positional: args.length - named.length, named, line: lineOf(call) };
    }),
  );
}
