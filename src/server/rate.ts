// How often one may ask.
import { getConnInfo } from "@hono/node-server/conninfo";
import type { Context, MiddlewareHandler } from "hono";
import { sha256 } from "../system/files.js";
import { bearerTokenIn } from "./callers.js";
import { Refusal } from "./problems.js";

const MAX_KEYS = 10_000;

/** Lets each key spend `burst` at once, and gives it back at a steady rate. */
export class Allowance {
  private readonly burst: number;
  private readonly perSecond: number;
  /** The key that spent longest ago comes first. */
  private readonly balances = new Map<string, { left: number; atMs: number }>();

  constructor(burst: number, perSecond: number) {
    this.burst = burst;
    this.perSecond = perSecond;
  }

  spend(key: string, nowMs = performance.now()): boolean {
    const { left, atMs } = this.balances.get(key) ?? { left: this.burst, atMs: nowMs };
    const balance = Math.min(this.burst, left + ((nowMs - atMs) / 1000) * this.perSecond);
    if (balance < 1) return false;
    this.balances.delete(key);
    this.balances.set(key, { left: balance - 1, atMs: nowMs });
    const [oldest = key] = this.balances.keys();
    if (this.balances.size > MAX_KEYS) this.balances.delete(oldest);
    return true;
  }
}

/**
 * A token that has been accepted has an allowance of its own. Any other is a guess, and is charged to its address
 * before it is looked up. So guessing shuts out nobody who is at work, even behind the same proxy.
 */
export function rateLimited(): MiddlewareHandler {
  const requests = new Allowance(5000, 500);
  const guesses = new Allowance(300, 5);
  const accepted = new Set<string>();
  return async (c, next) => {
    const token = bearerTokenIn(c);
    if (token === undefined) return next();
    const digest = sha256(token);
    if (accepted.has(digest)) {
      if (!requests.spend(digest)) throw tooMany(c, "requests with this token");
    } else if (!guesses.spend(getConnInfo(c).remote.address ?? "")) throw tooMany(c, "wrong tokens from this address");
    await next();
    if (c.res.status === 401) accepted.delete(digest);
    else if (c.var.caller) accepted.add(digest);
  };
}

function tooMany(c: Context, what: string): Refusal {
  c.header("Retry-After", "1");
  return new Refusal(429, `there were too many ${what}`, "Wait a second, and ask less often.");
}
