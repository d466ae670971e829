import { z } from "zod";
import * as cbc from "../../index.js";
import { callerName } from "../callers.js";
import { body, byId, json, type Routes } from "./describe.js";

const Mirrored = z.object({
  to: z.string().describe("The store's URL without its password."),
  tasks: z.array(
    z.object({ task_id: z.string(), mirrored_as: z.string(), events: z.int(), blobs: z.int(), left_out: z.int() }),
  ),
  moved: z.array(z.string()),
  not_moved: z.array(z.string()),
});

export const mirror: Routes = (app, { options }) => {
  app.openapi(
    {
      method: "post",
      path: "/runs/{id}/mirror",
      operationId: "mirrorRun",
      summary: "Copy a run's task to the store that the `mirror` setting names",
      request: { params: byId, body: body(z.strictObject({}), false) },
      responses: json(Mirrored),
    },
    async (c) => {
      const by = callerName(c.get("caller"));
      return c.json(await cbc.mirror({ ...options, id: c.req.valid("param").id, by }), 200);
    },
  );
};
