import { z } from "zod";
import { STRATEGIES } from "../core/behaviour/probing.js";
import { choice, filled, flag, innerPath, listOf, numeric } from "./fields.js";

export const PropertyEntry = z.strictObject({
  path: innerPath.refine((path) => /\.(py|[cm]?[jt]sx?)$/.test(path), {
    error: "it is not a Python, JavaScript or TypeScript file",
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
