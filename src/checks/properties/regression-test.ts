import { partsOf, type Reference } from "../../core/behaviour/value.js";
import { groupBy, unique } from "../../core/collections.js";
import type { Dialect, TestImport, TestPlace } from "../../languages/behaviour/dialect.js";
import { statementsFor } from "../behaviour/calls.js";
import type { Scenario } from "../behaviour/rules/scenario.js";

/** A test that fails for as long as the last call of this scenario raises an error or, if `failsOnFalse`, returns false. */
export function regressionTest(scenario: Scenario, dialect: Dialect, place: TestPlace, failsOnFalse: boolean): string {
  const references = scenario.flatMap(({ entry, args }): Reference[] => [
    ...(entry.reference ? [entry.reference] : []),
    ...partsOf(args).flatMap((part) => (part.kind === "built" ? part.maker : part.kind === "reference" ? part.to : [])),
  ]);
  const imports = [
    ...groupBy(
      references.filter(({ module }) => module !== ""),
      ({ module }) => module,
    ),
  ].map(([module, own]): TestImport => [module, unique(own.map(({ name }) => name.replace(/\..*/, ""))).join(", ")]);
  const calls = statementsFor(scenario, dialect).map((call, at) =>
    failsOnFalse && at === scenario.length - 1 ? dialect.assertNotFalse(call) : call,
  );
  return `${dialect.testLines(imports, calls, place).join("\n")}\n`;
}
