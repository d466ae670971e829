import { report } from "../../index.js";
import { byId, type Routes, text } from "./describe.js";

const responses = text("text/html", "One page, with no script and no outside request.");

export const certificates: Routes = (app, { options, keep }) => {
  app.openapi(
    { method: "get", path: "/report", operationId: "storeReport", summary: "The store's certificate", responses },
    async (c) => c.html(await keep(report(undefined, options))),
  );

  app.openapi(
    {
      method: "get",
      path: "/runs/{id}/report",
      operationId: "runReport",
      summary: "A run's certificate",
      request: { params: byId },
      responses,
    },
    async (c) => c.html(await keep(report(c.req.valid("param").id, options))),
  );
};
