import { isHostedByGitHub } from "../../core/forge/destination.js";
import { firstLine } from "../../core/text.js";
import type { ForgeAccess } from "./access.js";
import { type Api, apiAt } from "./api.js";
import { ForgeRefusal, rateLimited } from "./errors.js";

interface GraphQlReply<T> {
  data?: T | null;
  errors?: { type?: string; message: string; extensions?: { code?: string } }[];
}

/** GitHub's own hosts have the API on a host of its own; an Enterprise Server has it below /api. */
export function endpointsOf(url: string): { rest: string; graphql: string } {
  const { hostname } = new URL(url);
  return isHostedByGitHub(url)
    ? { rest: `https://api.${hostname}`, graphql: `https://api.${hostname}/graphql` }
    : { rest: `${url}/api/v3`, graphql: `${url}/api/graphql` };
}

export function restApi(access: ForgeAccess, headers: Record<string, string> = {}): Api {
  return apiAt(endpointsOf(access.url).rest, access, {
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
    ...headers,
  });
}

/** GraphQL's errors come with status 200. `problem` is what went wrong, or null. */
export async function graphql<T>(
  access: ForgeAccess,
  query: string,
  variables: object,
): Promise<GraphQlReply<T> & { problem: string | null }> {
  const route = `POST ${endpointsOf(access.url).graphql}`;
  const { data: reply, headers } = await restApi(access).call<GraphQlReply<T>>(route, { query, variables });
  if (!reply.errors?.length) return { ...reply, problem: null };
  if (reply.errors.some(({ type }) => type?.startsWith("RATE_LIMIT"))) throw rateLimited(headers);
  const problem = firstLine(reply.errors.map(({ message }) => message).join("; "), 300);
  if (/not accessible by/i.test(problem)) throw new ForgeRefusal(`the forge refused a GraphQL call: ${problem}`, 403);
  return { ...reply, problem };
}
