import { z } from "zod";

export const AGENT_PROGRAMS = ["claude", "codex", "gemini", "acp", "command", "replay"] as const;
export type AgentProgramName = (typeof AGENT_PROGRAMS)[number];

export const AGENT_ROLES = ["builder", "reviewer", "challenger"] as const;
export type AgentRole = (typeof AGENT_ROLES)[number];

export const AGENT_TOOLS = ["read", "edit", "shell"] as const;
export type AgentTool = (typeof AGENT_TOOLS)[number];

export const CodexOptions = z.strictObject({
  model: z.string().optional(),
  sandbox: z.enum(["read-only", "workspace-write", "danger-full-access"]).optional(),
  profile: z.string().optional(),
  config_overrides: z.array(z.string()).default([]),
  add_dirs: z.array(z.string()).default([]),
  skip_git_repo_check: z.boolean().optional(),
  dangerously_bypass_approvals: z.boolean().optional(),
});
export type CodexOptions = z.infer<typeof CodexOptions>;

export interface ReplayEntry {
  summary: string;
  claimed_success: boolean;
  writes: { path: string; content: string; executable: boolean }[];
  deletes: string[];
}

/** An agent, as the operator and the task describe it. */
export interface AgentSpec {
  name: string;
  program: AgentProgramName;
  /** The program's file, where it is not on PATH under its usual name. */
  executable?: string;
  /** For `command`: a shell command that reads the prompt on standard input. For `acp`: one that speaks that protocol. */
  command?: string;
  model?: string;
  /** What it may use as a builder or challenger. A reviewer only ever reads. */
  tools: readonly AgentTool[];
  /** Of one call. */
  limits: { seconds?: number; cost_usd?: number };

  /** Further variables that the agent gets. */
  passEnv: readonly string[];
  /** Further paths that it may read. */
  expose: readonly string[];
  codex?: CodexOptions;
  /** For `replay`: each attempt's candidates. */
  replay?: ReplayEntry[][];
}

const HARMLESS_OVERRIDE = /^\s*model(_reasoning_effort|_reasoning_summary|_verbosity|_context_window)?\s*=/;

/** The options with which a task would give Codex more rights than we do. A profile or an override can set anything. */
export function rightsWidenedBy({
  sandbox,
  profile,
  config_overrides,
  add_dirs,
  dangerously_bypass_approvals,
}: CodexOptions): string[] {
  const widens = {
    sandbox: sandbox === "danger-full-access",
    profile: profile !== undefined,
    config_overrides: config_overrides.some((override) => !HARMLESS_OVERRIDE.test(override)),
    add_dirs: add_dirs.length > 0,
    dangerously_bypass_approvals: dangerously_bypass_approvals === true,
  };
  return Object.entries(widens).flatMap(([key, does]) => (does ? [`codex.${key}`] : []));
}
