// How cbc logs in to a forge. No other part of cbc reads the token, or the App's key.
import { APP_ID_VARIABLE, APP_KEY_VARIABLE, TOKEN_VARIABLE } from "../../config/forge-config.js";
import { UsageError } from "../../core/errors.js";
import type { Destination } from "../../core/forge/destination.js";
import type { ForgeAccess, Token } from "../../delivery/forge/access.js";
import { basicLogin } from "../../delivery/forge/remote.js";
import type { Session } from "../session/session.js";

/** Work on no pull request needs no branch. */
type Place = Pick<Destination, "kind" | "url" | "owner" | "repo"> & Partial<Destination>;

/** The caller answers for `place`: the token goes to its address. */
export function accessTo(session: Session, place: Place): ForgeAccess {
  const { variables, options, redact } = session;
  const anonymous = {
    branch: "",
    merge_method: "squash" as const,
    ...place,
    token: null,
    redact,
    signal: options.signal,
  };
  const hidden = (token: string): string => {
    session.addSecrets([token, basicLogin(token)]);
    return token;
  };
  const [given, id, privateKey] = [TOKEN_VARIABLE, APP_ID_VARIABLE, APP_KEY_VARIABLE].map((name) =>
    variables[name]?.trim(),
  );
  if (given) {
    hidden(given);
    return { ...anonymous, token: async () => given };
  }
  if (place.kind !== "github" || !(id || privateKey)) return anonymous;
  if (!id || !privateKey)
    throw new UsageError("an App needs both its id and its key", `Set ${APP_ID_VARIABLE} and ${APP_KEY_VARIABLE}.`);
  const token: Token = async () => {
    const { appToken } = await import("../../delivery/forge/github-app.js");
    return hidden(await appToken(anonymous, { id, privateKey }));
  };
  return { ...anonymous, token };
}

/** The same, for work that cannot be done without a token. */
export function loginTo(session: Session, place: Place, otherwise = ""): ForgeAccess & { token: Token } {
  const { token, ...access } = accessTo(session, place);
  if (token) return { ...access, token };
  const app = place.kind === "github" ? `, or an App's ${APP_ID_VARIABLE} and ${APP_KEY_VARIABLE}` : "";
  throw new UsageError(`there is no token for ${place.url}`, `Set ${TOKEN_VARIABLE}${app}. ${otherwise}`.trim());
}
