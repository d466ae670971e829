import { OpenAPIHono } from "@hono/zod-openapi";
import { cors } from "hono/cors";
import { secureHeaders } from "hono/secure-headers";
import { z } from "zod";
import { NotFoundError } from "../core/errors.js";
import { VERSION } from "../system/installation.js";
import { bearer } from "./callers.js";
import { dashboard } from "./dashboard.js";
import { jsonBodies, knownHosts, knownOrigins, whileOpen } from "./guards.js";
import { observed } from "./observed.js";
import { answerTo, invalid, SEE_OPENAPI } from "./problems.js";
import { rateLimited } from "./rate.js";
import { json } from "./routes/describe.js";
import { ROUTES } from "./routes/registry.js";
import type { ServerContext } from "./service.js";
import type { Token } from "./token.js";

export interface Access {
  /** Null where only named tokens count. */
  token: Token | null;
  /** The address that the server is bound to. */
  host: string;
  allowHosts: readonly string[];
  allowOrigins: readonly string[];
}

/** Only our own scripts run, and nothing is fetched from elsewhere. A certificate has its styles inline. */
const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    styleSrc: ["'self'", "'unsafe-inline'"],
    imgSrc: ["'self'", "data:"],
    frameSrc: ["blob:"],
    objectSrc: ["'none'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

export function createApp(service: ServerContext, access: Access): OpenAPIHono {
  const app = new OpenAPIHono({
    defaultHook(result) {
      if (!result.success) throw invalid(result.error);
    },
  });
  app.onError((error, c) => answerTo(error, c, (message) => service.options.onNotice?.(message)));
  app.notFound((c) => {
    throw new NotFoundError(`there is no route ${c.req.method} ${c.req.path}`, SEE_OPENAPI);
  });

  app.use(observed(service), HEADERS, whileOpen(service.options.signal));
  app.use(knownHosts(access.host, access.allowHosts), knownOrigins(access.allowOrigins));
  app.use(
    cors({
      origin: [...access.allowOrigins],
      allowMethods: ["GET", "POST"],
      allowHeaders: ["Authorization", "Content-Type", "Last-Event-ID"],
    }),
    async (c, next) => {
      await next();
      if (!c.res.headers.has("Cache-Control")) c.res.headers.set("Cache-Control", "no-store");
    },
  );
  app.route("/", dashboard());
  app.openapi(
    {
      method: "get",
      path: "/health",
      operationId: "health",
      summary: "Whether the server is up",
      security: [],
      responses: json(z.object({ status: z.literal("ok"), version: z.string() })),
    },
    (c) => c.json({ status: "ok" as const, version: VERSION }, 200),
  );

  // All that follows needs a token, and is answered before the server closes.
  app.use(rateLimited(), bearer(access.token, service.options), jsonBodies, (_, next) => service.keep(next()));
  for (const register of ROUTES) register(app, service);
  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  const about = {
    openapi: "3.1.0",
    info: { title: "Correct by Construction", version: VERSION },
    security: [{ token: [] }],
  };
  app.get("/openapi.json", (c) => c.json(app.getOpenAPI31Document(about)));
  return app;
}
