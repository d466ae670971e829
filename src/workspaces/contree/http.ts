// Requests to ConTree, and which of them may be made again.
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { messageOf } from "../../core/errors.js";
import { OutageError } from "../../core/ports/workspace.js";
import { firstLine } from "../../core/text.js";
import { httpFetch } from "../../system/http.js";

export interface Account {
  url: string;
  token: string;
  project: string | undefined;
  /** The first pause between two polls, or two tries. */
  pauseMs?: number;
}

export interface HttpCall {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string>;
  body?: object | Blob;
  /** Statuses of failure that are an answer. */
  expects?: readonly number[];
  signal?: AbortSignal;
}

const TRIES = 6;
const MAX_PAUSE_MS = 30_000;
const TIMEOUT_MS = 60_000;
const UPLOAD_TIMEOUT_MS = 30 * 60_000;
/** Nothing was processed, so any request may be made again. */
const TURNED_AWAY = [425, 429];

export function pauseAfter({ pauseMs = 250 }: Account, round: number, response?: Response): number {
  const asked = Number(response?.headers.get("retry-after") ?? Number.NaN) * 1000;
  return Math.min(asked >= 0 ? Math.max(asked, pauseMs) : pauseMs * 2 ** round, MAX_PAUSE_MS);
}

/** Rejects with an `OutageError`, or with the signal's reason. */
export async function send(account: Account, call: HttpCall): Promise<Response> {
  const { method, path, body, expects = [], signal } = call;
  // An upload is named by its content. Any other POST starts something.
  const isIdempotent = method !== "POST" || body instanceof Blob;
  for (let round = 0; ; round++) {
    const outcome = await once(account, call).catch((error: unknown) => {
      signal?.throwIfAborted();
      return messageOf((error as Error).cause ?? error);
    });
    const response = typeof outcome === "string" ? undefined : outcome;
    if (response && (response.ok || expects.includes(response.status))) return response;
    const problem = typeof outcome === "string" ? outcome : await complaintIn(outcome);
    const mayRepeat = TURNED_AWAY.includes(response?.status ?? 0) || (isIdempotent && (response?.status ?? 500) >= 500);
    if (!mayRepeat || round + 1 >= TRIES)
      throw new OutageError(`ConTree failed at ${method} ${path}: ${problem}`, hintFor(response?.status));
    await sleep(pauseAfter(account, round, response), undefined, { signal });
  }
}

function once({ url, token, project }: Account, { method, path, query, body, signal }: HttpCall): Promise<Response> {
  const isUpload = body instanceof Blob;
  const timeout = AbortSignal.timeout(isUpload || path.startsWith("/inspect") ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS);
  return httpFetch(
    `${url.replace(/(\/v1)?\/*$/, "")}/v1${path}${query ? `?${new URLSearchParams(query).toString()}` : ""}`,
    {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        ...(project && { project }),
        ...(body && { "content-type": isUpload ? "application/octet-stream" : "application/json" }),
      },
      body: isUpload ? body : body && JSON.stringify(body),
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    },
  );
}

/** Its `error` may be a text, an object or a list. */
async function complaintIn(response: Response): Promise<string> {
  const { error } = ((await response.json().catch(() => null)) as { error?: unknown } | null) ?? {};
  return `${response.status} ${firstLine(typeof error === "string" ? error : (JSON.stringify(error) ?? response.statusText))}`;
}

function hintFor(status: number | undefined): string {
  return status === 400 || status === 401 || status === 403
    ? "Check CONTREE_TOKEN and CONTREE_PROJECT, and what the token may do."
    : "Try again later, or use --sandbox local.";
}

export async function replyOf<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
  const { data, error } = schema.safeParse(await response.json().catch(() => undefined));
  if (!error) return data;
  throw new OutageError(
    `ConTree's reply to ${new URL(response.url).pathname} is not as its API describes it`,
    "Check CONTREE_URL.",
  );
}
