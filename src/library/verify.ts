import { existingChange } from "../agents/existing.js";
import { Task } from "../config/task-file.js";
import { forkPoint, requireRepository, resolveCommit } from "../system/checkout.js";
import type { RunResult } from "../views/result.js";
import { shortId } from "../views/style.js";
import { commitOfCheckout } from "../workspaces/starting-point.js";
import { start } from "./conduct.js";
import { draftContract, type Overrides, type Terms } from "./contract.js";
import { type Options, type Session, withSession } from "./session.js";
import { openSite, portsFor, type Site } from "./site.js";

export interface VerifyOptions
  extends Options,
    Pick<
      Overrides,
      | "intent"
      | "sandbox"
      | "coverage"
      | "mutation"
      | "behaviour"
      | "checks"
      | "mayChangeTests"
      | "maxSecondsPerAttempt"
    > {
  /** Any folder of the repository. The default is the current one. */
  repository?: string;
  /** The default is where the change left the default branch. */
  base?: string;
  /** The default is the working tree, with its uncommitted and untracked files. */
  head?: string;
  /** Run the checks even if they passed on this tree, under the same terms, in the last day. */
  fresh?: boolean;
}

/** Judges a change that exists. No agent is called, and nothing is delivered. */
export function verify(options: VerifyOptions = {}): Promise<RunResult> {
  return withSession(options, async (session) => {
    const site = await openSite(session, options.repository ?? ".");
    const { base, head, description } = await revisionsToCompare(site, options);
    options.onNotice?.(`Comparing ${description}`);
    const task = Task.parse({ prompt: `Verify ${description}`, title: `Verify ${shortId(head)}` });
    return judgeExisting(
      session,
      site,
      { task, overrides: options, folder: "", base: { commit: base, hasUncommittedWork: false } },
      head,
      options.fresh ? "fresh" : "reused",
    );
  });
}

export async function revisionsToCompare(
  { checkout, shadow }: Site,
  named: Pick<VerifyOptions, "base" | "head">,
): Promise<{ base: string; head: string; description: string }> {
  const repository = requireRepository(checkout);
  const [tip, namedBase, worked] = await Promise.all([
    resolveCommit(repository, named.head ?? "HEAD"),
    named.base === undefined ? null : resolveCommit(repository, named.base),
    named.head === undefined ? commitOfCheckout(shadow) : null,
  ]);
  const base = namedBase ?? (await forkPoint(repository, tip));
  const head = worked?.commit ?? tip;
  const uncommitted = head === tip ? "" : ` (${shortId(tip)} with your uncommitted work)`;
  return { base, head, description: `${shortId(base)} with ${shortId(head)}${uncommitted}` };
}

export async function judgeExisting(
  session: Session,
  site: Site,
  terms: Omit<Terms, "agent" | "advisory">,
  head: string,
  passes?: "reused" | "fresh",
): Promise<RunResult> {
  const contract = await draftContract(session, site, { ...terms, agent: "existing", advisory: true });
  const { tree } = await site.repository.revision(head);
  return start(session, terms.task, contract, (own) => portsFor(own, site, contract, existingChange(tree), { passes }));
}
