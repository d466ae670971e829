// New tests that pass whatever the code that they call does.
import { encloses, type Outline, type Span, type TestSource } from "../../../core/outline.js";
import { folderOf, stemOf } from "../../../core/paths.js";
import { listed } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";

const EXPECTS_ERROR = /raises|throw|reject/i;
const NAMES_ERROR = /^(e|exc?|err(or)?|\w*(Error|Exception))$/;

/** Code is broken by making it throw, which such a test cannot be expected to notice. */
export function expectsError({ inverted, names, assertions }: TestSource): boolean {
  const asserted = assertions.flatMap((assertion) => assertion.names);
  return inverted || names.some((name) => EXPECTS_ERROR.test(name)) || asserted.some((name) => NAMES_ERROR.test(name));
}

/** To name a function, as a test of a table or of a list of exports does, is not to call it. */
export function namesCalledBy({ start, end }: TestSource, { text }: Outline): string[] {
  return text.slice(start, end).match(/(?<![\w$])[\w$]+(?=\()/g) ?? [];
}

/** Whether a call in this test, of a function by its name, means the one at this place in `subject`. */
export function mayCall(test: TestSource, { imports }: Outline, subject: Outline, callee: Span): boolean {
  const words = [...folderOf(subject.path).split("/"), stemOf(subject.path)].filter((word) => word !== "");
  const isImported = imports.some(
    ({ module, bindings }) =>
      bindings.some(({ local }) => test.names.includes(local.split(".")[0] ?? "")) &&
      module.split(/[./]/).some((word) => words.includes(word)),
  );
  // Methods have common names, so the test must name their class.
  return (
    isImported &&
    subject.declarations.some((one) => !one.isMember && encloses(one, callee) && test.names.includes(one.name))
  );
}

export function vacuousTest(check: string, test: TestSource, callees: readonly string[]): Finding {
  const title = test.titles.join(" > ");
  const message = `The new test "${title}" passes just as well when ${listed(callees)} does nothing but throw.`;
  return finding("vacuous-test", message, {
    check,
    test: title,
    path: test.path,
    line: test.line,
    hint: "Have it call the real code, wait for the result, and assert on that.",
  });
}
