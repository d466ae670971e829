import type { AgentRole, AgentSpec } from "../core/agent-spec.js";
import type { AgentReport } from "../core/ledger/events.js";
import type { Assignment } from "../core/ports/agent.js";
import type { Exit, Purpose, Workspace } from "../core/ports/workspace.js";
import type { Usage } from "../core/run/usage.js";

export type Variables = Readonly<Record<string, string | undefined>>;

/** Hears of credentials that an agent can read, so that no output shows them. */
export type SecretListener = (secrets: readonly string[]) => void;

/** What differs between coding agents that run headless and print JSON lines. */
export interface AgentProgram {
  /** The usual name of its executable. */
  name: string;
  install: string;
  login: Login;
  /** Whether it gets this variable from our environment: its logins and endpoints, and nothing else. */
  takes(name: string, variables: Variables, loginFolder: string): boolean;
  /** The part of its login that is neither among our variables nor in its own folder. */
  outsideLogin?(context: LoginContext): OutsideLogin | Promise<OutsideLogin>;
  /** Whether these variables have each call billed. If not, a subscription pays, and the cost is notional. */
  isMetered?(variables: Variables): boolean;
  launch(setting: LaunchSettings): Promise<Invocation>;
  /** A fresh reader for one run's events. */
  reader(): EventReader;
}

export interface Login {
  /** The variable that moves its files, and where they lie below that folder and below the home folder. */
  variable: string;
  belowVariable: string;
  belowHome: string;
  /** Files that hold a subscription's tokens. The program rewrites them when it refreshes one. */
  credentials: readonly string[];
  /** Variables, any one of which is a login. */
  keys: readonly string[];
  /** When the token in a credentials file runs out, given that file's JSON. */
  expiresAtMs?(credentials: unknown): number | undefined;
  /** Its settings files, and the part of one that is about logging in and choosing a model. */
  settings?: { files: RegExp; essentials: (text: string) => string };
  /** Adds the variables that it would take from the user's files. */
  withStoredVariables?(variables: Variables, folder: string): Variables;
}

export interface LoginContext {
  variables: Variables;
  folder: string;
  workspace: Pick<Workspace, "scratch" | "isolated">;
  signal: AbortSignal;
}

export interface OutsideLogin {
  env?: Record<string, string>;
  /** Files and folders with credentials. */
  reads?: readonly string[];
}

export interface LaunchSettings {
  spec: AgentSpec;
  assignment: Assignment;
  workspace: Workspace;
  /** Runs the program itself with other arguments, confined as it will be. */
  probe: (args: readonly string[]) => Promise<Exit>;
}

export interface Invocation {
  args: string[];
  env?: Record<string, string>;
  writes?: readonly string[];
}

export interface EventReader {
  /** Takes one event, of any shape. True once nothing that follows can matter. */
  take(event: unknown): boolean;
  /** Null if the program never said how its turn ended. */
  report(exit: Exit): AgentReport | null;
  /** Its last message, whole, or its structured answer as JSON. */
  reply(): string;
  /** What it was seen to use, for a turn that ended with no report. */
  usageSoFar?(): Usage | null;
}

/** The kind of workspace that each role works in. */
export const PURPOSES: Record<AgentRole, Purpose> = { builder: "author", reviewer: "review", challenger: "challenge" };

/** How long a program may linger after its last word. Some never exit. */
export const GRACE_MS = 3000;

export function costLimitOf({ limits }: AgentSpec, { costLeftUsd }: Assignment): number {
  return Math.min(costLeftUsd ?? Number.POSITIVE_INFINITY, limits.cost_usd ?? Number.POSITIVE_INFINITY);
}

export function timeoutOf({ seconds = Number.POSITIVE_INFINITY }: AgentSpec["limits"]): number {
  return seconds * 1000;
}
