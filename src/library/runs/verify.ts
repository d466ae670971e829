import { existingChange } from "../../agents/existing.js";
import { Task } from "../../config/task-file.js";
import { UsageError } from "../../core/errors.js";
import { EXISTING } from "../../core/forge/permission.js";
import type { LeftOut } from "../../core/left-out.js";
import type { ChangeOptions, JudgingOptions } from "../../core/options.js";
import { forkPoint, requireRepository, resolveRevisions } from "../../system/git/checkout.js";
import type { RunResult } from "../../views/result.js";
import { shortId } from "../../views/style.js";
import { commitOfCheckout } from "../../workspaces/starting-point.js";
import { type ContractInputs, draftContract } from "../contract/contract.js";
import { saveOrder } from "../contract/order.js";
import { type OpenProject, openProject, portsFor } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { withBundles } from "../team/bundling.js";
import { type MakePorts, startRun } from "./execute.js";
import { remediationOrder } from "./remediation.js";

export interface VerifyOptions extends Options, JudgingOptions, ChangeOptions {
  /** Any folder of the repository. The default is the current one. */
  repository?: string;
}

/** Judges a change that exists. No agent is called, and nothing is delivered. */
export function verify(options: VerifyOptions = {}): Promise<RunResult> {
  return withSession(options, async (session) => {
    const project = await openProject(session, options.repository ?? ".");
    const { base, head, tree, description, isCommitted, leftOut } = await revisionsToCompare(project, options);
    if (options.remediate && !isCommitted)
      throw new UsageError("only a committed change can be remediated", "Commit your work, or pass --head HEAD.");
    options.onNotice?.(`Comparing ${description}`);
    const task = Task.parse({ prompt: `Verify ${description}`, title: `Verify ${shortId(head)}` });
    const terms = { task, overrides: options, folder: "", base: { commit: base, hasUncommittedWork: false, leftOut } };
    const order = options.remediate
      ? await saveOrder(session, await remediationOrder(project, terms, head))
      : undefined;
    return judgeExisting(session, project, terms, head, { passes: options.fresh ? "fresh" : "reused", order, tree });
  });
}

export async function revisionsToCompare(
  { checkout, objectStore }: OpenProject,
  named: Pick<VerifyOptions, "base" | "head">,
): Promise<{
  base: string;
  head: string;
  tree?: string;
  description: string;
  isCommitted: boolean;
  leftOut?: LeftOut[];
}> {
  const repository = requireRepository(checkout);
  const [[atTip, namedBase], worked] = await Promise.all([
    resolveRevisions(repository, [named.head ?? "HEAD", ...(named.base === undefined ? [] : [named.base])]),
    named.head === undefined ? commitOfCheckout(objectStore) : null,
  ]);
  const tip = atTip?.commit ?? "";
  const base = namedBase?.commit ?? (await forkPoint(repository, tip));
  const head = worked?.commit ?? tip;
  const uncommitted = head === tip ? "" : ` (${shortId(tip)} with your uncommitted work)`;
  const tree = head === tip ? atTip?.tree : undefined;
  return {
    base,
    head,
    tree,
    description: `${shortId(base)} with ${shortId(head)}${uncommitted}`,
    isCommitted: head === tip,
    leftOut: worked?.leftOut,
  };
}

/** With an `order`, a refuted change is queued for remediation under it. `tree` is that of `head`, if it is known. */
export async function judgeExisting(
  session: Session,
  project: OpenProject,
  terms: Omit<ContractInputs, "agent" | "advisory">,
  head: string,
  { passes, order, tree: known }: { passes?: "reused" | "fresh"; order?: string; tree?: string } = {},
): Promise<RunResult> {
  const [drafted, tree] = await Promise.all([
    draftContract(session, project, { ...terms, agent: EXISTING, advisory: true }),
    known ?? project.repository.revision(head).then((revision) => revision.tree),
  ]);
  const contract = { ...drafted, remediate: order !== undefined };
  const makePorts: MakePorts = (own) => portsFor(own, project, contract, existingChange(tree), { passes });
  return startRun(order ? withBundles(session, project) : session, terms.task, contract, makePorts, order);
}

/** Changes with anything besides the tree that `judgeExisting` would have the checks read. */
export async function fingerprintFor(
  session: Session,
  project: OpenProject,
  terms: Omit<ContractInputs, "agent" | "advisory">,
): Promise<string> {
  const silent = { ...session, options: { ...session.options, onNotice: undefined } };
  const contract = await draftContract(silent, project, { ...terms, agent: EXISTING, advisory: true });
  return portsFor(silent, project, contract, existingChange(contract.base)).workspaces.fingerprint();
}
