// Whose request it is, and whether their role lets them make it.
import { timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { allows, type Role } from "../core/access.js";
import { signatureOfToken } from "../core/tokens.js";
import type { NamedToken, Options } from "../index.js";
import { everHadTokens, holderOfToken } from "../library/team/tokens.js";
import { sha256 } from "../system/files.js";
import { Refusal } from "./problems.js";
import type { Token } from "./token.js";

/** The server's own token has no name, and may do everything. */
export type Caller = NamedToken | { name: null; role: "approver"; isGenerated: boolean };

declare module "hono" {
  interface ContextVariableMap {
    caller: Caller;
  }
}

const FOR_SUBMITTERS = ["/tasks", "/proposals", "/map"];

/** A route that changes anything is an approver's, unless it is listed. */
function roleFor(method: string, path: string): Role {
  if (method === "GET" || method === "HEAD") return "viewer";
  return FOR_SUBMITTERS.includes(path) ? "submitter" : "approver";
}

export function bearerTokenIn(c: Context): string | undefined {
  return /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
}

/** The ledger is asked for each request, so a revoked token ends at once, and a generated one with the first named token. */
export function bearer(own: Token | null, options: Options): MiddlewareHandler {
  const digest = (text: string): Buffer => Buffer.from(sha256(text));
  async function identify(given: string): Promise<Caller | null> {
    if (own === null || !timingSafeEqual(digest(given), digest(own.value))) return holderOfToken(given, options);
    const { isGenerated } = own;
    return isGenerated && (await everHadTokens(options)) ? null : { name: null, role: "approver", isGenerated };
  }

  return async (c, next) => {
    const given = bearerTokenIn(c);
    const caller = given === undefined ? null : await identify(given);
    if (!caller) {
      c.header("WWW-Authenticate", "Bearer");
      throw new Refusal(
        401,
        given === undefined ? "this request has no token" : "the token is wrong",
        "Send `Authorization: Bearer TOKEN`, with your own token, CBC_API_TOKEN, or, until someone has a named token, the one in the link that `cbc serve` printed.",
      );
    }
    c.set("caller", caller);
    const needed = roleFor(c.req.method, c.req.path);
    if (allows(caller.role, needed)) return next();
    throw new Refusal(
      403,
      `this needs the role ${needed}, and ${caller.name} is a ${caller.role}`,
      "Ask someone who has that role, or ask the operator for another token.",
    );
  };
}

/** What the ledger says of who asked. Only a named token proves a name. */
export function callerName({ name }: Caller, claimed?: string): string {
  if (name === null) return claimed ? `${claimed} (API)` : "the API";
  if (claimed === undefined || claimed === name) return signatureOfToken(name);
  throw new Refusal(403, `the token of ${name} cannot act in another's name`, "Leave `by` out.");
}
