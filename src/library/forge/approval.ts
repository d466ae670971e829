// In a pull request's own CI job, a person's approval on the forge counts as `cbc approve` would.
import { z } from "zod";
import { UsageError } from "../../core/errors.js";
import { jsonIn } from "../../core/json.js";
import { approvalOf } from "../../core/run/approval.js";
import { fold } from "../../core/run/fold.js";
import { FORGES } from "../../delivery/forge/registry.js";
import { readIfPresent } from "../../system/files.js";
import { openCheckout, requireRepository } from "../../system/git/checkout.js";
import type { RunResult } from "../../views/result.js";
import { taskHistory } from "../queries/history.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts } from "../runs/execute.js";
import { claimTask, withLease } from "../runs/lease.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { tokenIn } from "./forge.js";

const Trigger = z.object({
  pull_request: z.object({
    number: z.int(),
    head: z.object({ sha: z.string().regex(/^[0-9a-f]+$/) }),
    base: z.object({ ref: z.string() }),
  }),
});
type Pull = z.infer<typeof Trigger>["pull_request"];

/** The result with the approval on its record, or as it was if there is none. A forge that cannot say approves nothing. */
export function withForgeApproval(result: RunResult, options: Options): Promise<RunResult> {
  return withSession(options, async (session) => {
    const { store, variables } = session;
    const pull = Trigger.safeParse(jsonIn(readIfPresent(variables.GITHUB_EVENT_PATH ?? "") ?? "")).data?.pull_request;
    if (!pull) return result;
    const by = await approverOf(session, pull, result).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      options.onNotice?.(`No approval on the forge counts: ${session.redact(error.message)}. ${error.hint}`);
      return null;
    });
    const lease = by && (await claimTask(store, result.task_id));
    if (!by || !lease) return result;
    return withLease(store, lease, async (hold) => {
      const run = fold(await taskHistory(session, hold.taskId));
      const approval = approvalOf(run, by, `approved ${pull.head.sha} in pull request #${pull.number}`);
      await appendFacts(session, hold, run, approval, { type: "run_settled", state: run.state });
      return writeArtifacts(session, run.taskId, run.runId);
    });
  });
}

async function approverOf(session: Session, { number, head, base }: Pull, result: RunResult): Promise<string | null> {
  const { GITHUB_SERVER_URL: url, GITHUB_REPOSITORY = "", GITEA_ACTIONS } = session.variables;
  const [owner, repo] = GITHUB_REPOSITORY.split("/");
  const token = tokenIn(session);
  if (!url || !owner || !repo || !token)
    throw new UsageError("the reviews cannot be read", "Set CBC_FORGE_TOKEN to the job's token.");
  if (!(await isTreeOf(head.sha, result, session.variables.GITHUB_SHA)))
    throw new UsageError("what was judged is not the pull request's commit", "Pass --head HEAD.");
  const access = { url, owner, repo, token, branch: base.ref, signal: session.options.signal };
  const forge = await FORGES[GITEA_ACTIONS ? "gitea" : "github"]({ ...access, merge_method: "squash" });
  return forge.approver(number, head.sha);
}

/** Whether the judged tree is that of the commit, or of the forge's trial merge of it. */
async function isTreeOf(commit: string, { repository, tree }: RunResult, trialMerge = commit): Promise<boolean> {
  const { git } = requireRepository(await openCheckout(repository));
  // The raw object names its parents even in a shallow clone.
  const headerOf = async (id: string): Promise<string[]> =>
    (await git.maybe("cat-file", "commit", id))?.split("\n\n", 1)[0]?.split("\n") ?? [];
  const [own, merge] = await Promise.all([headerOf(commit), headerOf(trialMerge)]);
  return own[0] === `tree ${tree}` || (merge[0] === `tree ${tree}` && merge[2] === `parent ${commit}`);
}
