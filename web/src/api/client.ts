import type { Problem } from "../../../src/server/shapes.js";
import { legible } from "../../../src/views/legible.js";
import { signIn, token, wasRefused } from "./token.js";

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
    signIn("");
    wasRefused.set(true);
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

/** The texts in which an unseen character was revealed, by what they are shown as. */
const originals = new Map<string, string>();

/** A text of the server's as it was sent, for whatever is edited or goes back. */
export const original = (shown: string): string => originals.get(shown) ?? shown;

function madeLegible(text: string): string {
  const result = legible(text);
  if (result !== text && result.includes("⟨U+")) originals.set(result, text);
  return result;
}

const onTexts =
  (change: (text: string) => string) =>
  (_: string, value: unknown): unknown =>
    typeof value === "string" ? change(value) : value;

/** Every text is made legible here, so that no page can forget to. */
export function parsed<T>(json: string): T {
  return JSON.parse(json, onTexts(madeLegible)) as T;
}

export async function get<T>(path: string): Promise<T> {
  return parsed(await (await request(path)).text());
}

/** For what must be shown as it is stored. */
export async function getExact<T>(path: string): Promise<T> {
  return (await request(path)).json() as Promise<T>;
}

export async function post<T>(path: string, body: object): Promise<T> {
  const response = await request(path, { method: "POST", body: JSON.stringify(body, onTexts(original)) });
  return parsed(await response.text());
}

export type Query = Record<string, string | number | readonly string[] | null | undefined>;

/** Empty values are left out, and a list repeats its key. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    [value ?? []].flat().flatMap((item) => (item === "" ? [] : [[key, String(item)]])),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs).toString()}` : path;
}
