// What the pre-push hook makes of a push to the default branch.

import { Task } from "../../config/task-file.js";
import { UsageError } from "../../core/errors.js";
import { reachesForge } from "../../core/forge/destination.js";
import { isPush } from "../../core/forge/permission.js";
import type { Fact, FactOf } from "../../core/ledger/events.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { fileWithDroppedCredential } from "../../core/secrets/change.js";
import { firstLine } from "../../core/text.js";
import { findCommit, requireRepository, type UserRepository } from "../../system/git/checkout.js";
import { isAncestor } from "../../system/git/git.js";
import type { RunResult } from "../../views/result.js";
import { saveOrder } from "../contract/order.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts, createTask, newRunId, type RunMode } from "../runs/execute.js";
import { claimTask, freshLease, withLease } from "../runs/lease.js";
import { agentSelectionOf, contractOf, orderOf } from "../runs/preparation.js";
import { resumeRun } from "../runs/resume.js";
import { verify } from "../runs/verify.js";
import { personIn } from "../session/person.js";
import { type OpenProject, openProject } from "../session/project.js";
import { type Session, withSession } from "../session/session.js";
import type { HookOptions } from "../setup/git-hook.js";
import { withBundles } from "../team/bundling.js";
import { destinationOf, targetBranchOf } from "./forge.js";
import { disarm } from "./pull-request.js";
import { followRebases } from "./rebases.js";

export interface PushOptions extends HookOptions {
  /** The remote's name, or its address where the push names none. */
  remote: string;
  /** What git gives a pre-push hook on standard input. */
  updates: string;
}

/** A push that must not go ahead, and the run that took its place. */
export interface Diverted {
  branch: string;
  result: RunResult;
}

const OVERRIDE = "To push it all the same, set ALLOW_DIRECT_MAIN_PUSH=1.";
const NO_COMMIT = /^0+$/;

/** Null for a push that leaves the default branch alone, or that creates it. */
export function divertPush(options: PushOptions): Promise<Diverted | null> {
  return withSession(options, async (session) => {
    const { forge, delivery } = session.config;
    const project = await openProject(session, options.repository ?? ".");
    const repository = requireRepository(project.checkout);
    const address = await repository.git.maybe("remote", "get-url", "--push", "--", forge.remote);
    if (options.remote !== forge.remote && options.remote !== address) return null;

    const branch = await targetBranchOf(repository, forge);
    const rows = options.updates.split("\n").map((line) => line.trim().split(" ").slice(-3));
    const [head, , theirs] = rows.find(([, ref]) => ref === `refs/heads/${branch}`) ?? [];
    if (!head || !theirs || NO_COMMIT.test(theirs)) return null;
    if (NO_COMMIT.test(head)) throw new UsageError(`this push would delete ${branch}`, OVERRIDE);

    const known = (await findCommit(repository, theirs)) ?? `refs/remotes/${forge.remote}/${branch}`;
    const base = await repository.git.maybe("merge-base", head, known);
    if (base === null || base === head)
      throw new UsageError(`this push ${base ? "adds nothing to" : "shares no history with"} ${branch}`, OVERRIDE);

    const hasForge = reachesForge(delivery) && (await destinationOf(repository, forge)) !== null;
    if (!hasForge) return { branch, result: await verify({ ...options, base, head }) };
    return {
      branch,
      result: await followRebases(session, await carry(withBundles(session, project), project, base, head)),
    };
  });
}

/** Runs the commits as a task with no agent. */
async function carry(session: Session, project: OpenProject, base: string, head: string): Promise<RunResult> {
  const { store, options } = session;
  const repository = requireRepository(project.checkout);
  await refuseCredentialInHistory(session, project, base, head);
  const messages = await repository.git.list("log", "-z", "--reverse", "--format=%B", `${base}..${head}`, "--");
  const prompt = messages.map((message) => message.trim()).join("\n\n") || "A push";
  const task = Task.parse({ prompt, title: firstLine(prompt, 72) });
  const { config, isolation } = options;
  const choices = { config, isolation, base, mode: "baseline", allowProtected: true };
  const order = { ...(await orderOf(project, task, "", choices)), isPush: true };
  const opening: FactOf<"run_queued"> = {
    type: "run_queued",
    cause: "push",
    order: await saveOrder(session, order),
    contract: await contractOf(session, project, order, agentSelectionOf(session, order, "push")),
    carried: { commit: head, conflicts: [] },
  };

  const mode = { unattended: false, since: await store.head() };
  const earlier = await openPushBelow(session, project.checkout.root, repository, head);
  const updated = earlier && (await addTo(session, earlier, opening, mode));
  if (updated) return updated;
  const lease = freshLease();
  const { taskId } = await createTask(session, task, opening, lease);
  return withLease(store, { ...lease, task_id: taskId }, (hold) => resumeRun(session, hold, mode));
}

/** The checks see only the sum of the commits, and the forge gets each of them. */
async function refuseCredentialInHistory(
  { knownSecretsIn }: Session,
  { objectStore, repository }: OpenProject,
  base: string,
  head: string,
): Promise<void> {
  const series = await objectStore.git.text("log", "--patch", "--format=", `${base}..${head}`, "--");
  const file = fileWithDroppedCredential(series, (await repository.patch(base, head)).toString(), knownSecretsIn);
  if (file !== undefined)
    throw new UsageError(
      `one of these commits adds a credential to ${file}, which stays in the history though a later one removes it`,
      `Squash the commits. ${OVERRIDE}`,
    );
}

/** More commits on top of an open pull request's go to that one. Null if it turns out to be open no longer. */
async function addTo(
  session: Session,
  { taskId, forgeState }: RunState,
  opening: FactOf<"run_queued">,
  mode: RunMode,
): Promise<RunResult | null> {
  const { store } = session;
  const lease = await claimTask(store, taskId);
  if (!lease) throw new UsageError(`another process is at work on ${forgeState.pull?.url}`, "Push again in a moment.");
  return withLease(store, lease, async (hold) => {
    const current = async (): Promise<RunState> => fold(await store.eventsOf(taskId));
    const seen = (await current()).state === "waiting_capacity" && (await resumeRun(session, hold, mode));
    const run = await current();
    if (run.forgeState.end) return null;
    if (seen && pushedIn(run) === opening.carried?.commit) return seen;
    await disarm(session, hold, run);
    const closing: Fact = {
      type: "goal_changed",
      goal: opening.contract.goal,
      ...personIn({ reason: "pushed again" }),
    };
    await appendFacts(session, hold, run, closing, { ...opening, run_id: newRunId() });
    await writeArtifacts(session, taskId, run.runId);
    return resumeRun(session, hold, mode);
  });
}

function pushedIn({ cause, carried, before }: RunState): string | undefined {
  return cause === "push" || !before ? carried?.commit : pushedIn(before);
}

/** The latest pushed task that has a branch on the forge, is not over, and whose commit `head` builds on. */
async function openPushBelow(
  { store }: Session,
  root: string,
  { git }: UserRepository,
  head: string,
): Promise<RunState | null> {
  const states = ["queued", "running", "waiting_capacity", "waiting_human", "failed"] as const;
  for (const row of await store.listRuns({ latest: true, states, limit: 200 })) {
    if (row.repository !== root || !["push", "rebase"].includes(row.cause)) continue;
    const run = fold(await store.eventsOf(row.task_id));
    const commit = isPush(run.contract) && run.forgeState.pushed.length > 0 && pushedIn(run);
    if (commit && (await isAncestor(git, commit, head))) return run;
  }
  return null;
}
