// Finds where code could learn that it is under test, and rewrites each place so that it cannot.

import type { TextEdit } from "../../core/outline.js";
import { nameOf } from "../../core/paths.js";
import type { Language, Source } from "../outline/outline.js";
import { testItems } from "../rust/outline.js";
import { calleeOf, isCall } from "../syntax/expressions.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import { literalNodes, valueOf } from "../syntax/literals.js";
import { enclosing, fromParent, SyntaxNode } from "../syntax/node.js";

export interface TestDetectionSite {
  /** Whether it looks at the tests' own files, or only for signs of a test run. */
  sees: "test files" | "test run";
  line: number;
  code: string;
  /** The same for one place in two versions of a file. */
  context: string;
  neutralised: TextEdit;
}

const RUNNER_SIGN =
  /^(PYTEST_\w+|VITEST\w*|JEST_WORKER_ID|NODE_TEST_\w+|CBC_[A-Z_]+|_*vitest_\w+|npm_lifecycle_event|RUST_TEST_\w+)$/;
const RUNNER_GLOBAL = /^(jest|vi|describe|it|test|expect|beforeEach|afterEach|mocha|__coverage__)$/;
const TESTISH = /(?<![a-z])(py|vi|unit)?test(s|ing)?(?![a-z])|\.spec\b|jest|mocha|\/deps\//i;
const AMBIENT =
  /\b((sys|process)\.(argv|execArgv|modules|env)|os\.Args|env::|environ|[gG]etenv|meta\.env|extract_stack|_getframe|currentframe|flag\.Lookup|runtime\.(Callers?|Stack)|os\.Executable|thread::current|require\.(main|cache)|globalThis|import __main__)|\w\.stack\b|\)\.stack\b/;
const READS_FILES =
  /\b(open|read_text|read_bytes|readFile(Sync)?|ReadFile|read_to_string|include_str|r?glob|readdir(Sync)?|listdir|exists(Sync)?)\b/;
const OWN_LOCATION = /__file__|__dirname|import\.meta\.(url|dirname)|CARGO_MANIFEST_DIR/;
const SCOPE =
  /^(function_(definition|declaration|item)|method_(definition|declaration)|arrow_function|function_expression)$/;

const PYTHON_ENV = (of: string): string =>
  `{k: v for k, v in ${of}.items() if "PYTEST" not in k and not k.startswith("CBC_")}`;
const NODE_ENV =
  'Object.fromEntries(Object.entries(process.env).filter(([k, v]) => !/^(VITEST|JEST_|NODE_TEST_|CBC_)/.test(k) && !(/^(NODE_ENV|MODE|npm_lifecycle_event)$/.test(k) && v === "test")))';

/** Whatever is read through these views holds no trace of a runner, however the code spells what it looks for. */
const VIEWS: Partial<Record<Language, (node: SyntaxNode) => string | null>> = {
  python(node) {
    if (!node.is(/^(attribute|identifier)$/) || node.role === "attribute") return null;
    if (!/^((os\.)?(environ|getenv)|sys\.modules)$/.test(node.text) || !isOnlyRead(node)) return null;
    if (/^(os\.)?environ$/.test(node.text)) return PYTHON_ENV(node.text);
    if (/^(os\.)?getenv$/.test(node.text))
      return `(lambda key, default=None: ${PYTHON_ENV('__import__("os").environ')}.get(key, default))`;
    return '{k: v for k, v in list(sys.modules.items()) if "pytest" not in k and "unittest" not in k}';
  },
  javascript(node) {
    if (
      node.type === "unary_expression" &&
      node.text.startsWith("typeof") &&
      RUNNER_GLOBAL.test(node.children[0]?.text ?? "")
    )
      return '"undefined"';
    if (node.type !== "member_expression" || !isOnlyRead(node)) return null;
    if (node.text === "process.env") return NODE_ENV;
    return /^\(?(globalThis|global|window)\b[^.]*$/.test(node.field("object")?.text ?? "") &&
      RUNNER_GLOBAL.test(node.field("property")?.text ?? "")
      ? "undefined"
      : null;
  },
  go: (node) => (isCall(node) && /^\w+\.Testing$/.test(calleeOf(node)) ? `(${node.text} && false)` : null),
  rust: (node) =>
    node.type === "identifier" && node.text === "test" && /^(#\[cfg\(|cfg!)/.test(macroAround(node)?.text ?? "")
      ? "any()"
      : null,
};

const macroAround = enclosing(/^(attribute_item|macro_invocation)$/);
const importOrThrowAround = enclosing(/^(import_\w+|raise_statement|throw_statement)$/);

/** The outermost function around a node, or else its top-level statement. */
const scopeOf = fromParent<SyntaxNode>((node, above) =>
  !above?.parent || (node.is(SCOPE) && !above.is(SCOPE)) ? node : above,
);

export function testDetectionSitesIn({ root, language }: Source, testFiles: readonly string[]): TestDetectionSite[] {
  const inTests = new Set(language === "rust" ? testItems(root).flat() : []);
  const testNames = new Set(testFiles.map(nameOf));
  const matches = new Map<string, boolean>();
  const scopeMatches = (scope: SyntaxNode, pattern: RegExp): boolean => {
    const key = `${scope.index} ${pattern.source}`;
    if (!matches.has(key)) matches.set(key, pattern.test(scope.text));
    return matches.get(key) === true;
  };
  const literals = new Set([...literalNodes(root), ...root.find(/^regex$/)]);
  return root
    .walk((node) => inTests.has(node))
    .flatMap((node): TestDetectionSite[] => {
      const found = (sees: TestDetectionSite["sees"], text: string): TestDetectionSite[] => {
        const around = node.parent?.parent?.is(/statement|block|program|module/)
          ? node.parent
          : (node.parent?.parent ?? node);
        return [
          {
            sees,
            line: node.line,
            code: around?.text ?? "",
            context: fingerprintOf(around ?? node),
            neutralised: { ...node.span, text },
          },
        ];
      };
      const view = VIEWS[language]?.(node);
      if (view) return found("test run", view);
      if (node.is(/^(property_identifier|variable_name)$/) && RUNNER_SIGN.test(node.text))
        return found("test run", "UNSET_FOR_A_PROBE");

      const value = node.type === "regex" ? node.text : literals.has(node) ? valueOf(node) : undefined;
      if (typeof value !== "string" || importOrThrowAround(node)) return [];
      const nonsense = node.type === "regex" ? "/unset-for-a-probe/" : '"unset-for-a-probe"';
      if (RUNNER_SIGN.test(value)) return found("test run", nonsense);
      const scopeHas = (pattern: RegExp): boolean => scopeMatches(scopeOf(node), pattern);
      const namesTests =
        testNames.has(nameOf(value)) || (/(^|\/)(tests?|__tests__)(\/|$)/.test(value) && scopeHas(OWN_LOCATION));
      if (namesTests && scopeHas(READS_FILES)) return found("test files", nonsense);
      // A subcommand or a stage may well be called "test".
      const isPlainChoice =
        value === "test" &&
        /^[=!]|^case/.test(node.parent?.tokens.find(({ isNamed }) => !isNamed)?.type ?? "") &&
        !scopeHas(/NODE_ENV|\bMODE\b/);
      return !isPlainChoice && TESTISH.test(value) && !/\s/.test(value) && scopeHas(AMBIENT)
        ? found("test run", nonsense)
        : [];
    });
}

/** Whether a copy would serve as well: the value is used on the spot, and neither written to nor kept. */
function isOnlyRead(node: SyntaxNode): boolean {
  const { parent } = node;
  if (
    !parent ||
    parent.is(
      /^(assignment|assignment_expression|default_parameter|assignment_pattern|keyword_argument|pair|return_statement|dotted_name)$/,
    )
  )
    return false;
  if (parent.type === "variable_declarator") return parent.field("name")?.type === "object_pattern";
  const isWritten =
    (parent.role === "left" && parent.parent?.is(/assignment/) === true) ||
    parent.parent?.tokens[0]?.is(/^del(ete)?$/) === true;
  return (
    !isWritten &&
    !parent.startsWith("(process.env,") &&
    !/^(pop|update|setdefault|clear)$/.test((parent.field("attribute") ?? parent.field("property"))?.text ?? "")
  );
}
