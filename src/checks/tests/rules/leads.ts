import { stemOf } from "../../../core/paths.js";
import { subjectStem } from "../../../core/run/plan.js";
import type { TestResult } from "../../../core/verdict/test-run.js";

/** What is known of the tests that may reach a change, from the surest sign to the weakest. */
export interface Leads {
  /** Earlier changes to the same files made these fail, or pass. */
  recorded: readonly TestResult[];
  changed: readonly string[];
  namingFunctions: readonly string[];
  namingFiles: readonly string[];
  /** The lines that the change adds or removes, and the names of their functions. */
  code: string;
}

/** The rank of a file that is named after a changed one. */
export const SURE_LEAD = 2;
/** The rank of a file to which no lead points. */
export const NO_LEAD = 5;

/** How surely a test file reaches the change. The surest has rank 0. */
export function ranksBy({ recorded, changed, namingFunctions, namingFiles }: Leads): (file: string) => number {
  const stems = new Set(changed.map(stemOf));
  return (file) =>
    [
      recorded.some((test) => test.file === file),
      changed.includes(file),
      stems.has(subjectStem(file)),
      namingFunctions.includes(file),
      namingFiles.includes(file),
      true,
    ].indexOf(true);
}
