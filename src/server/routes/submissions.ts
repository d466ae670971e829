// The two ways in which a request starts work. Neither takes a command, a file to read, or a limit.
import { z } from "zod";
import { Intent } from "../../core/contract.js";
import { messageOf } from "../../core/errors.js";
import { submit } from "../../index.js";
import { namedAgents } from "../../library/contract/named-agents.js";
import { startNow } from "../../library/queue/start-now.js";
import { submitProposal } from "../../library/runs/propose.js";
import { callerName } from "../callers.js";
import { Refusal } from "../problems.js";
import { chosenFolder, chosenRepository } from "../repositories.js";
import { Run, Started } from "../shapes.js";
import { body, filePath, json, personName, type Routes, repositoryName } from "./describe.js";

const common = {
  repository: repositoryName,
  by: personName,
  request_id: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe("Sent again with this id, the same request gives its first run."),
};

const Submission = z.strictObject({
  ...common,
  goal: z.string().trim().min(1),
  intent: Intent.optional().describe(
    "What the change claims, which chooses the evidence. The default is fix, but a change that lacks only a witness then waits for a person.",
  ),
  agent: z.string().optional().describe("One of those in GET /choices."),
});

const target = {
  ...common,
  path: filePath,
  symbol: z.string().min(1).describe("As GET /symbols names it."),
};
const Proposal = z.discriminatedUnion("action", [
  z.strictObject({ action: z.literal("delete"), ...target }),
  z.strictObject({ action: z.literal("refactor"), ...target, new_code: z.string().min(1) }),
]);

export const submissions: Routes = (app, { unscoped: options, repositories, keep, lastCall }) => {
  async function requireNamed(agent: string): Promise<void> {
    const agents = await namedAgents(options);
    if (agents.includes(agent)) return;
    throw new Refusal(
      403,
      `the operator's config names no builder "${agent}"`,
      `Leave \`agent\` out${agents.length > 0 ? `, or choose one of: ${agents.join(", ")}` : ""}.`,
    );
  }

  app.openapi(
    {
      method: "post",
      path: "/tasks",
      operationId: "submit",
      summary: "Queue a task",
      request: { body: body(Submission) },
      responses: json(Run, 201),
    },
    async (c) => {
      const { repository: name, goal, intent, agent, by: claimed, request_id: requestId } = c.req.valid("json");
      const repository = chosenRepository(repositories, name);
      if (agent !== undefined) await requireNamed(agent);
      const by = callerName(c.get("caller"), claimed);
      return c.json(
        await submit({ ...options, signal: lastCall, repository, goal, intent, agent, by, requestId }),
        201,
      );
    },
  );

  app.openapi(
    {
      method: "post",
      path: "/proposals",
      operationId: "propose",
      summary: "Delete or rewrite one symbol. It starts at once if the queue is open",
      request: { body: body(Proposal) },
      responses: json(Started, 202),
    },
    async (c) => {
      const proposal = c.req.valid("json");
      const repository = chosenFolder(repositories, proposal.repository);
      const symbol = `${proposal.path}::${proposal.symbol}`;
      const edit =
        proposal.action === "delete" ? { delete: symbol } : { refactor: symbol, newCode: { text: proposal.new_code } };
      const by = callerName(c.get("caller"), proposal.by);
      const { run_id, task_id } = await submitProposal({
        ...options,
        signal: lastCall,
        ...edit,
        repository,
        by,
        requestId: proposal.request_id,
      });
      // It needs no agent, so it does not wait behind the tasks that do.
      keep(startNow(task_id, options)).catch((error: unknown) =>
        options.onNotice?.(`A proposal failed: ${messageOf(error)}`),
      );
      return c.json({ run_id, task_id }, 202);
    },
  );
};
