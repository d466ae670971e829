import type { BuiltInCheck } from "../check.js";
import { outOfScope } from "./rules/scope.js";

/** Whether the change keeps to the files that its task may change. */
export const scope: BuiltInCheck = {
  name: "scope",
  stage: "tests",
  enabled: () => true,
  run: async ({ contract, candidate }) => ({ findings: outOfScope(contract, candidate.changes) }),
};
