import { z } from "zod";
import { AGENT_PROGRAMS, AGENT_ROLES, AGENT_TOOLS } from "../core/agent-spec.js";
import { CONTROLLERS } from "../core/options.js";
import { amount, anyPath, choice, count, filled, flag, listOf, numeric, positive } from "./fields.js";
import { passedVariable } from "./forge-config.js";

/** An agent that the operator names. A task can pick one, and can neither make one nor change it. */
export const AgentEntry = z.strictObject({
  program: choice(AGENT_PROGRAMS).optional(),
  executable: filled.optional(),
  command: filled.optional(),
  model: filled.optional(),
  roles: listOf(choice(AGENT_ROLES)).unwrap().optional(),
  tools: listOf(choice(AGENT_TOOLS)).unwrap().optional(),
  limits: z.strictObject({ seconds: positive.optional(), cost_usd: positive.optional() }).prefault({}),
  pass_env: listOf(passedVariable),
  expose: listOf(anyPath),
});
export type AgentEntry = z.infer<typeof AgentEntry>;

export const MAX_CANDIDATES = 16;

const weight = amount.optional();

export const agentKeys = {
  agent: filled.optional(),
  agents: z.record(z.string(), AgentEntry.prefault({})).default({}),
  reviewer: filled.optional(),
  challenger: filled.optional(),
  diagnose_after: numeric(z.int().min(0)).default(2),
  controller: choice(CONTROLLERS).optional(),
  gearbox: z
    .strictObject({
      candidates: numeric(z.int().min(1).max(MAX_CANDIDATES)).optional(),
      agents: listOf(filled),
      first_verified: flag.default(false),
      weights: z
        .strictObject({ checks_passed: weight, unsafe_claims: weight, files_changed: weight, lines_changed: weight })
        .prefault({}),
    })
    .prefault({}),
  budget: z
    .strictObject({
      attempts: count.optional(),
      seconds_per_attempt: positive.optional(),
      seconds: positive.optional(),
      cost_usd: positive.optional(),
      tokens: count.optional(),
      challenge_seconds: positive.optional(),
      challenge_cost_usd: positive.optional(),
      daily_cost_usd: positive.optional(),
      daily_tokens: count.optional(),
    })
    .prefault({}),
};
