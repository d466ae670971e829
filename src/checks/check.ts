import type { Candidate } from "../core/ledger/events.js";
import type { Hearing } from "../core/ports/judge.js";
import type { Evidence } from "../core/verdict/verdict.js";
import type { Facilities, TestExecutor } from "./test-executor.js";

/** Everything there is to work with while one candidate is judged. */
export interface CheckContext extends Facilities, Hearing {
  candidate: Candidate;
  executor: TestExecutor;
}

/**
 * One kind of evidence about a candidate. It returns nothing where it does not apply, lists what it could not check,
 * and never reports a pass for what it did not run.
 */
export type Inspection = (context: CheckContext) => Promise<Evidence>;
