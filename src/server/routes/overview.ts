import { z } from "zod";
import { status } from "../../index.js";
import { namedAgents } from "../../library/contract/named-agents.js";
import { figures } from "../../library/queries/figures.js";
import { ledgerHead } from "../../library/queries/follow.js";
import { Choices, Figures, Status } from "../shapes.js";
import { json, type Routes, whole } from "./describe.js";

export const overview: Routes = (app, { options, repositories, worker }) => {
  app.openapi(
    {
      method: "get",
      path: "/status",
      operationId: "status",
      summary: "The queue, who works it, and how many tasks are in each state",
      responses: json(Status),
    },
    async (c) => {
      // Read first, so that a client which follows on from it misses nothing that the rest does not show.
      const head = await ledgerHead(options);
      const { queue, counts, abandoned } = await status({ ...options, states: ["running"] });
      return c.json({ queue, worker: worker(), counts, abandoned, head }, 200);
    },
  );

  app.openapi(
    {
      method: "get",
      path: "/figures",
      operationId: "figures",
      summary: "Runs, verdicts, unsafe claims, cost and time, by day",
      request: { query: z.object({ days: whole(1, 366).default(14) }) },
      responses: json(Figures),
    },
    async (c) => c.json(await figures(c.req.valid("query").days, options), 200),
  );

  app.openapi(
    {
      method: "get",
      path: "/choices",
      operationId: "choices",
      summary: "The repositories and agents that a request may name",
      responses: json(Choices),
    },
    async (c) => c.json({ repositories: [...repositories], agents: await namedAgents(options) }, 200),
  );
};
