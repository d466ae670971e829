// Who may ask. A page on another site can reach a loopback port through its visitor's browser, so that is not enough.
import { isIP } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { Refusal } from "./problems.js";

const MAX_BODY_BYTES = 256 * 1024;

const bare = (host: string): string => host.toLowerCase().replace(/^\[|\]$/g, "");

export function isLoopback(host: string): boolean {
  const name = bare(host);
  return name === "localhost" || name === "::1" || (isIP(name) === 4 && name.startsWith("127."));
}

/** Another site can point a name of its own at this machine. It cannot do that with a bare address. */
export function knownHosts(bound: string, allowed: readonly string[]): MiddlewareHandler {
  const names = [bound, ...allowed].map(bare);
  return (c, next) => {
    const host = bare((c.req.header("host") ?? "").replace(/:\d+$/, ""));
    if (isLoopback(host) || names.includes(host) || (!isLoopback(bound) && isIP(host) !== 0)) return next();
    throw new Refusal(403, `this server does not answer to "${host}"`, "The operator can add it with --allow-host.");
  };
}

export function knownOrigins(allowed: readonly string[]): MiddlewareHandler {
  return (c, next) => {
    const { origin, host } = c.req.header();
    if (origin === undefined || [...allowed, `http://${host}`, `https://${host}`].includes(origin)) return next();
    throw new Refusal(403, `pages at ${origin} may not use this API`, "The operator can add it with --allow-origin.");
  };
}

/** A connection that was open before the server began to close can still bring requests. */
export function whileOpen(closing: AbortSignal): MiddlewareHandler {
  return (_, next) => {
    if (closing.aborted) throw new Refusal(503, "this server is shutting down", "Ask again when it is back.");
    return next();
  };
}

/** However the body is sent: with a length, in chunks, or not at all. */
async function smallBodyOf(c: Context): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of c.req.raw.body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) {
      // The rest of the body is never read, so the connection is of no further use.
      c.header("Connection", "close");
      throw new Refusal(413, "the body is too large", `Send at most ${MAX_BODY_BYTES / 1024} KiB.`);
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** A body of another type would be passed over in silence, and with it the tree that an approval is for. */
export const jsonBodies: MiddlewareHandler = async (c, next) => {
  if (c.req.method !== "POST") return next();
  const body = await smallBodyOf(c);
  const { headers, url } = c.req.raw;
  if (body !== "" && !/^application\/json\s*(;|$)/i.test(headers.get("content-type") ?? ""))
    throw new Refusal(415, "the body is not declared as JSON", "Send it with `Content-Type: application/json`.");
  // No body is as good as an empty object.
  c.req.raw = new Request(url, { method: "POST", headers: { "content-type": "application/json" }, body: body || "{}" });
  c.req.bodyCache = {};
  return next();
};
