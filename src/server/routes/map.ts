import { z } from "zod";
import { scan } from "../../index.js";
import { refuseWhileStopped } from "../../library/queue/queue-controls.js";
import { symbols, whyNoSymbols } from "../../library/scan/symbols.js";
import { chosenFolder } from "../repositories.js";
import { AutonomyMap, Symbols } from "../shapes.js";
import { body, filePath, json, type Routes, repositoryName } from "./describe.js";

const Which = z.strictObject({ repository: repositoryName });

export const map: Routes = (app, { options, repositories }) => {
  const within = ({ repository }: z.infer<typeof Which>): typeof options & { repository: string } => ({
    ...options,
    repository: chosenFolder(repositories, repository),
  });

  app.openapi(
    {
      method: "get",
      path: "/map",
      operationId: "map",
      summary: "The autonomy map. It runs no test, and uses the coverage that an earlier scan left",
      request: { query: Which },
      responses: json(AutonomyMap),
    },
    async (c) => c.json(await scan({ ...within(c.req.valid("query")), coverage: false }), 200),
  );

  app.openapi(
    {
      method: "post",
      path: "/map",
      operationId: "scan",
      summary: "Run the tests with coverage, and map anew",
      request: { body: body(Which, false) },
      responses: json(AutonomyMap),
    },
    async (c) => {
      const own = within(c.req.valid("json"));
      await refuseWhileStopped(options);
      return c.json(await scan(own), 200);
    },
  );

  app.openapi(
    {
      method: "get",
      path: "/symbols",
      operationId: "symbols",
      summary: "A file's functions, classes and methods",
      request: { query: Which.extend({ path: filePath }) },
      responses: json(Symbols),
    },
    async (c) => {
      const query = c.req.valid("query");
      const own = within(query);
      const note = whyNoSymbols(query.path);
      return c.json(note ? { symbols: [], note } : { symbols: await symbols(query.path, own) }, 200);
    },
  );
};
