import { z } from "zod";
import { apply, fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { ledgerHead } from "../../library/queries/follow.js";
import { runEvents } from "../../library/queries/run-record.js";
import { eventStream, type Subscription } from "../event-stream.js";
import { Refusal } from "../problems.js";
import { frameOf } from "../tail.js";
import { byId, type Routes, text, whole } from "./describe.js";

const resumable = {
  query: z.object({ after: whole(0).default(0).describe("Only events whose `seq` is above this.") }),
  headers: z.object({ "last-event-id": whole(0).optional().describe("The same, and it wins.") }),
};
const STREAM = text("text/event-stream", "Each message's `id` is a `seq`, and its `data` is that Event as JSON.");

const isAtRest = ({ state }: RunState): boolean => !["queued", "running", "waiting_capacity"].includes(state);

export const streams: Routes = (app, { options, visible, tail }) => {
  app.openapi(
    {
      method: "get",
      path: "/events",
      operationId: "followLedger",
      summary: "The ledger, as server-sent events",
      request: resumable,
      responses: STREAM,
    },
    async (c) => {
      const after = c.req.valid("header")["last-event-id"] ?? c.req.valid("query").after;
      // Such a cursor is from another store. Waiting for it would pass over events in silence.
      if (after > tail.head && after > (await ledgerHead(options)))
        throw new Refusal(409, `this ledger has no event ${after}`, "Start again from the `head` in GET /status.");
      const sift: Subscription["sift"] = async (page) => {
        const isVisible = await visible(page.map(({ event }) => event));
        return { frames: page.filter(({ event }) => isVisible(event)), isOver: false };
      };
      return eventStream(tail, { after, reader: c.get("caller"), sift }, options.signal);
    },
  );

  app.openapi(
    {
      method: "get",
      path: "/runs/{id}/stream",
      operationId: "followRun",
      summary: "One run's events, until it is over or needs a person",
      request: { ...resumable, params: byId },
      responses: { ...STREAM, 204: { description: "The run is at rest, and the client has had all of it." } },
    },
    async (c) => {
      const seen = c.req.valid("header")["last-event-id"] ?? c.req.valid("query").after;
      const { head } = tail;
      const history = await runEvents(c.req.valid("param").id, options);
      const first = history.filter(({ seq }) => seq > seen).map(frameOf);
      let run = fold(history);
      // It tells an EventSource not to connect again.
      if (isAtRest(run) && first.length === 0) return c.body(null, 204);

      const sift: Subscription["sift"] = async (page) => {
        const frames = page.filter(({ event }) => event.run_id === run.runId);
        for (const { event } of frames) run = apply(run, event) ?? run;
        return { frames: frames.filter(({ event }) => event.seq > seen), isOver: isAtRest(run) };
      };
      const after = Math.max(head, run.last.seq);
      return eventStream(tail, { first, after, reader: c.get("caller"), sift, isOver: isAtRest(run) }, options.signal);
    },
  );
};
