import { looksLikeAddress } from "../../core/address.js";
import { UsageError } from "../../core/errors.js";
import type { Fact, FactOf } from "../../core/ledger/events.js";
import { dependencyAfresh } from "../../core/queue/dependency.js";
import { taskLimitReached } from "../../core/run/limits.js";
import type { RunState } from "../../core/run/run-state.js";
import type { RunResult } from "../../views/result.js";
import { selectionIn } from "../contract/agent-choice.js";
import { type Order, savedOptionsIn, saveOrder } from "../contract/order.js";
import { disarm } from "../forge/pull-request.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts, newRunId } from "../runs/execute.js";
import type { HeldLease } from "../runs/lease.js";
import { contractForNextRun, orderForThisMachine, startingPoint } from "../runs/preparation.js";
import { type Session, withTaskSettings } from "../session/session.js";
import { withBundles } from "../team/bundling.js";
import { projectOfRun, requireCommit } from "../team/clones.js";
import { isOurs } from "../team/origin.js";

/**
 * Ends the held task's run with `closing` and queues the next, in one write. A run that carries a commit keeps the base of
 * its order. Any other starts from the person's files as they are now.
 */
export async function queueNext(
  outer: Session,
  hold: HeldLease,
  run: RunState,
  given: Order,
  closing: Fact,
  opening: Pick<FactOf<"run_queued">, "cause"> & Partial<FactOf<"run_queued">>,
): Promise<RunResult> {
  const { cause, carried } = opening;
  const config = isOurs(outer, run) ? (given.choices.config ?? outer.options.config) : undefined;
  const choices = { ...given.choices, ...savedOptionsIn({ config }) };
  const here = orderForThisMachine(outer, run, { ...given, choices });
  const session = withTaskSettings(outer, { config: here.choices.config, isolation: here.choices.isolation });
  const project = await projectOfRun(session, run, given.path);
  if (carried) await requireCommit(project, run, carried.commit);
  // How a person's files are now, only their own machine can see.
  const keepsBase = carried || (project.clone && !looksLikeAddress(given.path));
  const base = keepsBase ? given.base : await startingPoint(project, choices.base);
  const draft = await contractForNextRun(session, project, run, { ...here, base }, selectionIn(run.contract));
  const after = carried ? opening.contract?.after : dependencyAfresh(draft.after);
  const contract = { ...draft, after };
  const limitReached = cause === "restore" ? null : taskLimitReached({ ...run, cause, contract });
  if (limitReached) {
    throw new UsageError(
      `the task ${run.taskId} can have no further run: ${limitReached.reason}`,
      "Limits hold for the whole task. Give a higher one with --max-cost-usd, --max-tokens or --max-seconds.",
    );
  }
  await disarm(outer, hold, run);
  const run_id = newRunId();
  const order = await saveOrder(session, { ...given, choices, base });
  await appendFacts(withBundles(session, project), hold, run, closing, {
    type: "run_queued",
    run_id,
    cause,
    order,
    contract,
    carried,
  });
  await writeArtifacts(session, run.taskId, run.runId);
  return writeArtifacts(session, run.taskId, run_id, project.repository);
}
