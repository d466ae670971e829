import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import type { Caller } from "./callers.js";
import type { ServerContext } from "./service.js";

/** Times and logs each request. A dashboard reads all day, so reading that went well is logged only for debugging. */
export function observed({ log, requests }: ServerContext): MiddlewareHandler {
  return async (c, next) => {
    const start = performance.now();
    await next();
    const ms = performance.now() - start;
    const { method, path } = c.req;
    const { status } = c.res;
    // By its pattern, so that no caller can make up further series.
    requests.observe({ method, route: routePath(c, -1), status }, ms / 1000);
    const caller = c.get("caller") as Caller | undefined;
    const level = status >= 500 ? "error" : status >= 400 || method === "POST" ? "info" : "debug";
    log[level]("request", { method, path, status, ms: Math.round(ms), caller: caller?.name ?? undefined });
  };
}
