import { StoreError } from "../../core/errors.js";
import { queueMetrics } from "../../library/queries/metrics.js";
import { exposition, METRICS_TYPE } from "../metrics.js";
import { Me } from "../shapes.js";
import { json, type Routes, text } from "./describe.js";

export const operations: Routes = (app, { options, worker, requests }) => {
  app.openapi(
    { method: "get", path: "/me", operationId: "me", summary: "Whose token this is", responses: json(Me) },
    (c) => {
      const { name, role } = c.get("caller");
      return c.json({ name, role }, 200);
    },
  );

  app.openapi(
    {
      method: "get",
      path: "/metrics",
      operationId: "metrics",
      summary: "The store's and this server's figures, for Prometheus",
      responses: text("text/plain", "In Prometheus's text format."),
    },
    async (c) => {
      const figures = await queueMetrics(options).catch((error: unknown) => {
        if (error instanceof StoreError) return null;
        throw error;
      });
      return c.body(await exposition(figures, worker(), requests), 200, { "Content-Type": METRICS_TYPE });
    },
  );
};
