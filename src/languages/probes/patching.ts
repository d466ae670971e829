import type { Source } from "../outline/outline.js";
import { argumentsOf, calleeOf, isCall } from "../syntax/expressions.js";
import { literalNodes, valueOf } from "../syntax/literals.js";
import { SyntaxNode } from "../syntax/node.js";

export interface Patch {
  line: number;
  code: string;
}

const FRAMEWORK =
  /^(_?pytest|unittest(?!\.mock)|pluggy|doctest)(\.\w+)*$|^(node:)?assert(\/strict)?$|^(node:test|vitest|@vitest\/\w+|chai|expect|mocha|jest|@jest\/globals)$|expect-global|matchers-object/;
const FRAMEWORK_GLOBAL =
  /^((globalThis|global|window)\.)?(expect|jest|vi|chai|__vitest_\w+)$|^(globalThis|global|window)\.(it|test|describe|assert)$/;
const LOOKUP =
  /^(require|import|__import__|getattr|vars|Symbol\.for|createRequire\(.*\)|.*\.(import_module|getBuiltinModule|modules\.get|getPrototypeOf))$/;
const SETS_FIRST_ARGUMENT =
  /^(setattr|delattr|Object\.(assign|definePropert(y|ies)|setPrototypeOf)|Reflect\.(set|defineProperty))$/;
const CHANGES_RECEIVER =
  /\.(extend|use|addEqualityTesters|(overwrite|add)(Method|Property)|(do)?[mM]ock|spyOn|setState|register|update)$/;

/** Where code writes to a test framework's objects, however it came by them. Merely using `assert` is no patch. */
export function patchesIn({ root, imports }: Source): Patch[] {
  const handles = new Set(
    imports.flatMap(({ module, bindings }) =>
      FRAMEWORK.test(module)
        ? bindings.filter(({ imported }) => imported !== "mock").map(({ local }) => local.split(".")[0])
        : [],
    ),
  );
  for (const nested of root.find(/^import(_from)?_statement$/).filter(({ parent }) => parent !== root)) {
    if (FRAMEWORK.test(nested.children[0]?.text.split(" ")[0] ?? ""))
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
      return (
        handles.has(node.text) || (FRAMEWORK_GLOBAL.test(node.text) && !own.has(node.text) && !root.is(/^module$/))
      );
    if (FRAMEWORK_GLOBAL.test(node.text.replace(/[()?]| as \w+/g, ""))) return true;
    const namesIt = (): boolean => literalNodes(node).some((literal) => FRAMEWORK.test(String(valueOf(literal))));
    if (isCall(node)) return LOOKUP.test(calleeOf(node)) && (namesIt() || isFramework(argumentsOf(node)[0]));
    if (node.is(/^subscript/) && /^\(?(sys\.modules|globalThis|global|require\.cache)\b/.test(node.text) && namesIt())
      return true;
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
  const calls = root.walk().filter((node) => {
    if (!isCall(node)) return false;
    return SETS_FIRST_ARGUMENT.test(calleeOf(node))
      ? isFramework(argumentsOf(node)[0])
      : CHANGES_RECEIVER.test(calleeOf(node)) && isFramework(node.field("function"));
  });
  return [...writes, ...calls].map((node) => ({ line: node.line, code: node.text }));
}
