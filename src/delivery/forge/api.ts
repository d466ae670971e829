// Calls to a forge's HTTP API, and what each way of failing means.

import { request } from "@octokit/request";
import { DAY_MS } from "../../core/days.js";
import { messageOf, UsageError } from "../../core/errors.js";
import type { Destination } from "../../core/forge/destination.js";
import { ForgeBusyError } from "../../core/ports/forge.js";
import { firstLine } from "../../core/text.js";
import { VERSION } from "../../system/installation.js";

export interface ForgeAccess extends Pick<Destination, "url" | "owner" | "repo" | "branch" | "merge_method"> {
  token: string;
  signal?: AbortSignal;
}

type Headers = Readonly<Record<string, string | number | undefined>>;

export interface Api {
  /** The route is a method and a path, in which `{owner}` and `{repo}` are known. */
  call<T = unknown>(route: string, parameters?: object): Promise<{ data: T; headers: Headers }>;
  /** Every page of a list. */
  all<Page, Item>(route: string, parameters: object, itemsIn: (page: Page) => Item[] | null): Promise<Item[]>;
}

/** The forge understood, and said no. */
export class ForgeRefusal extends UsageError {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message, REMEDIES[status] ?? "Fix that on the forge, then resume the task.");
    this.status = status;
  }
}

const PERMISSIONS = "The token in CBC_FORGE_TOKEN must be able to write contents, pull requests, statuses and actions.";
const REMEDIES: Readonly<Record<number, string>> = {
  401: "Put a token that is valid in CBC_FORGE_TOKEN.",
  403: PERMISSIONS,
  404: `Check forge.url and the remote. ${PERMISSIONS}`,
};
const TIMEOUT_MS = 60_000;
const LEAST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = DAY_MS;
const MAX_PAGES = 100;

export function apiAt(baseUrl: string, { token, owner, repo, signal }: ForgeAccess, own: Record<string, string>): Api {
  const headers = { authorization: `token ${token}`, "user-agent": `cbc/${VERSION}`, ...own };
  const api: Api = {
    async call<T>(route: string, parameters = {}) {
      const deadline = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
      const values: Record<string, unknown> = { ...(route.includes("{repo}") && { owner, repo }), ...parameters };
      try {
        const reply = await request(route, {
          baseUrl,
          headers,
          ...values,
          request: { signal: deadline },
        });
        return { data: reply.data as T, headers: reply.headers };
      } catch (error) {
        signal?.throwIfAborted();
        throw faultOf(
          error,
          route.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name])),
        );
      }
    },

    async all<Page, Item>(route: string, parameters: object, itemsIn: (page: Page) => Item[] | null) {
      const items: Item[] = [];
      for (let page = 1; page <= MAX_PAGES; page++) {
        const reply = await api.call<Page>(route, { ...parameters, page });
        items.push(...(itemsIn(reply.data) ?? []));
        if (!String(reply.headers.link).includes('rel="next"')) return items;
      }
      throw new UsageError(`the forge's answer to ${route} has over ${MAX_PAGES} pages`, "Merge this change by hand.");
    },
  };
  return api;
}

function faultOf(error: unknown, route: string): UsageError {
  const { response } = error as { response?: { status: number; headers: Headers } };
  const said = firstLine(messageOf(error).replace(/ - https?:\/\/\S+$/, ""), 300);
  if (!response) return new ForgeBusyError(`the forge cannot be reached: ${said}`);
  const { status, headers } = response;
  const isLimited =
    headers["retry-after"] !== undefined || headers["x-ratelimit-remaining"] === "0" || /rate limit|abuse/i.test(said);
  if (status === 429 || (status === 403 && isLimited)) return rateLimited(headers);
  if (status >= 500 || status === 408) return new ForgeBusyError(`the forge is out of order (${status})`);
  return new ForgeRefusal(`the forge refused ${route} (${status}): ${said}`, status);
}

export function rateLimited(headers: Headers): ForgeBusyError {
  const now = Date.now();
  const after = Number(headers["retry-after"]) * 1000;
  const reset = headers["x-ratelimit-remaining"] === "0" ? Number(headers["x-ratelimit-reset"]) * 1000 - now : 0;
  const waitMs = Math.min([after, reset].find((ms) => ms > 0) ?? LEAST_WAIT_MS, LONGEST_WAIT_MS);
  return new ForgeBusyError("the forge's rate limit is reached", new Date(now + waitMs).toISOString());
}

/** For `catch`: turns a refusal with one of these statuses into a value. */
export function refused<T>(statuses: readonly number[], then: (refusal: ForgeRefusal) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ForgeRefusal && statuses.includes(error.status)) return then(error);
    throw error;
  };
}

/** For `catch`: the forge will not merge as things stand, and the next look shows why. */
export const notMergeable: (error: unknown) => never = refused([405, 409], ({ message }) => {
  throw new ForgeBusyError(message);
});
