import type { MutationRules } from "../syntax/mutants.js";
import { COMMON_SWAPS } from "../syntax/mutants.js";

export const mutants: MutationRules = {
  swaps: {
    ...COMMON_SWAPS,
    "===": "!==",
    "!==": "===",
    "&&": "||",
    "||": "&&",
    "++": "--",
    "--": "++",
    true: "false",
    false: "true",
    some: "every",
    every: "some",
    floor: "ceil",
    ceil: "floor",
  },
  nothing: "undefined",
  negated: (condition) => `!(${condition})`,
  tripwire: "null.reached",
  operations: ["binary_expression", "augmented_assignment_expression", "update_expression"],
  isInert: (node) =>
    node.is(/^(type_annotation|literal_type|(type_alias|interface)_declaration|decorator|throw_statement)$/),
};
