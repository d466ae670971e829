// What a server that stays beside a person's files needs to know of them.
import type { FileChange } from "../core/change.js";
import { forkPoint, openCheckout, requireRepository, resolveCommit } from "../system/checkout.js";
import { commitOfCheckout } from "../workspaces/starting-point.js";
import { type Options, withSession } from "./session.js";
import { openSite } from "./site.js";

/** Each costs a call of git. The files after these are marked at their first line. */
const MAX_PLACED = 100;

/** The project that a folder is in, as runs name it. */
export async function projectRoot(folder: string): Promise<string> {
  return (await openCheckout(folder)).root;
}

/** The base that `verify` would take now; or, given an earlier answer, what HEAD still has of that one. */
export async function defaultBase(folder: string, earlier: string | null = null): Promise<string> {
  const repository = requireRepository(await openCheckout(folder));
  const head = await resolveCommit(repository, "HEAD");
  return (earlier && (await repository.git.maybe("merge-base", earlier, head))) || forkPoint(repository, head);
}

export interface Placement {
  /** The files that the candidate changes and keeps, each with its first new line. */
  changed: { path: string; line: number }[];
  /** The person's files that are not as the candidate has them. With none, its verdict speaks of those files. */
  differing: string[];
}

/** Where a candidate's change lies among the files as they are now. */
export function placeCandidate(
  { repository: root, base }: { repository: string; base: string },
  { commit, changes }: { commit: string; changes: readonly FileChange[] },
  options: Options = {},
): Promise<Placement> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { shadow, repository } = await openSite(session, root);
    const now = await commitOfCheckout(shadow);
    const changed: Placement["changed"] = [];
    for (const change of changes.filter(({ status }) => status !== "deleted")) {
      const [line = 1] = changed.length < MAX_PLACED ? await repository.addedLines(base, commit, change) : [];
      changed.push({ path: change.path, line });
    }
    return { changed, differing: (await repository.changes(commit, now.commit)).map(({ path }) => path) };
  });
}
