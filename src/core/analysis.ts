import { z } from "zod";

export const ANALYSES = ["lint", "typecheck", "coverage", "mutation"] as const;
export type AnalysisName = (typeof ANALYSES)[number];

/** With no command, the project's own tools are detected. */
const Setting = z.strictObject({ enabled: z.boolean(), command: z.string().nullable(), cwd: z.string() });

/** The built-in checks that look past a test's pass or failure. Thresholds are percentages; null sets none. */
export const Analysis = z.strictObject({
  lint: Setting,
  typecheck: Setting,
  coverage: Setting,
  mutation: Setting,
  env: z.record(z.string(), z.string()),
  timeout_seconds: z.number(),
  mutation_seconds: z.number(),
  min_changed_coverage: z.number().nullable(),
  min_mutation_score: z.number().nullable(),
  max_suppressions: z.int().nullable(),
  /** Set where the operator lets a change of which no test runs anything go to a review. */
  untested_change: z.literal("review").optional(),
});
export type Analysis = z.infer<typeof Analysis>;
