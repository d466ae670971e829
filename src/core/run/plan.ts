import { z } from "zod";
import { unique } from "../collections.js";
import type { Contract } from "../contract.js";
import { kindOf } from "../file-kind.js";
import { isWithin, matcher, stemOf } from "../paths.js";

export const Plan = z.strictObject({
  likely_files: z.array(z.string()),
  tests: z.array(z.string()),
  checks: z.array(z.string()),
  doubt_points: z.array(z.string()),
});
export type Plan = z.infer<typeof Plan>;

export interface PlanInputs {
  files: readonly string[];
  /** Files that hold a name from the goal. */
  mentioning: readonly string[];
  /** Test files with a failure at the baseline. */
  failing: readonly string[];
}

const MAX_FILES = 12;

/** The words of a goal that look like names in code: called, quoted, snake_case or camelCase. */
export function namesIn(goal: string): string[] {
  return unique(goal.match(/\b[A-Za-z_]\w{2,}(?=[(`])|\b[A-Za-z]\w*(?:_|[a-z][A-Z])\w+/g) ?? []).slice(0, 20);
}

/** The name of the module that a test file is, by convention, about. */
export function subjectStem(testFile: string): string {
  return stemOf(testFile).replace(/^test[_-]|[_-]?(tests?|spec)$/i, "");
}

/** Where an agent should start. It is a guess from names, and binds nobody. */
export function planFor(contract: Contract, { files, mentioning, failing }: PlanInputs): Plan {
  const own = files.filter((path) => isWithin(contract.folder, path));
  const shipped = own.filter((path) => kindOf(path) === "shipped");
  const words = new Set([...contract.goal.toLowerCase().split(/[^\w-]+/), ...failing.map(subjectStem)]);
  const hinted = shipped.filter((path) => mentioning.includes(path) || words.has(stemOf(path).toLowerCase()));
  const allowed = contract.allowed_files.length > 0 ? own.filter(matcher(contract.allowed_files)) : null;
  const likely =
    allowed && allowed.length <= MAX_FILES ? allowed : hinted.filter((path) => allowed?.includes(path) ?? true);

  const stems = new Set(likely.map(stemOf));
  const related = own.filter(
    (path) => kindOf(path) === "test" && (stems.has(subjectStem(path)) || mentioning.includes(path)),
  );
  return {
    likely_files: likely.slice(0, MAX_FILES),
    tests: unique([...failing, ...related]).slice(0, MAX_FILES),
    checks: contract.checks.map((check) => check.name),
    doubt_points: contract.doubt_points,
  };
}
