import { z } from "zod";
import { ancestry, joinPath } from "../core/paths.js";
import type { Repository } from "../core/ports/repository.js";
import { analysisKeys, analysisPolicyKeys } from "./analysis-config.js";
import { parseFile } from "./document.js";
import { count, filled, innerPath, listOf, numeric, positive, shorthands, text } from "./fields.js";
import { probingKeys } from "./probing-config.js";
import { Zones } from "./zones-config.js";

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
    paths: listOf(innerPath),
    env: z.record(z.string(), text).default({}),
    reports: listOf(innerPath),
    services: listOf(filled).unwrap().optional(),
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
  checks: listOf(CheckEntry),
  setup: filled.optional(),
  build: filled.optional(),
  services: z.record(z.string(), ServiceEntry.prefault({})).default({}),
  env: z.record(z.string(), text).default({}),
  carry: listOf(innerPath),
  timeout_seconds: positive.optional(),
  ...analysisKeys,
  ...probingKeys,
  policy: z
    .strictObject({
      protected_paths: listOf(innerPath),
      large_diff_lines: count.optional(),
      zones: Zones.prefault({}),
      ...analysisPolicyKeys,
    })
    .prefault({}),
});
export type ProjectConfig = z.infer<typeof ProjectConfig>;

export const PROJECT_FILE = "cbc.yaml";

export interface FoundConfig {
  /** The folder that holds the file. Its paths are relative to this. */
  folder: string;
  config: ProjectConfig;
}

/** The nearest cbc.yaml at or above a folder, as a commit has it. */
export async function readProjectConfig(
  repository: Repository,
  commit: string,
  from: string,
): Promise<FoundConfig | null> {
  for (const folder of ancestry(from)) {
    const path = joinPath(folder, PROJECT_FILE);
    const content = await repository.read(commit, path);
    if (content !== null) return { folder, config: parseFile(content, path, ProjectConfig) };
  }
  return null;
}
