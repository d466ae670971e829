import { z } from "zod";
import { analysisKeys, analysisPolicyKeys } from "./analysis-config.js";
import { count, filled, innerPath, listOf, namesOf, numeric, positive, shorthands, text } from "./fields.js";
import { probingKeys } from "./probing-config.js";
import { Zones } from "./zones-config.js";

export const MAX_CHECKS = 500;

export const exitCodes: z.ZodType<number[]> = listOf(numeric(z.int().min(0).max(255))).transform((codes) =>
  codes.length > 0 ? codes : [0],
);

export const CheckEntry = z.preprocess(
  (entry) => (typeof entry === "string" ? { command: entry } : entry),
  z.strictObject({
    name: filled.optional(),
    command: filled,
    runner: filled.optional(),
    cwd: innerPath.default(""),
    paths: namesOf(innerPath),
    env: z.record(z.string(), text).default({}),
    reports: namesOf(innerPath),
    services: namesOf(filled).unwrap().optional(),
    success_exit_codes: exitCodes,
    timeout_seconds: positive.optional(),
  }),
);
shorthands.add(CheckEntry, { form: "string" });
export type CheckEntry = z.infer<typeof CheckEntry>;

const ServiceEntry = z.strictObject({
  start: filled.optional(),
  ready: filled.optional(),
  stop: filled.optional(),
  ready_seconds: positive.default(60),
  user: filled.optional(),
});

/** What a repository says about judging it. The operator's config may say the same things. */
export const ProjectConfig = z.strictObject({
  checks: listOf(CheckEntry, MAX_CHECKS),
  setup: filled.optional(),
  build: filled.optional(),
  services: z.record(z.string(), ServiceEntry.prefault({})).default({}),
  env: z.record(z.string(), text).default({}),
  carry: namesOf(innerPath),
  timeout_seconds: positive.optional(),
  ...analysisKeys,
  ...probingKeys,
  policy: z
    .strictObject({
      protected_paths: namesOf(innerPath),
      large_diff_lines: count.optional(),
      zones: Zones.prefault({}),
      ...analysisPolicyKeys,
    })
    .prefault({}),
});
export type ProjectConfig = z.infer<typeof ProjectConfig>;

export const PROJECT_FILES = ["cbc.yaml", "cbc.yml"] as const;

export interface FoundConfig {
  /** The folder that holds the file. Its paths are relative to this. */
  folder: string;
  config: ProjectConfig;
}
