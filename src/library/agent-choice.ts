import { PROGRAMS } from "../agents/registry.js";
import { nearest } from "../config/nearest.js";
import { readReplayFile } from "../config/replay-file.js";
import type { Task } from "../config/task-file.js";
import { AGENT_PROGRAMS, type AgentSpec, rightsWidenedBy } from "../core/agent-spec.js";
import { unique } from "../core/collections.js";
import { UsageError } from "../core/errors.js";
import { findProgram } from "../system/process.js";
import type { Session } from "./session.js";

export interface AgentOptions {
  /** A program, or an agent that the operator's config names. */
  agent?: string;
  /** The shell command of the `command` agent. */
  agentCommand?: string;
  model?: string;
  replayFile?: string;
  allowDangerousCodex?: boolean;
}

/** The agent that the flags name, or else the task, the config, or what is installed. */
export function chooseAgent(session: Session, task: Task, options: AgentOptions): AgentSpec {
  const { config } = session;
  const replayFile = options.replayFile ?? task.replay_file;
  const implied = options.agentCommand ? "command" : options.replayFile ? "replay" : undefined;
  const name =
    options.agent ?? implied ?? task.adapter ?? (replayFile ? "replay" : config.agent) ?? installedAgent(session);
  const entry = config.agents[name];
  const program = entry?.program ?? AGENT_PROGRAMS.find((known) => known === name.toLowerCase());
  if (!program) {
    const known = unique([...AGENT_PROGRAMS, ...Object.keys(config.agents)]);
    throw new UsageError(
      `there is no agent "${name}"`,
      `Did you mean "${nearest(name, known)}"? The agents are: ${known.join(", ")}.`,
    );
  }

  const widened = program === "codex" && task.codex ? rightsWidenedBy(task.codex) : [];
  if (widened.length > 0 && !options.allowDangerousCodex) {
    throw new UsageError(
      `the task widens Codex's rights with ${widened.join(", ")}`,
      "Remove that from the task, or pass --allow-dangerous-codex if you trust it.",
    );
  }
  return {
    name,
    program,
    executable: entry?.executable,
    command: options.agentCommand ?? entry?.command,
    model: options.model ?? (program === "codex" ? task.codex?.model : undefined) ?? entry?.model,
    passEnv: entry?.pass_env ?? [],
    expose: entry?.expose ?? [],
    codex: task.codex,
    replay: program === "replay" && replayFile ? readReplayFile(replayFile) : undefined,
  };
}

function installedAgent({ variables }: Session): string {
  const installed = PROGRAMS.find(({ name }) => findProgram(name, variables.PATH));
  if (installed) return installed.name;
  throw new UsageError(
    "no coding agent was found on PATH",
    `Install one of ${PROGRAMS.map(({ name }) => name).join(", ")}, or give any program with --agent-command.`,
  );
}
