// Calls to the HTTP API of GitHub or Gitea.

import { request } from "@octokit/request";
import { messageOf, UsageError } from "../../core/errors.js";
import { httpFetch } from "../../system/http.js";
import { VERSION } from "../../system/installation.js";
import { deadlineOf, type ForgeAccess } from "./access.js";
import { faultOf, type Headers } from "./errors.js";

export interface Api {
  /** The route is a method and a path, in which `{owner}` and `{repo}` are known. */
  call<T = unknown>(route: string, parameters?: object): Promise<{ data: T; headers: Headers }>;
  /** Every page of a list. */
  all<Page, Item>(route: string, parameters: object, itemsIn: (page: Page) => Item[] | null): Promise<Item[]>;
  /** An answer that may be too large to hold. A redirect to another host is followed without the token. */
  stream(route: string, parameters: object): Promise<ReadableStream<Uint8Array> | null>;
}

const MAX_PAGES = 100;

export function apiAt(baseUrl: string, access: ForgeAccess, own: Record<string, string>): Api {
  const { token, owner, repo, signal } = access;

  async function send<T>(route: string, parameters = {}, isParsed = true): Promise<{ data: T; headers: Headers }> {
    const values: Record<string, unknown> = { ...(route.includes("{repo}") && { owner, repo }), ...parameters };
    const login = token && { authorization: `token ${await token()}` };
    try {
      const reply = await request(route, {
        baseUrl,
        headers: { ...login, "user-agent": `cbc/${VERSION}`, ...own },
        ...values,
        request: { fetch: httpFetch, signal: deadlineOf(access), parseSuccessResponseBody: isParsed },
      });
      return { data: reply.data as T, headers: reply.headers };
    } catch (error) {
      signal?.throwIfAborted();
      const { response } = error as { response?: { status: number; headers: Headers } };
      const named = route.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
      throw faultOf(named, messageOf(error), response);
    }
  }

  return {
    call: send,

    async all<Page, Item>(route: string, parameters: object, itemsIn: (page: Page) => Item[] | null) {
      const items: Item[] = [];
      for (let page = 1; page <= MAX_PAGES; page++) {
        const reply = await send<Page>(route, { ...parameters, page });
        items.push(...(itemsIn(reply.data) ?? []));
        if (!String(reply.headers.link).includes('rel="next"')) return items;
      }
      throw new UsageError(`the forge's answer to ${route} has over ${MAX_PAGES} pages`, "Merge this change by hand.");
    },

    stream: async (route, parameters) => (await send<ReadableStream<Uint8Array> | null>(route, parameters, false)).data,
  };
}
