import { join } from "node:path";
import type { AgentSpec } from "../../core/agent-spec.js";
import type { Agent } from "../../core/ports/agent.js";
import { MAX_TIMER_MS } from "../../system/process/process.js";
import { shellCommandOf } from "../command.js";
import { costLimitOf, PURPOSES, type SecretListener, timeoutOf, type Variables } from "../program.js";

/** Any program that speaks the Agent Client Protocol on its standard input and output. */
export function acpAgent(spec: AgentSpec, variables: Variables, onSecrets: SecretListener): Agent {
  const commandFor = shellCommandOf(spec, variables, onSecrets);

  return (assignment) =>
    assignment.workspaces.use(PURPOSES[assignment.role], assignment.parent, async (workspace) => {
      const { promptAgent } = await import("./session.js");
      const { root, isolated } = workspace;
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), Math.min(timeoutOf(spec.limits), MAX_TIMER_MS));
      const turn = await promptAgent({
        prompt: assignment.prompt,
        model: spec.model,
        rights: {
          tools: assignment.answerSchema ? [] : spec.tools,
          root,
          cwd: join(root, assignment.contract.folder),
          isolated,
        },
        maxCostUsd: costLimitOf(spec, assignment),
        signal: AbortSignal.any([assignment.signal, deadline.signal]),
        run: (streams) => workspace.run({ ...commandFor(assignment), ...streams, timeoutMs: Number.POSITIVE_INFINITY }),
      }).finally(() => clearTimeout(timer));
      return { ...turn, ...(await workspace.snapshot()) };
    });
}
