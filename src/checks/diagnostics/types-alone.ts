import type { FileChange } from "../../core/change.js";
import { grammarOf, type Node, withSyntax } from "../../languages/syntax.js";
import type { Inquiry } from "../inquiry.js";

const DECLARATIONS = /\.(pyi|d\.[cm]?ts)$/;
const TYPES =
  /^(type_(annotation|alias_declaration|parameters|arguments|predicate_annotation)|interface_declaration|ambient_declaration|function_signature)$/;

/** The files whose types changed, and whose runtime code did not. No test can exercise such a change. */
export async function changedInTypesAlone(
  { repository, contract, candidate }: Inquiry,
  changes: readonly FileChange[],
): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, old_path, status } of changes) {
    const grammar = grammarOf(path);
    if (status === "deleted" || !grammar || !/\.(pyi|[cm]?tsx?)$/.test(path)) continue;
    const read = async (text: string | null): Promise<{ all: string; runtime: string }> =>
      withSyntax(grammar, text ?? "", (root) => ({
        all: tokensOf(root, () => false),
        runtime: tokensOf(root, isType),
      }));
    const before = await read(old_path === null ? null : await repository.read(contract.base, old_path));
    const after = await read(await repository.read(candidate.commit, path));
    if (before.all !== after.all && (DECLARATIONS.test(path) || before.runtime === after.runtime)) paths.push(path);
  }
  return paths;
}

function isType({ type, text }: Node): boolean {
  return TYPES.test(type) || (/^(import|export)_statement$/.test(type) && /^\w+ (type|interface|declare)\b/.test(text));
}

function tokensOf(node: Node, isLeftOut: (node: Node) => boolean): string {
  if (node.type === "comment" || isLeftOut(node)) return "";
  if (node.childCount === 0) return node.type === "program" ? "" : `${node.text} `;
  return node.children.map((child) => (child ? tokensOf(child, isLeftOut) : "")).join("");
}
