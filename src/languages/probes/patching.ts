import type { Source } from "../outline/outline.js";
import { argumentsOf, calleeOf } from "../syntax/expressions.js";
import { literalNodes, valueOf } from "../syntax/literals.js";
import type { SyntaxNode } from "../syntax/node.js";

export interface Patch {
  line: number;
  code: string;
}

/** How a language's code can reach its test frameworks. */
export interface FrameworkPatterns {
  modules: RegExp;
  globals?: RegExp;
  /** The functions, and the tables, that give a module or a member by its name. */
  lookups: RegExp;
  tables: RegExp;
  /** The functions that write to their first argument. */
  setters: RegExp;
}

const CHANGES_RECEIVER =
  /\.(extend|use|addEqualityTesters|(overwrite|add)(Method|Property)|(do)?[mM]ock|spyOn|setState|register|update)$/;

/** Where code writes to a test framework's objects, however it came by them. Merely using `assert` is no patch. */
export function patchesIn({ root, imports, language: { framework } }: Source): Patch[] {
  if (!framework) return [];
  const handles = new Set(
    imports.flatMap(({ module, bindings }) =>
      framework.modules.test(module)
        ? bindings.filter(({ imported }) => imported !== "mock").map(({ local }) => local.split(".")[0])
        : [],
    ),
  );
  for (const nested of root.find(/^import(_from)?_statement$/).filter(({ parent }) => parent !== root)) {
    if (framework.modules.test(nested.children[0]?.text.split(" ")[0] ?? ""))
      for (const name of nested.find(/^identifier$/)) handles.add(name.text);
  }
  const own = new Set(
    root
      .find(/^(function_declaration|variable_declarator|formal_parameters)$/)
      .flatMap((node) => (node.field("name") ?? node).find(/^identifier$/).map(({ text }) => text)),
  );

  const isFramework = (node: SyntaxNode | undefined): boolean => {
    if (!node) return false;
    if (node.type === "identifier")
      return handles.has(node.text) || (framework.globals?.test(node.text) === true && !own.has(node.text));
    if (framework.globals?.test(node.text.replace(/[()?]| as \w+/g, ""))) return true;
    const namesIt = (): boolean =>
      literalNodes(node).some((literal) => framework.modules.test(String(valueOf(literal))));
    if (node.isA("call"))
      return framework.lookups.test(calleeOf(node)) && (namesIt() || isFramework(argumentsOf(node)[0]));
    if (node.is(/^subscript/) && framework.tables.test(node.text) && namesIt()) return true;
    return (
      node.is(/^(attribute|member_expression|subscript(_expression)?|(parenthesized|await|as|non_null)_expression)$/) &&
      isFramework(node.children[0])
    );
  };

  const assignments = root.find(/^(assignment|assignment_expression|variable_declarator|named_expression)$/);
  for (const assignment of assignments) {
    const target = assignment.field("left") ?? assignment.field("name");
    if (
      !target?.is(/^(identifier|object_pattern)$/) ||
      !isFramework(assignment.field("right") ?? assignment.field("value"))
    )
      continue;
    for (const name of target.find(/identifier/)) handles.add(name.text);
  }

  const writes = assignments.filter(
    (node) => node.field("left")?.type !== "identifier" && isFramework(node.field("left")),
  );
  const calls = root.all("call").filter((node) => {
    return framework.setters.test(calleeOf(node))
      ? isFramework(argumentsOf(node)[0])
      : CHANGES_RECEIVER.test(calleeOf(node)) && isFramework(node.field("function"));
  });
  return [...writes, ...calls].map((node) => ({ line: node.line, code: node.text }));
}
