// What each way in which a call to a forge can fail means.
import { DAY_MS } from "../../core/days.js";
import { UsageError } from "../../core/errors.js";
import { ForgeBusyError } from "../../core/ports/forge.js";
import { firstLine } from "../../core/text.js";

export type Headers = Readonly<Record<string, string | number | undefined>>;

/** The forge understood, and said no. */
export class ForgeRefusal extends UsageError {
  readonly status: number;

  constructor(message: string, status: number, remedy = REMEDIES[status]) {
    super(message, remedy ?? "Fix that on the forge, then resume the task.");
    this.status = status;
  }
}

const PERMISSIONS = 'CBC_FORGE_TOKEN, or the App, needs the permissions under "The token" in docs/delivery.md.';
const REMEDIES: Readonly<Record<number, string>> = {
  401: "Put a token that is valid in CBC_FORGE_TOKEN.",
  403: PERMISSIONS,
  404: `Check forge.url and the remote. ${PERMISSIONS}`,
};
const LEAST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = DAY_MS;

/** `response` is absent where the forge gave none. */
export function faultOf(route: string, message: string, response?: { status: number; headers: Headers }): UsageError {
  const said = firstLine(message.replace(/ - https?:\/\/\S+$/, ""), 300);
  if (!response) return new ForgeBusyError(`the forge cannot be reached: ${said}`);
  const { status, headers } = response;
  const isLimited =
    headers["retry-after"] !== undefined || headers["x-ratelimit-remaining"] === "0" || /rate limit|abuse/i.test(said);
  if (status === 429 || (status === 403 && isLimited)) return rateLimited(headers);
  if (status >= 500 || status === 408) return new ForgeBusyError(`the forge is out of order (${status})`);
  const needed = status === 403 && headers["x-accepted-github-permissions"];
  const remedy = needed ? `Give CBC_FORGE_TOKEN, or the App, this permission: ${needed}.` : undefined;
  return new ForgeRefusal(`the forge refused ${route} (${status}): ${said}`, status, remedy);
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
