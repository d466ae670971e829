import type { AgentProgramName, AgentSpec } from "../core/agent-spec.js";
import type { Agent } from "../core/ports/agent.js";
import { acpAgent } from "./acp/agent.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { commandAgent } from "./command.js";
import { gemini } from "./gemini.js";
import { headlessAgent } from "./headless.js";
import type { AgentProgram, SecretListener, Variables } from "./program.js";
import { replayAgent } from "./replay.js";

/** Coding agents that may be installed, in the order in which one is chosen when none is named. */
export const PROGRAMS: readonly AgentProgram[] = [claude, codex, gemini];

/** Each refuses a spec that it could not run, before any work starts. */
export const AGENTS: Record<
  AgentProgramName,
  (spec: AgentSpec, variables: Variables, onSecrets: SecretListener) => Agent
> = {
  claude: (...args) => headlessAgent(claude, ...args),
  codex: (...args) => headlessAgent(codex, ...args),
  gemini: (...args) => headlessAgent(gemini, ...args),
  acp: acpAgent,
  command: commandAgent,
  replay: replayAgent,
};
