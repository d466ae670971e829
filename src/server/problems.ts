import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { messageOf, NotFoundError, StoreError, UsageError } from "../core/errors.js";
import { firstLine } from "../core/text.js";
import type { Problem } from "./shapes.js";

/** A fault of the request, with the status that says so. */
export class Refusal extends UsageError {
  readonly status: ContentfulStatusCode;

  constructor(status: ContentfulStatusCode, message: string, hint: string) {
    super(message, hint);
    this.status = status;
  }
}

export const SEE_OPENAPI = "GET /openapi.json describes every route, and what it takes.";

export function invalid({ issues }: z.ZodError): Refusal {
  const faults = issues.map(({ path, message }) => [z.core.toDotPath(path), message].filter(Boolean).join(": "));
  return new Refusal(400, `the request is not valid: ${firstLine(faults.join("; "), 1000)}`, SEE_OPENAPI);
}

/** The answer to any error. One that is our own bug is also given to `report`. */
export function answerTo(error: unknown, c: Context, report: (message: string) => void): Response {
  const answer = (status: ContentfulStatusCode, hint: string): Response =>
    c.json({ error: { message: messageOf(error), hint } } satisfies Problem, status);
  if (error instanceof UsageError) return answer(statusOf(error), error.hint);
  if (error instanceof HTTPException) return answer(error.status, SEE_OPENAPI);
  report(`${c.req.method} ${c.req.path} failed: ${error instanceof Error ? error.stack : messageOf(error)}`);
  return answer(500, "This is a bug in cbc. Please report it, with the trace that the server printed.");
}

function statusOf(error: UsageError): ContentfulStatusCode {
  if (error instanceof Refusal) return error.status;
  if (error instanceof NotFoundError) return 404;
  return error instanceof StoreError ? 503 : 409;
}
