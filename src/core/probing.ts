import { z } from "zod";
import { AnyJson } from "./any-json.js";

export const STRATEGIES = ["string_edge_cases", "small_integers"] as const;

/** A function of one argument that must accept every input. */
export const Property = z.strictObject({
  /** The check that it counts towards. */
  check: z.string(),
  path: z.string(),
  function: z.string(),
  cases: z.array(AnyJson),
  strategy: z.enum(STRATEGIES).nullable(),
  /** How many inputs to generate, beyond the cases. */
  limit: z.int().nullable(),
  artifact_name: z.string().nullable(),
  regression_test_path: z.string().nullable(),
});
export type Property = z.infer<typeof Property>;

/** The checks that call code with generated inputs. */
export const Probing = z.strictObject({
  /** Show what else changed, where no behaviour diff is required. */
  behaviour: z.boolean(),
  properties: z.array(Property),
  /** Null uses CrossHair where the project has it. */
  crosshair: z.boolean().nullable(),
});
export type Probing = z.infer<typeof Probing>;
