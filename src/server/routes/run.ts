import { z } from "zod";
import { publicEvent } from "../../core/ledger/attestation.js";
import { logs, show } from "../../index.js";
import { redactedDiff } from "../../library/queries/diff.js";
import { runEvents, runText } from "../../library/queries/run-record.js";
import { Event, Logs, Run } from "../shapes.js";
import { byId, json, type Routes, text } from "./describe.js";

export const run: Routes = (app, { options }) => {
  const about = { method: "get", request: { params: byId } } as const;

  for (const noun of ["Run", "Task"])
    app.openapi(
      {
        ...about,
        path: `/${noun.toLowerCase()}s/{id}`,
        operationId: `show${noun}`,
        summary: "Where a run stands, and which controls apply to it",
        responses: json(Run),
      },
      async (c) => c.json(await show(c.req.valid("param").id, options), 200),
    );

  app.openapi(
    {
      ...about,
      path: "/runs/{id}/events",
      operationId: "runEvents",
      summary: "A run's events, oldest first",
      responses: json(z.object({ events: z.array(Event) })),
    },
    async (c) => c.json({ events: (await runEvents(c.req.valid("param").id, options)).map(publicEvent) }, 200),
  );

  app.openapi(
    {
      ...about,
      path: "/runs/{id}/diff",
      operationId: "runDiff",
      summary: "The patch of a run's last candidate",
      request: {
        params: byId,
        query: z.object({
          since: z.enum(["review"]).optional().describe("Only what a revision changed since its reviewer's last look."),
        }),
      },
      responses: text("text/plain", "With its secrets hidden. `cbc diff` gives the exact bytes."),
    },
    async (c) => {
      const sinceReview = c.req.valid("query").since === "review";
      const patch = await redactedDiff(c.req.valid("param").id, { ...options, sinceReview });
      return c.body(new Uint8Array(patch), 200, { "Content-Type": "text/plain; charset=utf-8" });
    },
  );

  app.openapi(
    {
      ...about,
      path: "/runs/{id}/logs",
      operationId: "runLogs",
      summary: "What the agents and checks printed in a run's last attempt",
      responses: json(Logs),
    },
    async (c) => c.json({ logs: await logs(c.req.valid("param").id, options) }, 200),
  );

  app.openapi(
    {
      method: "get",
      path: "/runs/{id}/texts/{hash}",
      operationId: "runText",
      summary: "A prompt, patch, transcript or log that one of a run's events names",
      request: { params: byId.extend({ hash: z.string().regex(/^[0-9a-f]{64}$/) }) },
      responses: text("text/plain", "As the ledger has it, with secrets hidden."),
    },
    async (c) => {
      const { id, hash } = c.req.valid("param");
      return c.text(await runText(id, hash, options));
    },
  );
};
