import { type Assertion, encloses, type Fragment, type Outline, type TestSource } from "../../../core/outline.js";

/** Helpers from other files cannot be read here, so their names must tell. */
const ASSERTING_NAME = /assert|expect|should|verify|check|raises|throws|must|^(Error|Fatal|Fail)(f|Now)?$|^panic$/i;

/** Whether a test asserts anything about the code: itself, or through helpers. `all` are the assertions of its file. */
export function assertsSomething(test: TestSource, { statements }: Outline, all: readonly Assertion[]): boolean {
  const telling = all.filter(
    ({ names, equality }) => names.length > 0 && !(equality?.actual.isConstant && equality.expected.isConstant),
  );
  // A set's iteration also reaches what is added on the way.
  const reached = new Set<Fragment>([test]);
  for (const { names } of reached)
    for (const helper of statements) if (helper.declares.some((name) => names.includes(name))) reached.add(helper);
  const holds = (assertions: readonly Assertion[]): boolean =>
    assertions.some((assertion) => [...reached].some((part) => encloses(part, assertion)));
  if (test.inverted || holds(telling)) return true;
  return !holds(all) && [...reached].some(({ names }) => names.some((name) => ASSERTING_NAME.test(name)));
}
