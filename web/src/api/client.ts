import type { Problem } from "../../../src/server/shapes.js";
import { legible } from "../text/legible.js";
import { cell, keptCell } from "./cell.js";

export const token = keptCell("cbc.token");
/** The server refused the last token. */
export const wasRefused = cell(false);

function takeTokenFromLink(): void {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return;
  token.set(given);
  // So that it is not copied with the address.
  history.replaceState(null, "", location.pathname + location.search);
}
takeTokenFromLink();
addEventListener("hashchange", takeTokenFromLink);

export class ApiError extends Error {
  /** 0 where no answer came. */
  readonly status: number;
  readonly hint: string;

  constructor(status: number, { message, hint }: Problem["error"]) {
    super(message);
    this.status = status;
    this.hint = hint;
  }
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.get();
  const headers = { Authorization: `Bearer ${sent.replace(/[^!-~]/g, "")}`, "Content-Type": "application/json" };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new ApiError(0, { message: "the server does not answer", hint: "Check that `cbc serve` is running." });
  });
  if (response.ok) return response;
  if (response.status === 401 && token.get() === sent) {
    wasRefused.set(true);
    token.set("");
  }
  const problem = await response
    .text()
    .then(parsed<Problem>)
    .catch(() => null);
  throw new ApiError(
    response.status,
    problem?.error ?? { message: `the server answered ${response.status}`, hint: "" },
  );
}

/** Every text is made legible here, so that no page can forget to. */
export function parsed<T>(json: string): T {
  return JSON.parse(json, (_, value: unknown) => (typeof value === "string" ? legible(value) : value)) as T;
}

export async function get<T>(path: string): Promise<T> {
  return parsed(await (await request(path)).text());
}

/** For what goes back to the server, or must be shown as it is stored. */
export async function getExact<T>(path: string): Promise<T> {
  return (await request(path)).json() as Promise<T>;
}

export async function post<T>(path: string, body: object): Promise<T> {
  return parsed(await (await request(path, { method: "POST", body: JSON.stringify(body) })).text());
}

export type Query = Record<string, string | number | readonly string[] | null | undefined>;

/** Empty values are left out, and a list repeats its key. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    [value ?? []].flat().flatMap((item) => (item === "" ? [] : [[key, String(item)]])),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs).toString()}` : path;
}
