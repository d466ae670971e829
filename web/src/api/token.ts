import { cell, keptCell } from "./cell.js";
import { drafts } from "./drafts.js";

export const token = keptCell("cbc.token");
/** The server refused the last token. */
export const wasRefused = cell(false);
/** The name that the holder of a shared token gives for the record. */
export const typedName = keptCell("cbc.name");

const tokenInLink = (link: string): string | undefined => /#token=(\S+)/.exec(link)?.[1];

/** Takes a token, or the whole link that holds one. An empty text signs out. */
export function signIn(text: string): void {
  const given = tokenInLink(text) ?? text.trim();
  if (given === token.get()) return;
  drafts.set("");
  typedName.set("");
  wasRefused.set(false);
  token.set(given);
}

function takeTokenFromAddress(): void {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return;
  signIn(given);
  // So that it is not copied with the address.
  history.replaceState(null, "", location.pathname + location.search);
}
takeTokenFromAddress();
addEventListener("hashchange", takeTokenFromAddress);
