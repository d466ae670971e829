import { loginSeen } from "../../agents/login.js";
import { PROGRAMS } from "../../agents/registry.js";
import { MAX_CANDIDATES } from "../../config/agents-config.js";
import { nearest } from "../../config/nearest.js";
import { readReplayFile } from "../../config/replay-file.js";
import type { Task } from "../../config/task-file.js";
import { AGENT_PROGRAMS, AGENT_TOOLS, type AgentRole, type AgentSpec, rightsWidenedBy } from "../../core/agent-spec.js";
import { unique } from "../../core/collections.js";
import type { Contract } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { kindOf } from "../../core/file-kind.js";
import type { AgentOptions } from "../../core/options.js";
import { isWithin } from "../../core/paths.js";
import { DEFAULT_WEIGHTS } from "../../core/run/gearbox.js";
import { findProgram } from "../../system/process/process.js";
import type { Session } from "../session/session.js";

/** Who works on a run. */
export type AgentSelection = Pick<Contract, "agent" | "gearbox" | "reviewer"> & { challenger?: string };

export type SecondRole = Exclude<AgentRole, "builder">;

export class NoAgentError extends UsageError {}

const DEFAULT_CANDIDATES = 3;

/** The agents that the flags name, or else the task, the config, or what is installed. */
export function selectAgents(session: Session, task: Task, options: AgentOptions): AgentSelection {
  const { config } = session;
  const controller =
    options.controller ?? ((options.candidates ?? 1) > 1 || options.firstVerified ? "gearbox" : config.controller);
  const implied = options.agentCommand ? "command" : options.replayFile ? "replay" : undefined;
  const named = options.agent ?? implied ?? task.adapter ?? (task.replay_file && "replay");
  const shared =
    controller === "gearbox" && config.gearbox.agents.length > 0 ? config.gearbox.agents.join() : undefined;
  const names = (named ?? shared ?? config.agent ?? installedAgent(session)).split(",").map((name) => name.trim());
  const [agent = ""] = names;
  const builders = names.map((name) => builderSpec(session, name, task, options, name === agent));
  const idle = builders.find(lacksCommand);
  if (idle)
    throw new UsageError(
      `the agent "${idle.name}" has no command`,
      `Give one with --agent-command, or as agents.${idle.name}.command in your config.yaml.`,
    );
  const others = chooseSecondAgents(session, task, builders, options);

  if (controller === "sequential" && Math.max(names.length, options.candidates ?? 1) > 1)
    throw new UsageError("the sequential controller has one candidate an attempt", "Use --controller gearbox.");
  if (controller !== "gearbox" && names.length === 1) return { agent, gearbox: null, ...others };

  const scripted = Math.max(1, ...(builders[0]?.replay ?? []).map((candidates) => candidates.length));
  const length =
    options.candidates ??
    config.gearbox.candidates ??
    [names.length, scripted].find((n) => n > 1) ??
    DEFAULT_CANDIDATES;
  if (length > MAX_CANDIDATES)
    throw new UsageError(`${length} candidates are too many to run at once`, `Use ${MAX_CANDIDATES} or fewer.`);
  const gearbox = {
    agents: Array.from({ length }, (_, index) => names[index % names.length] ?? agent),
    first_verified: options.firstVerified ?? config.gearbox.first_verified,
    weights: { ...DEFAULT_WEIGHTS, ...config.gearbox.weights },
  };
  return { agent, gearbox, ...others };
}

function lacksCommand({ program, command }: AgentSpec): boolean {
  return (program === "command" || program === "acp") && !command;
}

export function selectionIn({ agent, gearbox, reviewer, challenger }: Contract): AgentSelection {
  return { agent, gearbox, reviewer, challenger: challenger?.agent };
}

/** The agent that the flags or the config give this role. Null for `none`, and undefined where they name nobody. */
export function namedFor(
  role: SecondRole,
  session: Pick<Session, "config">,
  options: AgentOptions,
  builders: readonly AgentSpec[] = [],
): string | null | undefined {
  const { config } = session;
  const named = options[role] ?? (options[`${role}Command`] ? "command" : config[role]);
  if (named?.toLowerCase() === "none") return null;
  if (named !== undefined) return secondSpec(role, session, named, options).name;
  const appointed = Object.keys(config.agents).filter((name) => config.agents[name]?.roles?.includes(role));
  const programOf = ({ program, command }: AgentSpec): string | undefined => (program === "acp" ? command : program);
  const isOtherProgram = (name: string): boolean =>
    !builders.map(programOf).includes(programOf(secondSpec(role, session, name, options)));
  return appointed.find(isOtherProgram) ?? appointed[0];
}

/** An agent of another maker where there is one, and else the builder's own program. */
function installedFor(role: SecondRole, { config, variables }: Session, builders: readonly AgentSpec[]): string | null {
  const programs = builders.map(({ program }) => program as string);
  const mayHaveRole = (name: string): boolean => config.agents[name]?.roles?.includes(role) ?? true;
  // A scripted run calls no model that the operator has not named.
  if (programs.includes("replay")) return null;
  const other = PROGRAMS.find(
    ({ name, login }) =>
      !programs.includes(name) && mayHaveRole(name) && findProgram(name, variables.PATH) && loginSeen(login, variables),
  );
  return other?.name ?? builders.find(({ name, program }) => program !== "command" && mayHaveRole(name))?.name ?? null;
}

function chooseSecondAgents(
  session: Session,
  { allowed_files }: Task,
  builders: readonly AgentSpec[],
  options: AgentOptions,
): Pick<AgentSelection, SecondRole> {
  const choose = (role: SecondRole, isWanted: boolean): string | null => {
    const named = namedFor(role, session, options, builders);
    return named === undefined && isWanted ? installedFor(role, session, builders) : (named ?? null);
  };
  const isRealAgent = builders.some(({ program }) => program !== "command" && program !== "replay");
  const isNeverShipped = (path: string): boolean => ["docs", "test"].includes(kindOf(path)) || isWithin("docs", path);
  const mayEditShippedCode = allowed_files.length === 0 || !allowed_files.every(isNeverShipped);
  return {
    reviewer: choose("reviewer", true),
    challenger: choose("challenger", isRealAgent && mayEditShippedCode) ?? undefined,
  };
}

/** `--model` and `--agent-command` are about the first builder. */
export function builderSpec(
  session: Session,
  name: string,
  task: Task,
  options: AgentOptions,
  isFirst: boolean,
): AgentSpec {
  const spec = specOf(session, name, "builder");
  const codex = spec.program === "codex" ? task.codex : undefined;
  const widened = codex ? rightsWidenedBy(codex) : [];
  if (widened.length > 0 && !options.allowDangerousCodex) {
    throw new UsageError(
      `the task widens Codex's rights with ${widened.join(", ")}`,
      "Remove that from the task, or pass --allow-dangerous-codex if you trust it.",
    );
  }
  const replayFile = options.replayFile ?? task.replay_file;
  return {
    ...spec,
    command: (isFirst || name === "command" ? options.agentCommand : undefined) ?? spec.command,
    model: (isFirst ? options.model : undefined) ?? spec.model ?? codex?.model,
    codex,
    replay: spec.program === "replay" && replayFile ? readReplayFile(replayFile) : undefined,
  };
}

/** Nothing of it comes from the task. */
export function secondSpec(
  role: SecondRole,
  session: Pick<Session, "config">,
  name: string,
  options: AgentOptions,
): AgentSpec {
  const spec = specOf(session, name, role);
  const remedy = `Name another ${role}, or give one with --${role}-command.`;
  if (spec.program === "replay") throw new UsageError(`a replay file cannot be a ${role}`, remedy);
  // An agent of the protocol can take each role, under the builder's command.
  const builderCommand = spec.program === "acp" ? options.agentCommand : undefined;
  const second = { ...spec, command: options[`${role}Command`] ?? spec.command ?? builderCommand };
  if (lacksCommand(second)) throw new UsageError(`the ${role} "${name}" has no command`, remedy);
  return second;
}

function specOf({ config }: Pick<Session, "config">, name: string, role: AgentRole): AgentSpec {
  const entry = Object.hasOwn(config.agents, name) ? config.agents[name] : undefined;
  const program = entry?.program ?? AGENT_PROGRAMS.find((known) => known === name.toLowerCase());
  if (entry && !program)
    throw new UsageError(
      `the agent "${name}" has no program`,
      `Set agents.${name}.program to one of: ${AGENT_PROGRAMS.join(", ")}.`,
    );
  if (!program) {
    const known = unique([...AGENT_PROGRAMS, ...Object.keys(config.agents)]);
    throw new UsageError(
      `there is no agent "${name}"`,
      `Did you mean "${nearest(name, known)}"? The agents are: ${known.join(", ")}.`,
    );
  }
  // Another letter case must not get round what the operator said of that program.
  const own = entry ?? config.agents[program];
  if (own?.roles && !own.roles.includes(role))
    throw new UsageError(
      `the agent "${name}" may not be a ${role}`,
      `Pick another, or add that to its \`roles\` in your config.`,
    );
  return {
    name,
    program,
    executable: own?.executable,
    command: own?.command,
    model: own?.model,
    tools: own?.tools ?? AGENT_TOOLS,
    limits: own?.limits ?? {},
    passEnv: own?.pass_env ?? [],
    expose: own?.expose ?? [],
  };
}

function installedAgent({ config, variables }: Session): string {
  const appointed = Object.keys(config.agents).find((name) => config.agents[name]?.roles?.includes("builder"));
  const installed = PROGRAMS.find(({ name }) => !config.agents[name]?.roles && findProgram(name, variables.PATH));
  const name = appointed ?? installed?.name;
  if (name !== undefined) return name;
  throw new NoAgentError(
    "no coding agent was found on PATH",
    `Install one of ${PROGRAMS.map((program) => program.name).join(", ")}, or name any program: under \`agents\` in your config, or with --agent-command when you give the task.`,
  );
}
