import { dirname, resolve } from "node:path";
import { z } from "zod";
import { INTENTS } from "../core/contract.js";
import { parseFile } from "./document.js";
import {
  anyPath,
  choice,
  count,
  filled,
  flag,
  innerPath,
  listOf,
  namesOf,
  positive,
  shorthands,
  text,
} from "./fields.js";
import { PropertyEntry } from "./probing-config.js";
import { exitCodes, MAX_CHECKS } from "./project-config.js";
import { readText } from "./text-file.js";

const Oracle = z.preprocess(
  (entry) => (typeof entry === "string" ? { command: entry } : entry),
  z
    .strictObject({
      name: filled.optional(),
      kind: choice(["shell", "pytest", "python"]).default("shell"),
      command: text.default(""),
      success_exit_codes: exitCodes,
    })
    .refine(({ kind, command }) => kind === "pytest" || command.trim() !== "", {
      error: "it has no command",
      params: { hint: "Add `command`." },
    }),
);

shorthands.add(Oracle, { form: "string" });

const Verification = z.strictObject({
  lint_command: filled.optional(),
  typecheck_enabled: flag.optional(),
  typecheck_command: filled.optional(),
  coverage_enabled: flag.optional(),
  coverage_command: filled.optional(),
  crosshair_enabled: flag.optional(),
  crosshair_command: filled.optional(),
  mutation_enabled: flag.optional(),
  mutation_command: filled.optional(),
});

const overrides = z.preprocess(
  (value) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.entries(value).map(([key, setting]) => `${key}=${JSON.stringify(setting)}`)
      : value,
  listOf(filled),
);

shorthands.add(overrides, { form: "object" });

const Codex = z.strictObject({
  model: filled.optional(),
  sandbox: choice(["read-only", "workspace-write", "danger-full-access"]).optional(),
  profile: filled.optional(),
  config_overrides: overrides,
  add_dirs: namesOf(anyPath),
  skip_git_repo_check: flag.optional(),
  dangerously_bypass_approvals: flag.optional(),
});

/** A file, a test's title, or both with `::` between. A backslash in a title is part of it. */
const testName = filled.transform((name) =>
  name.replace(/^[\w.*/\\-]+(\.\w+|\*)(?=$|::)/, (path) => path.replaceAll("\\", "/")),
);

export const Task = z.strictObject({
  task_id: filled
    .refine((id) => /^\w[\w.-]{0,99}$/.test(id), {
      error: "it cannot be part of a branch's name",
      params: { hint: "Use letters, digits, _, . and -." },
    })
    .optional(),
  title: filled.optional(),
  prompt: filled,
  workspace: anyPath.default("."),
  intent: choice(INTENTS).default("change"),
  allowed_files: namesOf(innerPath),
  oracles: listOf(Oracle, MAX_CHECKS),
  required_checks: namesOf(filled),
  may_change_tests: namesOf(testName),
  holdout: namesOf(anyPath),
  doubt_points: listOf(text),
  review_checks: listOf(text),
  adapter: filled.optional(),
  replay_file: anyPath.optional(),
  retry_budget: count.optional(),
  timeout_seconds: positive.optional(),
  max_wall_seconds_per_attempt: positive.optional(),
  tags: listOf(text),
  metadata: z.record(z.string(), z.json().default(null)).default({}),
  verification: Verification.prefault({}),
  hypothesis: PropertyEntry.optional(),
  codex: Codex.optional(),
});

/** A task, and the folder of the file that it came from. Paths outside the workspace are absolute. */
export type Task = z.infer<typeof Task> & { folder?: string };

export function readTaskFile(file: string): Task {
  const task = parseFile(readText(file, "task file"), file, Task);
  const folder = dirname(resolve(file));
  const beside = (path: string): string => resolve(folder, path);
  return {
    ...task,
    folder,
    workspace: beside(task.workspace),
    holdout: task.holdout.map(beside),
    replay_file: task.replay_file && beside(task.replay_file),
    codex: task.codex && { ...task.codex, add_dirs: task.codex.add_dirs.map(beside) },
  };
}
