import type { AgentRole } from "../agent-spec.js";
import type { Contract } from "../contract.js";
import type { AgentReport } from "../ledger/events.js";
import type { LeftOut } from "../left-out.js";
import type { Workspaces } from "./workspace.js";

export interface Assignment {
  contract: Contract;
  /** The name of the agent that is to do it. */
  agent: string;
  role: AgentRole;
  attempt: number;
  /** The attempts of the task's earlier runs. */
  attemptsBefore: number;
  lane: number;
  /** For a reviewer, who may only read: the JSON Schema of its answer. Null for the others. */
  answerSchema: Record<string, unknown> | null;

  prompt: string;
  /** The commit to start from. */
  parent: string;
  workspaces: Workspaces;
  /** Null where there is no limit. */
  costLeftUsd: number | null;
  /** Aborts at the attempt's deadline, and on an interrupt. */
  signal: AbortSignal;
}

export interface Turn {
  report: AgentReport;
  transcript: string;
  /** The files as the agent left them, whatever it said about them. */
  tree: string;
  /** Its edits that the tree cannot hold. */
  leftOut?: LeftOut[];
  /** Its last message, whole. */
  reply?: string;
}

/** Whatever authors a candidate. A failure of the agent is an outcome in the report, not a rejection. */
export type Agent = (assignment: Assignment) => Promise<Turn>;
