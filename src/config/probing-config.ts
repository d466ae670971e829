import { z } from "zod";
import { STRATEGIES } from "../core/probing.js";
import { languageWith, namesOfLanguagesWith } from "../languages/registry.js";
import { choice, filled, flag, innerPath, listOf, numeric } from "./fields.js";

export const PropertyEntry = z.strictObject({
  path: innerPath.refine((path) => languageWith("behaviour", path) !== null, {
    error: `it is not a ${namesOfLanguagesWith("behaviour", "or")} file`,
    params: { hint: "Name the file that defines the checker." },
  }),
  function: filled,
  cases: z.array(z.json()).default([]),
  generated_case_strategy: choice(STRATEGIES).optional(),
  generated_case_limit: numeric(z.int().min(0)).optional(),
  artifact_name: innerPath.optional(),
  regression_test_path: innerPath.optional(),
});
export type PropertyEntry = z.infer<typeof PropertyEntry>;

export const probingKeys = {
  behaviour: flag.optional(),
  crosshair: flag.optional(),
  properties: listOf(PropertyEntry),
};
