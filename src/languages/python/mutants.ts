import type { MutationRules } from "../syntax/mutants.js";
import { COMMON_SWAPS } from "../syntax/mutants.js";

export const mutants: MutationRules = {
  swaps: {
    ...COMMON_SWAPS,
    "//": "*",
    and: "or",
    or: "and",
    in: "not in",
    "not in": "in",
    is: "is not",
    "is not": "is",
    True: "False",
    False: "True",
    any: "all",
    all: "any",
  },
  nothing: "None",
  negated: (condition) => `not (${condition})`,
  tripwire: '__import__("sys").exit("reached")',
  operations: ["binary_operator", "boolean_operator", "comparison_operator", "augmented_assignment"],
  isInert: (node) =>
    node.is(/^(type|decorator|raise_statement|case_pattern)$/) ||
    node.startsWith("__name__ ==") ||
    (node.role === "condition" && /^(__name__\b|(typing\.)?TYPE_CHECKING)/.test(node.text)),
};
