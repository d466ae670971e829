import { outOfScope } from "../core/evidence/scope.js";
import type { Inspection } from "./inquiry.js";
import { inspectTests } from "./tests/inspect.js";

const inspectScope: Inspection = async ({ contract, candidate }) => ({
  findings: outOfScope(contract, candidate.changes),
});

/** In order. Those of one stage all run; a later stage runs only while nothing blocks the change. */
export const STAGES: readonly (readonly Inspection[])[] = [[inspectScope, inspectTests]];
