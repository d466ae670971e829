import { z } from "zod";
import { ExperimentResults } from "../../core/experiment.js";
import * as recorded from "../../library/queries/comparisons.js";
import { json, type Routes, whole } from "./describe.js";

export const benchmarks: Routes = (app, { options }) => {
  app.openapi(
    {
      method: "get",
      path: "/benchmarks",
      operationId: "benchmarks",
      summary: "What `cbc compare` has recorded, newest first",
      request: { query: z.object({ limit: whole(1, 500).default(20) }) },
      responses: json(z.object({ benchmarks: z.array(ExperimentResults) })),
    },
    async (c) => c.json({ benchmarks: await recorded.benchmarks({ ...options, ...c.req.valid("query") }) }, 200),
  );

  app.openapi(
    {
      method: "get",
      path: "/benchmarks/{id}",
      operationId: "benchmark",
      summary: "One comparison, however old",
      request: { params: z.object({ id: z.string() }) },
      responses: json(ExperimentResults),
    },
    async (c) => c.json(await recorded.benchmark(c.req.valid("param").id, options), 200),
  );
};
