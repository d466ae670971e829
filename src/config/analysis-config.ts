import { z } from "zod";
import { filled, flag, namesOf, numeric, positive } from "./fields.js";

export const percent: z.ZodType<number> = numeric(z.number().min(0).max(100));

/** On, off, or the command to run in place of the detected tools. */
const toolSetting = z.union([flag, filled]).optional();

export const analysisKeys = {
  lint: toolSetting,
  typecheck: toolSetting,
  coverage: flag.optional(),
  mutation: flag.optional(),
  mutation_seconds: positive.optional(),
};

export const analysisPolicyKeys = {
  required_checks: namesOf(filled),
  min_changed_coverage: percent.optional(),
  min_mutation_score: percent.optional(),
  max_suppressions: numeric(z.int().min(0)).optional(),
};
