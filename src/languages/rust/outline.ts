import type { Import } from "../../core/outline.js";
import type { FoundTest, OutlineReader } from "../outline/reader.js";
import { fromParent, type SyntaxNode } from "../syntax/node.js";

const TEST_ATTRIBUTE = /^#\[(\w+::)*(test|rstest|test_case)\b/;

/** An item, after the attributes that stand before it. */
export function withAttributes(item: SyntaxNode): SyntaxNode[] {
  const nodes = [item];
  for (let node = item.previousCode; node?.type === "attribute_item"; node = node.previousCode) nodes.push(node);
  return nodes.reverse();
}

/** The top-level items that only a test build has. One with a twin for other builds is shipped code in disguise. */
export function testItems(root: SyntaxNode): SyntaxNode[][] {
  const hasTwins = /not\(\s*test\s*\)/.test(root.text);
  return root.children
    .filter(({ type }) => type !== "attribute_item")
    .map(withAttributes)
    .filter((nodes) =>
      nodes.some(
        ({ type, text }) =>
          type === "attribute_item" &&
          (TEST_ATTRIBUTE.test(text) ||
            (/^#\[cfg\((all\(\s*)?test\b/.test(text) && (nodes.at(-1)?.type === "mod_item" || !hasTwins))),
      ),
    );
}

const modulesAround = fromParent<string[]>((node, above = []) =>
  node.type === "mod_item" ? [...above, node.field("name")?.text ?? ""] : above,
);

export const outline: OutlineReader = {
  inlineTests: testItems,
  unitsOf: (item) => (item.type === "attribute_item" ? [] : [withAttributes(item)]),
  bodies: /^(block|closure_expression)$/,

  tests: (root) =>
    root.find(/^function_item$/).flatMap((item): FoundTest[] => {
      const nodes = withAttributes(item);
      const name = item.field("name");
      if (!name || !nodes.some(({ text }) => TEST_ATTRIBUTE.test(text))) return [];
      const modules = modulesAround(item);
      const inverted = nodes.some(({ text }) => text.startsWith("#[should_panic"));
      return [{ nodes, titles: [...modules, name.text], name, body: item.field("body"), inverted }];
    }),

  assertion(node) {
    const macro = node.type === "macro_invocation" ? (node.field("macro")?.text ?? "") : "";
    if (!macro.includes("assert")) return null;
    const operands: SyntaxNode[][] = [[]];
    for (const token of node.children.at(-1)?.tokens.slice(1, -1) ?? []) {
      if (token.type === ",") operands.push([]);
      else operands.at(-1)?.push(token);
    }
    const [left, right] = operands;
    return /assert_(eq|ne)$/.test(macro) && left?.length && right?.length
      ? { sides: [left, right], negated: macro.endsWith("ne") }
      : {};
  },

  declared: (node) =>
    node.is(/_item$|^(enum_variant|field_declaration|macro_definition)$/)
      ? node.tokens.filter(({ role }) => role === "name")
      : [],

  imports: (root) =>
    root.find(/^use_declaration$/).map((statement): Import => {
      const argument = statement.field("argument");
      const list = argument?.field("list");
      const module = argument?.field("path")?.text ?? "";
      const paths = list
        ? list.children.map(({ text }) => (text === "self" ? module : `${module}::${text}`))
        : [argument?.text ?? ""];
      const bindings = paths.map((path) => {
        const [imported = "", alias] = (path.split("::").at(-1) ?? "").split(" as ");
        return { local: alias ?? imported, imported, alone: `use ${path};` };
      });
      return { ...statement.span, module, bindings };
    }),
};
