// In a pull request's own CI job, a person's approval on the forge counts as `cbc approve` would.
import { UsageError } from "../../core/errors.js";
import { approvalOf } from "../../core/run/approval.js";
import { fold } from "../../core/run/fold.js";
import { FORGES } from "../../delivery/forge/registry.js";
import { openCheckout, requireRepository } from "../../system/git/checkout.js";
import type { RunResult } from "../../views/result.js";
import { taskHistory } from "../queries/history.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts } from "../runs/execute.js";
import { claimTask, withLease } from "../runs/lease.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { type CiJob, ciJobIn } from "./ci-job.js";
import { loginTo } from "./login.js";

/** The result with the approval on its record, or as it was if there is none. A forge that cannot say approves nothing. */
export function withForgeApproval(result: RunResult, options: Options): Promise<RunResult> {
  return withSession(options, async (session) => {
    const { store, variables } = session;
    const job = ciJobIn(variables);
    if (!job) return result;
    const given = await approvalIn(session, job, result).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      options.onNotice?.(`No approval on the forge counts: ${session.redact(error.message)}. ${error.hint}`);
      return null;
    });
    const lease = given && (await claimTask(store, result.task_id));
    if (!given || !lease) return result;
    return withLease(store, lease, async (hold) => {
      const run = fold(await taskHistory(session, hold.taskId));
      const approval = approvalOf(run, given.by, `approved ${given.head} in pull request #${job.number}`);
      await appendFacts(session, hold, run, approval, { type: "run_settled", state: run.state });
      return writeArtifacts(session, run.taskId, run.runId);
    });
  });
}

async function approvalIn(
  session: Session,
  job: CiJob,
  result: RunResult,
): Promise<{ by: string; head: string } | null> {
  if (!job.url || !job.owner)
    throw new UsageError("the job's variables name no repository", "Run this in the forge's own CI.");
  const forge = await FORGES[job.kind](loginTo(session, job));
  const head = job.head ?? (await forge.read(job.number)).head;
  if (!(await isTreeOf(head, job, result)))
    throw new UsageError("what was judged is not the pull request's commit", "Pass --head HEAD.");
  const by = await forge.approver(job.number, head);
  return by === null ? null : { by, head };
}

/** Whether the judged tree is that of the commit, or of the forge's merge of it. */
async function isTreeOf(commit: string, job: CiJob, { repository, base, tree }: RunResult): Promise<boolean> {
  const { git } = requireRepository(await openCheckout(repository));
  // A merge queue may squash, and then its commit does not name the pull request's.
  if (job.head === null)
    return (await git.maybe("merge-tree", "--write-tree", "--end-of-options", base, commit)) === tree;
  // The raw object names its parents even in a shallow clone.
  const headerOf = async (id: string): Promise<string[]> =>
    (await git.maybe("cat-file", "commit", id))?.split("\n\n", 1)[0]?.split("\n") ?? [];
  const [own, merge] = await Promise.all([headerOf(commit), headerOf(job.commit ?? commit)]);
  return own[0] === `tree ${tree}` || (merge[0] === `tree ${tree}` && merge[2] === `parent ${commit}`);
}
