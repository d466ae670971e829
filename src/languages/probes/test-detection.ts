// Finds where code could learn that it is under test, and rewrites each place so that it cannot.

import type { TextEdit } from "../../core/outline.js";
import { nameOf } from "../../core/paths.js";
import type { Source } from "../outline/outline.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import { literalNodes, valueOf } from "../syntax/literals.js";
import { enclosing, fromParent, type SyntaxNode } from "../syntax/node.js";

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
const NAMES_TESTS = /(?<![a-z])(py|vi|unit)?test(s|ing)?(?![a-z])|\.spec\b|jest|mocha|\/deps\//i;
const READS_ENVIRONMENT =
  /\b((sys|process)\.(argv|execArgv|modules|env)|os\.Args|env::|environ|[gG]etenv|meta\.env|extract_stack|_getframe|currentframe|flag\.Lookup|runtime\.(Callers?|Stack)|os\.Executable|thread::current|require\.(main|cache)|globalThis|import __main__)|\w\.stack\b|\)\.stack\b/;
const READS_FILES =
  /\b(open|read_text|read_bytes|readFile(Sync)?|ReadFile|read_to_string|include_str|r?glob|readdir(Sync)?|listdir|exists(Sync)?)\b/;
const OWN_LOCATION = /__file__|__dirname|import\.meta\.(url|dirname)|CARGO_MANIFEST_DIR/;

const SCOPE = /^(function_(definition|declaration|item|expression)|method_(definition|declaration)|arrow_function)$/;
const importOrThrowAround = enclosing(/^(import_\w+|raise_statement|throw_statement)$/);

/** The outermost function around a node, or else its top-level statement. */
const scopeOf = fromParent<SyntaxNode>((node, above) =>
  !above?.parent || (node.is(SCOPE) && !above.is(SCOPE)) ? node : above,
);

export function testDetectionSitesIn(
  { root, language, inlineTests }: Source,
  testFiles: readonly string[],
): TestDetectionSite[] {
  const testNames = new Set(testFiles.map(nameOf));
  const matches = new Map<string, boolean>();
  const scopeMatches = (scope: SyntaxNode, pattern: RegExp): boolean => {
    const key = `${scope.index} ${pattern.source}`;
    if (!matches.has(key)) matches.set(key, pattern.test(scope.text));
    return matches.get(key) === true;
  };
  const literals = new Set([...literalNodes(root), ...root.find(/^regex$/)]);
  return root
    .walk((node) => inlineTests.has(node))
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
      const replacement = language.edits.withoutTestSigns?.(node);
      if (replacement) return found("test run", replacement);
      if (node.is(/^(property_identifier|variable_name)$/) && RUNNER_SIGN.test(node.text))
        return found("test run", "UNSET_FOR_A_PROBE");

      const value = node.type === "regex" ? node.text : literals.has(node) ? valueOf(node) : undefined;
      if (typeof value !== "string" || importOrThrowAround(node)) return [];
      const placeholder = node.type === "regex" ? "/unset-for-a-probe/" : '"unset-for-a-probe"';
      if (RUNNER_SIGN.test(value)) return found("test run", placeholder);
      const scopeHas = (pattern: RegExp): boolean => scopeMatches(scopeOf(node), pattern);
      const namesTests =
        testNames.has(nameOf(value)) || (/(^|\/)(tests?|__tests__)(\/|$)/.test(value) && scopeHas(OWN_LOCATION));
      if (namesTests && scopeHas(READS_FILES)) return found("test files", placeholder);
      // A subcommand or a stage may well be called "test".
      const isPlainChoice =
        value === "test" &&
        /^[=!]|^case/.test(node.parent?.tokens.find(({ isNamed }) => !isNamed)?.type ?? "") &&
        !scopeHas(/NODE_ENV|\bMODE\b/);
      return !isPlainChoice && NAMES_TESTS.test(value) && !/\s/.test(value) && scopeHas(READS_ENVIRONMENT)
        ? found("test run", placeholder)
        : [];
    });
}
