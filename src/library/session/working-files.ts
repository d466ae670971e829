// What a server that stays beside a person's files needs to know of them.
import type { Contract } from "../../core/contract.js";
import type { Candidate } from "../../core/ledger/events.js";
import { forkPoint, openCheckout, requireRepository, resolveCommit } from "../../system/git/checkout.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { openProject } from "./project.js";
import { type Options, withSession } from "./session.js";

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

export interface ChangedLine {
  path: string;
  line: number;
}

/** The files that a candidate changes and keeps, each with its first new line. */
export function firstChangedLines(
  { repository: root, base }: Pick<Contract, "repository" | "base">,
  { commit, changes }: Candidate,
  options: Options = {},
): Promise<ChangedLine[]> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { repository } = await openProject(session, root);
    const lines: ChangedLine[] = [];
    for (const change of changes.filter(({ status }) => status !== "deleted")) {
      const [line = 1] = lines.length < MAX_PLACED ? await repository.addedLines(base, commit, change) : [];
      lines.push({ path: change.path, line });
    }
    return lines;
  });
}

/** The person's files that are not as a candidate's commit has them. With none, its verdict speaks of those files. */
export function filesDiffering(root: string, commit: string, options: Options = {}): Promise<string[]> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { objectStore, repository } = await openProject(session, root);
    return (await repository.changes(commit, (await commitWorkingTree(objectStore)).commit)).map(({ path }) => path);
  });
}

/** The id of the tree that the person's files make now. */
export function workingTree(root: string, options: Options = {}): Promise<string> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { objectStore, repository } = await openProject(session, root);
    return (await repository.revision((await commitWorkingTree(objectStore)).commit)).tree;
  });
}
