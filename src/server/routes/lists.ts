import { z } from "zod";
import { unique } from "../../core/collections.js";
import { dayOf } from "../../core/days.js";
import { Cause, TaskState } from "../../core/ledger/events.js";
import { Tally } from "../../core/ledger/run-row.js";
import { Verdict } from "../../core/verdict/verdict.js";
import { runs } from "../../library/queries/queries.js";
import { RunPage, TaskPage } from "../shapes.js";
import { json, type Routes, whole } from "./describe.js";

const Filter = z.strictObject({
  state: z
    .union([TaskState, z.array(TaskState)])
    .optional()
    .describe("Repeat it for any of several."),
  verdict: Verdict.optional(),
  cause: Cause.optional(),
  repository: z.string().optional().describe("Its whole path."),
  q: z.string().optional().describe("Words, each of which is part of the title, the goal, the branch or an id."),
  figure: Tally.keyof().optional().describe("Only the runs behind this figure of GET /figures."),
  since: z.iso.date().optional().describe("The first day of `figure`, in UTC. Alone, it gives the runs begun since."),
  before: whole(1).optional(),
  limit: whole(1, 500).default(50),
});

export const lists: Routes = (app, { options }) => {
  async function page(
    { state, q, figure, since, limit, ...filter }: z.infer<typeof Filter>,
    latest: boolean,
  ): Promise<RunPage> {
    const states = state && unique([state].flat());
    const behind = (figure ?? since) ? { figure: figure ?? "runs", fromDay: since ?? dayOf(0) } : undefined;
    const rows = await runs({ ...options, ...filter, states, text: q, behind, latest, limit: limit + 1 });
    return { runs: rows.slice(0, limit), next_before: rows.length > limit ? (rows[limit - 1]?.seq ?? null) : null };
  }

  app.openapi(
    {
      method: "get",
      path: "/runs",
      operationId: "listRuns",
      summary: "Runs, newest first",
      request: { query: Filter },
      responses: json(RunPage),
    },
    async (c) => c.json(await page(c.req.valid("query"), false), 200),
  );

  app.openapi(
    {
      method: "get",
      path: "/tasks",
      operationId: "listTasks",
      summary: "Each task's latest run, newest first",
      request: { query: Filter },
      responses: json(TaskPage),
    },
    async (c) => {
      const { runs: tasks, next_before } = await page(c.req.valid("query"), true);
      return c.json({ tasks, next_before }, 200);
    },
  );
};
