// The address of a git repository. One that comes from the store is somebody else's text.
import { z } from "zod";
import { matcher } from "./paths.js";

/** Where a task's project is to be had, by a machine other than the one that was given it. */
export const Origin = z.strictObject({
  /** Null where it has no remote. Its bundles then hold all of it. */
  url: z.string().nullable(),
  /** The id of the cbc home on whose machine the task's paths mean something. */
  home: z.string(),
});
export type Origin = z.infer<typeof Origin>;

const HOST = String.raw`(?:\w[\w.-]*|\[[\da-fA-F:]+\])`;
const PATH = String.raw`[\w~%+.][\w~%+.@/-]*`;
const FORMS = [
  new RegExp(`^https?://(${HOST})(?::\\d+)?/(${PATH})$`),
  new RegExp(`^ssh://(?:\\w[\\w.-]*@)?(${HOST})(?::\\d+)?/(${PATH})$`),
  new RegExp(`^(?:\\w[\\w.-]*@)?(${HOST}):/?(${PATH})$`),
  /^file:\/\/()\/([^\p{Cc}]+)$/u,
];

/** Whether a person who wrote this meant an address, and not a folder. */
export function looksLikeAddress(text: string): boolean {
  return /^([\w+.-]+(:\/\/|::)|[\w.-]+@[^/]+:|[\w-]+(\.[\w-]+)+:)/.test(text);
}

/** An ssh user is no secret, and is needed. Over HTTP, a token may stand in the user's place. */
export function withoutCredentials(address: string): string {
  return address.replace(/^(https?:\/\/)[^/]*@/, "$1").replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@");
}

/**
 * What all addresses of one repository share, as in `github.com/acme/shop`, or `/srv/git/shop` for a file. Null for
 * anything that git might take for an option, a command or a helper, and for a path that could lead elsewhere.
 */
export function placeOfAddress(address: string): string | null {
  const [, host, path] = FORMS.map((form) => form.exec(address)).find((found) => found !== null) ?? [];
  if (host === undefined || path === undefined || /(^|\/)\.\.?(\/|$)|%2[ef]/i.test(path)) return null;
  return `${host.toLowerCase()}/${path.replace(/(?<!\/)\/+$/, "").replace(/\/?\.git$/, "")}`;
}

/** The operator's list holds addresses, places, or globs of places. With no list, every repository is taken. */
export function isListed(place: string, list: readonly string[] | undefined): boolean {
  return list === undefined || matcher(list.map((entry) => placeOfAddress(entry) ?? entry))(place);
}
