import { textOfCommand } from "../agents/command.js";
import { filesAsFound } from "../agents/existing.js";
import { AGENTS } from "../agents/registry.js";
import { watchedForTrespass } from "../agents/trespass.js";
import type { AgentSpec } from "../core/agent-spec.js";
import { EXISTING } from "../core/forge/leave.js";
import { memoised } from "../core/memoised.js";
import type { Agent } from "../core/ports/agent.js";
import { builderSpec, type Crew, reviewerSpec } from "./agent-choice.js";
import type { Order } from "./order.js";
import type { Session } from "./session.js";
import type { Site } from "./site.js";

export interface Staff {
  /** Passes each assignment to the agent that it names. */
  agent: Agent;
  /** Refuses a crew that has an agent which could not be run. Otherwise each is looked for when it is first needed. */
  checkAll(): void;
  isScripted(): boolean;
}

export function staffFor(session: Session, site: Site, { task, choices }: Order, crew: Crew, inPlace = false): Staff {
  const { variables } = session;
  const agentOf = (spec: AgentSpec): Agent => {
    const agent = AGENTS[spec.program](spec, variables);
    const canTrespass = site.sandbox === null && !inPlace && spec.program !== "replay";
    return canTrespass ? watchedForTrespass(agent, site.shadow, textOfCommand(spec, variables)) : agent;
  };
  const specOf = memoised((name: string) => builderSpec(session, name, task, choices, name === crew.agent));
  const builders = crew.gearbox?.agents ?? [crew.agent];
  const builder = memoised((name: string) =>
    name === EXISTING ? filesAsFound(site.repository) : agentOf(specOf(name)),
  );
  const reviewer = memoised((name: string) => agentOf(reviewerSpec(session, name, choices)));
  return {
    agent: (assignment) => (assignment.answerSchema ? reviewer : builder)(assignment.agent)(assignment),
    isScripted: () => builders.some((name) => specOf(name).program === "replay"),
    checkAll() {
      for (const name of builders) builder(name);
      if (crew.reviewer !== null) reviewer(crew.reviewer);
    },
  };
}
