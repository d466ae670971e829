import { z } from "zod";
import { publicEvent } from "../../core/ledger/attestation.js";
import { events, type LedgerEvent, verifyLedger } from "../../index.js";
import { ledgerHead } from "../../library/queries/follow.js";
import { Event, LedgerReport } from "../shapes.js";
import { json, type Routes, whole } from "./describe.js";

export const ledger: Routes = (app, { options, visible, keep }) => {
  app.openapi(
    {
      method: "get",
      path: "/ledger",
      operationId: "readLedger",
      summary: "A page of the ledger, oldest first",
      request: { query: z.strictObject({ after: whole(0).default(0), limit: whole(1, 1000).default(100) }) },
      responses: json(z.object({ events: z.array(Event), head: z.int() })),
    },
    async (c) => {
      const { after, limit } = c.req.valid("query");
      const found: LedgerEvent[] = [];
      for (let cursor = after; found.length < limit; ) {
        const page = await events(cursor, { ...options, limit: cursor === after ? limit : undefined });
        if (page.length === 0) break;
        found.push(...page.filter(await visible(page)));
        cursor = page.at(-1)?.seq ?? cursor;
      }
      return c.json({ events: found.slice(0, limit).map(publicEvent), head: await ledgerHead(options) }, 200);
    },
  );

  // It reads the whole store, so those who ask meanwhile share the answer.
  let running: ReturnType<typeof verifyLedger> | undefined;
  app.openapi(
    {
      method: "get",
      path: "/ledger/verification",
      operationId: "verifyLedger",
      summary: "Check the whole ledger, and name the first bad place",
      responses: json(LedgerReport),
    },
    async (c) => {
      running ??= keep(verifyLedger(options)).finally(() => (running = undefined));
      return c.json(await running, 200);
    },
  );
};
