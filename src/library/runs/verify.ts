import { join } from "node:path";
import { textOfCommand } from "../../agents/command.js";
import { existingChangeAgent } from "../../agents/existing.js";
import { Task } from "../../config/task-file.js";
import { UsageError } from "../../core/errors.js";
import { EXISTING_CHANGE_AGENT } from "../../core/forge/permission.js";
import type { LeftOut } from "../../core/left-out.js";
import { ChallengerOptions, type ChangeOptions, type JudgingOptions } from "../../core/options.js";
import type { Agent } from "../../core/ports/agent.js";
import type { Ports } from "../../engine/ports.js";
import { fileChallengeCache } from "../../store/run-cache.js";
import { forkPoint, requireRepository, resolveRevisions } from "../../system/git/checkout.js";
import { isAncestor } from "../../system/git/git.js";
import type { RunResult } from "../../views/result.js";
import { shortId } from "../../views/style.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { namedFor, secondSpec } from "../contract/agent-choice.js";
import { type ContractInputs, draftContract } from "../contract/contract.js";
import { saveOrder } from "../contract/order.js";
import { type OpenProject, openProject, portsFor, workFolderOf } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { withBundles } from "../team/bundling.js";
import { agentsFor } from "./agents.js";
import { type MakePorts, startRun } from "./execute.js";
import { remediationOrder } from "./remediation.js";

export interface VerifyOptions extends Options, JudgingOptions, ChangeOptions {
  /** Any folder of the repository. The default is the current one. */
  repository?: string;
}

/** Judges a change that exists. Nothing is delivered, and no agent is called but a challenger that is named. */
export function verify(options: VerifyOptions = {}): Promise<RunResult> {
  return verifyChange(options, true);
}

/** A change is the user's own only if they ask in person, and have it checked out. */
export function verifyChange(options: VerifyOptions, isAskedByUser: boolean): Promise<RunResult> {
  return withSession(options, async (session) => {
    const challenger = challengerFor(session, options);
    const project = await openProject(session, options.repository ?? ".");
    const { base, head, tree, description, isCommitted, leftOut } = await revisionsToCompare(project, options);
    if (options.remediate && !isCommitted)
      throw new UsageError("only a committed change can be remediated", "Commit your work, or pass --head HEAD.");
    options.onNotice?.(`Comparing ${description}`);
    const task = Task.parse({ prompt: options.goal ?? `Verify ${description}`, title: `Verify ${shortId(head)}` });
    const contractInputs = {
      task,
      overrides: options,
      challenger,
      folder: "",
      base: { commit: base, hasUncommittedWork: false, leftOut },
    };
    const order = options.remediate
      ? await saveOrder(session, await remediationOrder(project, contractInputs, head))
      : undefined;
    return verifyExistingChange(session, project, contractInputs, head, {
      passCache: options.fresh ? "fresh" : "reused",
      order,
      tree,
      isOwnChange: isAskedByUser && (options.head === undefined || (await isCheckedOut(project, head))),
    });
  });
}

async function isCheckedOut({ checkout }: OpenProject, commit: string): Promise<boolean> {
  return isAncestor(requireRepository(checkout).git, commit, "HEAD");
}

function challengerFor(session: Session, options: VerifyOptions): string | undefined {
  const { goal, challenger, challengerCommand } = options;
  const remedy = 'Say what the change is meant to do, as in --goal "add() gives the wrong result".';
  if (goal?.trim() === "") throw new UsageError("the goal is empty", remedy);
  const isFlagged = (challenger ?? challengerCommand) !== undefined;
  const named = goal !== undefined || isFlagged ? namedFor("challenger", session, options) : null;
  if (named && goal === undefined) throw new UsageError("a challenger needs a goal to write its tests from", remedy);
  if (named === undefined)
    options.onNotice?.("No challenger is named, so the goal is only recorded. Name one with --challenger.");
  return named ?? undefined;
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
  const [[tipRevision, namedBase], workingTree] = await Promise.all([
    resolveRevisions(repository, [named.head ?? "HEAD", ...(named.base === undefined ? [] : [named.base])]),
    named.head === undefined ? commitWorkingTree(objectStore) : null,
  ]);
  const tip = tipRevision?.commit ?? "";
  const base = namedBase?.commit ?? (await forkPoint(repository, tip));
  const head = workingTree?.commit ?? tip;
  const uncommitted = head === tip ? "" : ` (${shortId(tip)} with your uncommitted work)`;
  const tree = head === tip ? tipRevision?.tree : undefined;
  return {
    base,
    head,
    tree,
    description: `${shortId(base)} with ${shortId(head)}${uncommitted}`,
    isCommitted: head === tip,
    leftOut: workingTree?.leftOut,
  };
}

/** With an `order`, a refuted change is queued for remediation under it. `tree` is that of `head`, if it is known. */
export async function verifyExistingChange(
  session: Session,
  project: OpenProject,
  contractInputs: Omit<ContractInputs, "agent" | "advisory">,
  head: string,
  {
    order,
    tree: knownTree,
    ...judging
  }: { passCache?: "reused" | "fresh"; order?: string; tree?: string; isOwnChange?: boolean } = {},
): Promise<RunResult> {
  const [drafted, tree] = await Promise.all([
    draftContract(session, project, { ...contractInputs, agent: EXISTING_CHANGE_AGENT, advisory: true }),
    knownTree ?? project.repository.revision(head).then((revision) => revision.tree),
  ]);
  const contract = { ...drafted, remediate: order !== undefined };
  const author = existingChangeAgent(tree);
  const challenging = challengerPorts(session, project, contractInputs, judging.passCache === "fresh");
  const agent: Agent = (assignment) =>
    (assignment.role === "challenger" && challenging ? challenging.agent : author)(assignment);
  const makePorts: MakePorts = (own) => ({
    ...portsFor(own, project, contract, agent, judging),
    challengeCache: challenging?.challengeCache,
  });
  return startRun(order ? withBundles(session, project) : session, contractInputs.task, contract, makePorts, order);
}

function challengerPorts(
  session: Session,
  project: OpenProject,
  { task, overrides, challenger }: Omit<ContractInputs, "agent" | "advisory">,
  fresh: boolean,
): Pick<Ports, "agent" | "challengeCache"> | null {
  if (!challenger) return null;
  const choices = ChallengerOptions.parse(overrides);
  const selection = { agent: EXISTING_CHANGE_AGENT, gearbox: null, reviewer: null, challenger };
  const agents = agentsFor(session, project, { task, choices }, selection);
  agents.checkAll();
  const spec = secondSpec("challenger", session, challenger, choices);
  const identity = JSON.stringify([spec, textOfCommand(spec, session.variables)]);
  const folder = join(workFolderOf(session, project), "challenges");
  return { agent: agents.agent, challengeCache: fileChallengeCache(folder, identity, fresh) };
}

/** A fingerprint of what the checks would read besides the tree, such as the toolchain. */
export async function fingerprintFor(
  session: Session,
  project: OpenProject,
  contractInputs: Omit<ContractInputs, "agent" | "advisory">,
): Promise<string> {
  const silent = { ...session, options: { ...session.options, onNotice: undefined } };
  const contract = await draftContract(silent, project, {
    ...contractInputs,
    agent: EXISTING_CHANGE_AGENT,
    advisory: true,
  });
  return portsFor(silent, project, contract, existingChangeAgent(contract.base)).workspaces.fingerprint();
}
