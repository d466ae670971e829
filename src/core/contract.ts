import { z } from "zod";
import { Analysis } from "./analysis.js";
import { Challenger } from "./challenge/facts.js";
import { DELIVERY_LEVELS, Destination } from "./forge/destination.js";
import { IssueLink } from "./forge/issue.js";
import { LeftOut } from "./left-out.js";
import { Probing } from "./probing.js";
import { Gearbox } from "./run/gearbox.js";
import { Thresholds } from "./verdict/zone.js";

export const INTENTS = ["change", "fix", "refactor", "delete"] as const;
export const Intent = z.enum(INTENTS);
export type Intent = z.infer<typeof Intent>;

export const Service = z.strictObject({
  name: z.string(),
  start: z.string().nullable(),
  ready: z.string().nullable(),
  stop: z.string().nullable(),
  ready_seconds: z.number(),
  /** Who runs it where cbc is root and has no sandbox. */
  user: z.string().optional(),
});
export type Service = z.infer<typeof Service>;

/** A command that judges a tree. It comes from the base or the operator, never from a candidate. */
export const Check = z.strictObject({
  name: z.string(),
  command: z.string(),
  runner: z.string(),
  /** An oracle must pass outright. A detected check that cannot run on the base is passed over; a declared one is not. */
  origin: z.enum(["oracle", "declared", "detected"]),
  cwd: z.string(),
  /** The check runs only for a change that touches one of these. Empty means always. */
  paths: z.array(z.string()),
  env: z.record(z.string(), z.string()),
  success_exit_codes: z.array(z.int()),
  timeout_seconds: z.number(),
  /** Globs of the JUnit XML or TAP files that the command writes. */
  reports: z.array(z.string()),
  services: z.array(Service),
});
export type Check = z.infer<typeof Check>;

export const Policy = z.strictObject({
  protected_paths: z.array(z.string()),
  large_diff_lines: z.int(),
  zones: Thresholds,
});
export type Policy = z.infer<typeof Policy>;

const limit = z.number().nullable().default(null);

export const Budget = z.strictObject({
  attempts: z.int().min(1),
  seconds_per_attempt: z.number().positive(),
  /** These three hold for the whole task, over all of its runs. Tokens count where an agent reports no cost. */
  cost_usd: z.number().nullable(),
  tokens: limit,
  seconds: limit,
  /** These hold for all tasks together. */
  daily_cost_usd: limit,
  daily_tokens: limit,
});
export type Budget = z.infer<typeof Budget>;

/** What a tree needs around it before a check can run. */
export const Environment = z.strictObject({
  isolated: z.boolean(),
  /** The sandbox gives a check no ports of its own. */
  shares_ports: z.literal(true).optional(),
  network: z.boolean(),
  setup: z.string().nullable(),
  build: z.string().nullable(),
  /** Ignored files that the checks need, beyond the dependencies and generated sources that are found unasked. */
  carry: z.array(z.string()),
  /** Where it is set, checks run in ConTree, on this image. */
  contree_image: z.string().optional(),
});
export type Environment = z.infer<typeof Environment>;

/** The earlier task that a task builds on, and is never delivered before. */
export const Dependency = z.strictObject({
  task_id: z.string(),
  /** That task's change, as this run's base holds it. Absent until the task has one to start from. */
  tree: z.string().optional(),
  /** That task's branch on the forge, at which this one's pull request aims. */
  branch: z.string().optional(),
  /** Where it builds on that task only to avoid a conflict: the commit to go back to if that one ends unmerged. */
  fallback: z.string().optional(),
});
export type Dependency = z.infer<typeof Dependency>;

/** Everything that a run is judged under, frozen when it starts. Paths are relative to the repository's root. */
export const Contract = z.strictObject({
  repository: z.string(),
  /** The folder of the repository that the task is about. */
  folder: z.string(),
  base: z.string(),
  base_has_uncommitted_work: z.boolean(),
  /** Files of the user's that are in no tree of the run. */
  left_out: z.array(LeftOut).optional(),
  title: z.string(),
  goal: z.string(),
  /** The issue that the goal quotes, and that the change closes. */
  issue: IssueLink.optional(),
  intent: Intent,
  /** Nobody named the intent, so a change that lacks only a witness goes to a person. */
  intent_is_assumed: z.literal(true).optional(),
  allowed_files: z.array(z.string()),
  /** The files of a symbol edit. If one is RED, the edit is refused. */
  targets: z.array(z.string()),
  /** The operator lets an agent start on a protected path. The change still goes to a person. */
  allow_protected: z.boolean(),
  may_change_tests: z.array(z.string()),
  checks: z.array(Check),
  required_checks: z.array(z.string()),
  /** Tests that no agent sees: where each goes in the tree, and the blob of its text. */
  holdout: z.array(z.strictObject({ path: z.string(), blob: z.string() })),
  environment: Environment,
  analysis: Analysis,
  probing: Probing,
  policy: Policy,
  budget: Budget,
  agent: z.string(),
  /** Null under the sequential controller. */
  gearbox: Gearbox.nullable().default(null),
  /** Null where a person reviews. */
  reviewer: z.string().nullable().default(null),
  /** Where it is set, a second agent writes tests from the goal, and a change that fails one waits for a person. */
  challenger: Challenger.optional(),
  /** After this many failed attempts, the reviewer is asked for a diagnosis. */
  diagnose_after: z.int().nullable().default(null),
  /** A run that is refuted to the end is queued once more. */
  remediate: z.boolean().default(false),

  doubt_points: z.array(z.string()),
  program_text: z.string(),
  agent_instructions: z.string(),
  /** The run judges a change that exists, reports its decision and acts on none of it. */
  advisory: z.boolean(),
  /** The run is part of a comparison. It retries, and acts on no other decision. */
  experiment: z.boolean().default(false),
  delivery: z.enum(DELIVERY_LEVELS),
  /** Only where delivery goes beyond a branch. */
  forge: Destination.optional(),
  /** The local branch that the task was started on, which `merge` brings its change into. */
  target: z.string().optional(),
  after: Dependency.optional(),
});
export type Contract = z.infer<typeof Contract>;

/** In the draft of a queued run, for whichever agent its worker finds. */
export const ANY_AGENT = "any";
