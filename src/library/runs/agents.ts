import { textOfCommand } from "../../agents/command.js";
import { parentTreeAgent } from "../../agents/existing.js";
import { watchedForOutsideWrites } from "../../agents/outside-writes.js";
import { AGENTS } from "../../agents/registry.js";
import type { AgentSpec } from "../../core/agent-spec.js";
import { UsageError } from "../../core/errors.js";
import { EXISTING_CHANGE_AGENT } from "../../core/forge/permission.js";
import { memoised } from "../../core/memoised.js";
import type { Agent } from "../../core/ports/agent.js";
import { type AgentSelection, builderSpec, type SecondRole, secondSpec } from "../contract/agent-choice.js";
import type { Order } from "../contract/order.js";
import type { OpenProject } from "../session/project.js";
import type { Session } from "../session/session.js";
import { symbolEditAgent } from "./symbol-edit.js";

const NO_ISOLATION =
  "Warning: there is no isolation, so the agent and its code can read and change all that you can. `cbc doctor` says why.";

export interface RunAgents {
  /** Passes each assignment to the agent that it names. */
  agent: Agent;
  /** Refuses a selection that has an agent which could not be run. Otherwise each is looked for when it is first needed. */
  checkAll(): void;
  isScripted(): boolean;
}

export function agentsFor(
  session: Session,
  project: OpenProject,
  { task, choices, symbolEdit }: Pick<Order, "task" | "choices" | "symbolEdit">,
  selection: AgentSelection,
  inPlace = false,
): RunAgents {
  const { variables } = session;
  const notice = (message: string): void => session.options.onNotice?.(message);
  const warnOnce = memoised(() => notice(NO_ISOLATION));
  const agentOf = (spec: AgentSpec): Agent => {
    const agent = AGENTS[spec.program](spec, variables, session.addSecrets);
    if (project.sandbox !== null || spec.program === "replay") return agent;
    const ownText = textOfCommand(spec, variables);
    const watched = inPlace ? agent : watchedForOutsideWrites(agent, project.objectStore, ownText, notice);
    return (assignment) => {
      warnOnce();
      return watched(assignment);
    };
  };
  const specOf = memoised((name: string) => builderSpec(session, name, task, choices, name === selection.agent));
  const builders = selection.gearbox?.agents ?? [selection.agent];
  const builder = memoised((name: string) => {
    if (name === EXISTING_CHANGE_AGENT) return parentTreeAgent(project.repository);
    return symbolEdit ? symbolEditAgent(project, symbolEdit) : agentOf(specOf(name));
  });
  const second = memoised((role: SecondRole, name: string) => agentOf(secondSpec(role, session, name, choices)));
  return {
    agent: async (assignment) => {
      const { role, agent: name } = assignment;
      return (role === "builder" ? builder(name) : second(role, name))(assignment).catch((error: unknown) => {
        // It may quote what the agent printed.
        if (error instanceof UsageError) error.message = session.redact(error.message);
        throw error;
      });
    },
    isScripted: () => builders.some((name) => specOf(name).program === "replay"),
    checkAll() {
      for (const name of builders) builder(name);
      if (selection.reviewer !== null) second("reviewer", selection.reviewer);
      if (selection.challenger) second("challenger", selection.challenger);
    },
  };
}
