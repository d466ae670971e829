// Working in a folder runs its code, so a request only picks among those that the operator gave.
import { basename } from "node:path";
import { looksLikeAddress, withoutCredentials } from "../core/address.js";
import { unique } from "../core/collections.js";
import { listed } from "../core/text.js";
import { openCheckout } from "../system/git/checkout.js";
import { Refusal } from "./problems.js";

/** The roots of these folders; an address stays one. With none, that of the repository that we are in, if we are in one. */
export async function rootsOf(folders: readonly string[] | undefined): Promise<string[]> {
  const rootOf = async (folder: string): Promise<string[]> => {
    if (looksLikeAddress(folder)) return [withoutCredentials(folder)];
    const { root, repository } = await openCheckout(folder);
    return (folders ?? repository) ? [root] : [];
  };
  return unique((await Promise.all((folders ?? ["."]).map(rootOf))).flat());
}

/** By its path or its folder's name. Where there is only one, it needs no naming. */
export function chosenRepository(roots: readonly string[], name: string | undefined): string {
  const [root, ...others] = roots.filter((path) => name === undefined || name === path || name === basename(path));
  if (root && others.length === 0) return root;
  const hint =
    roots.length > 0 ? `Set \`repository\` to one of: ${listed(roots, 10)}.` : "Start it with --repository DIR.";
  if (root) throw new Refusal(400, "more than one repository could be meant", hint);
  throw new Refusal(403, `this server has no repository${name === undefined ? "" : ` "${name}"`}`, hint);
}

/** For what needs a project's files at hand. */
export function chosenFolder(roots: readonly string[], name: string | undefined): string {
  const root = chosenRepository(roots, name);
  if (!looksLikeAddress(root)) return root;
  throw new Refusal(409, `this server has only the address of ${root}`, "Start it with a checkout of that project.");
}
