import { unique } from "../../core/collections.js";
import { type Options, withSession } from "../session/session.js";

/** The builders that the operator's config names, its default first. */
export function namedAgents(options: Options = {}): Promise<string[]> {
  return withSession(options, async ({ config: { agent, agents } }) =>
    unique([...(agent ? [agent] : []), ...Object.keys(agents)]).filter(
      (name) => agents[name]?.roles?.includes("builder") ?? true,
    ),
  );
}
