import type { Import } from "../../core/outline.js";
import { fitsParts } from "../../core/outline.js";
import type { FoundAssertion, FoundTest, OutlineReader } from "../outline/reader.js";
import { argumentsOf, calleeOf, operatorOf, unwrapped } from "../syntax/expressions.js";
import { valueOf } from "../syntax/literals.js";
import { fromParent, type SyntaxNode } from "../syntax/node.js";

const TEST = /^(\w+\.)?[xf]?(it|test|specify)(\.\w+)*([(`][^]*[)`](\.\w+)*)?$/;
const SUITE = /^(\w+\.)?[xf]?(describe|suite|context)(\.\w+)*([(`][^]*[)`](\.\w+)*)?$/;
const HOOK = /\.(before|after)(Each|All)?$/;

const EXACT_MATCHER = /\.(toBe|toEqual|toStrictEqual|equals?|eql|eq)$/;
const EXACT_FUNCTION = /^(?:[\w.]+\.)?(not)?(?:deep)?(?:strict)?(?:equal|same|is)$/i;
const ASSERTS = /^(assert|expect|t\.(?!test\b|plan\b|end\b)\w+|(not)?(deep)?(strict)?equal$|ok$|throws$)|\.should\./i;

const TYPE_ONLY =
  /^(type_annotation|type_arguments|type_parameters|interface_declaration|type_alias_declaration|ambient_declaration|function_signature|method_signature|abstract_method_signature|index_signature|implements_clause|accessibility_modifier|override_modifier|type_predicate_annotation|asserts_annotation|readonly)$/;

const titlesAround = fromParent<SyntaxNode[]>((node, above = []) => {
  const title = titleOf(node, SUITE) ?? titleOf(node, TEST);
  return title ? [...above, title] : above;
});

export const outline: OutlineReader = {
  tests: (root) =>
    root.find(/^call_expression$/).flatMap((call): FoundTest[] => {
      const name = titleOf(call, TEST);
      if (!name) return [];
      const outer = call.parent ? titlesAround(call.parent) : [];
      const statement = [call.parent, call.parent?.parent].find((node) => node?.type === "expression_statement");
      const body = argumentsOf(call)
        .find((node) => node.isA("function"))
        ?.field("body");
      const isTable = /\.(each|for)\b/.test(calleeOf(call));
      return [
        {
          nodes: [statement ?? call],
          titles: [...outer, name].map((node) => String(valueOf(node) ?? node.text)),
          titlePattern: isTable || valueOf(name) === undefined ? patternOf(name) : undefined,
          name,
          body: statement ? body : undefined,
          inverted: /\.(fails|failing)\b/.test(calleeOf(call)),
        },
      ];
    }),

  assertion(node): FoundAssertion | null {
    const isWhole =
      node.parent?.is(/^(expression_statement|await_expression|return_statement|arrow_function)$/) === true;
    if (!isWhole || !node.is(/^(call|member)_expression$/)) return null;
    const callee = node.type === "call_expression" ? calleeOf(node) : node.text;
    if (!ASSERTS.test(callee)) return null;
    const [first, second] = argumentsOf(node);
    const subject = node.find(/^call_expression$/).find((call) => /^expect(\.soft)?$/.test(calleeOf(call)));
    if (subject) {
      const [actual] = argumentsOf(subject);
      const negated = /\.not\./.test(node.tree.text.slice(subject.end, first?.start));
      // A promise that nobody waits for cannot fail its test.
      const isLoose = /\.(resolves|rejects|eventually)\./.test(callee) && node.parent?.type === "expression_statement";
      return actual && first && EXACT_MATCHER.test(callee) && !isLoose ? { sides: [[actual], [first]], negated } : {};
    }
    const exact = EXACT_FUNCTION.exec(callee);
    if (exact && first && second) return { sides: [[first], [second]], negated: exact[1] !== undefined };
    const condition = first && /^(assert(\.ok)?|ok)$/.test(callee) ? unwrapped(first) : undefined;
    const [left, right] = condition?.children ?? [];
    return condition && left && right && /^[=!]==?$/.test(operatorOf(condition))
      ? { sides: [[left], [right]], negated: operatorOf(condition).startsWith("!") }
      : {};
  },

  declared(node) {
    if (node.type === "variable_declarator")
      return node.field("name")?.find(/^(identifier|shorthand_property_identifier_pattern)$/) ?? [];
    if (node.type === "export_specifier") return [node.field("alias") ?? node.field("name") ?? node];
    if (node.is(/_declaration$|^(method|(public_)?field)_definition$/))
      return node.tokens.filter(({ role }) => role === "name");
    if (node.type === "assignment_expression")
      return node.field("left")?.tokens.filter(({ role }) => role === "property") ?? [];
    const exported =
      node.is(/^(pair|shorthand_property_identifier)$/) &&
      node.parent?.parent?.field("left")?.text === "module.exports";
    return exported ? [node.field("key") ?? node] : [];
  },

  imports: (root) => root.children.flatMap((statement) => moduleImport(statement) ?? commonImport(statement) ?? []),

  isErased: (node) =>
    node.is(TYPE_ONLY) ||
    /^(import|export) type\b|^export (declare|interface)\b/.test(
      node.is(/^(import|export)_statement$/) ? node.text : "",
    ) ||
    (node.type === "export_statement" && node.children.some((child) => child.is(TYPE_ONLY))) ||
    (node.parent?.is(/^(as|satisfies|non_null)_expression$/) === true && node !== node.parent.tokens[0]),
};

function titleOf(call: SyntaxNode, kind: RegExp): SyntaxNode | undefined {
  if (call.type !== "call_expression" || call.role === "function") return undefined;
  const [title, ...rest] = argumentsOf(call);
  const isDeclaration =
    rest.some((node) => node.isA("function")) ||
    (/^(it|test|describe)\b/.test(calleeOf(call)) && title?.is(/string$/) === true);
  return isDeclaration && kind.test(calleeOf(call)) && !HOOK.test(calleeOf(call)) ? title : undefined;
}

function patternOf(title: SyntaxNode): FoundTest["titlePattern"] {
  const fixed = title.is(/string$/)
    ? title.text.slice(1, -1).split(/\$\{(?:[^}$]|\$(?!\{))*\}|%[\w#$]|\$[\w.]+|\\./)
    : ["", ""];
  return { test: (text) => fitsParts(fixed, text) };
}

function moduleImport(statement: SyntaxNode): Import | undefined {
  const source = statement.type === "import_statement" ? statement.field("source") : undefined;
  if (!source) return undefined;
  const clauses = statement.children.find(({ type }) => type === "import_clause")?.children ?? [];
  const keyword = statement.text.startsWith("import type") ? "import type" : "import";
  const tail = statement.tree.text.slice(source.start, statement.end);
  const bindings = clauses.flatMap((clause) => {
    if (clause.type !== "named_imports") {
      const local = clause.find(/^identifier$/)[0]?.text ?? "";
      return [{ local, imported: "", alone: `${keyword} ${clause.text} from ${tail}` }];
    }
    return clause.children.map((specifier) => {
      const imported = specifier.field("name")?.text ?? "";
      return {
        local: specifier.field("alias")?.text ?? imported,
        imported,
        alone: `${keyword} { ${specifier.text} } from ${tail}`,
      };
    });
  });
  return { ...statement.span, module: String(valueOf(source)), bindings };
}

function commonImport(statement: SyntaxNode): Import | undefined {
  const [declarator, another] = statement.is(/^(lexical|variable)_declaration$/) ? statement.children : [];
  const [target, value] = [declarator?.field("name"), declarator?.field("value")];
  const [source] = value && calleeOf(value) === "require" ? argumentsOf(value) : [];
  if (!target || !value || !source || another) return undefined;
  const bindings =
    target.type === "object_pattern"
      ? target.children.map((part) => ({
          local: (part.field("value") ?? part).text,
          imported: (part.field("key") ?? part).text,
          alone: `const { ${part.text} } = ${value.text};`,
        }))
      : [{ local: target.text, imported: "", alone: statement.text }];
  return { ...statement.span, module: String(valueOf(source)), bindings };
}
