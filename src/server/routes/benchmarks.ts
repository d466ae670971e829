import { z } from "zod";
import { ExperimentResults } from "../../core/experiment.js";
import * as experiments from "../../library/experiments/compare.js";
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
    async (c) => c.json({ benchmarks: await experiments.benchmarks({ ...options, ...c.req.valid("query") }) }, 200),
  );
};
