import type { CallSite } from "../../core/behaviour/binding.js";
import { grammarOf } from "../syntax.js";
import { childrenOf } from "./node.js";
import { parse } from "./parse.js";

/** The calls in a Python, JavaScript or TypeScript file whose arguments can be counted. */
export async function callSitesIn(path: string, text: string): Promise<CallSite[]> {
  const root = await parse(grammarOf(path) ?? "javascript", text, path);
  return root.descendants("call", "call_expression", "new_expression").flatMap((call) => {
    const list = call.field("arguments");
    const args = list?.type === "generator_expression" ? [list] : childrenOf(list);
    if (list?.type === "template_string" || args.some(({ type }) => /splat|spread/.test(type))) return [];
    const named = args.flatMap((arg) => (arg.type === "keyword_argument" ? (arg.field("name")?.text ?? []) : []));
    const callee = (call.field("function") ?? call.field("constructor"))?.text ?? "";
    return { callee, positional: args.length - named.length, named, line: call.line };
  });
}
