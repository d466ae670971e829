import type { Contract } from "../../core/contract.js";
import { RunExistsError } from "../../core/errors.js";
import { canonicalJson } from "../../core/ledger/chain.js";
import { sha256 } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { type Order, saveOrder } from "../contract/order.js";
import { show } from "../queries/queries.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { createTask, newRunId } from "../runs/execute.js";
import type { OpenProject } from "../session/project.js";
import type { Session } from "../session/session.js";
import { withBundles } from "../team/bundling.js";

export interface Repeatable {
  /** Any text that names this request. Sent again with it, the same request gives its first run and queues nothing. */
  requestId?: string;
}

/** Queues the task that `prepare` gives. The run's id follows from the request's, so the store itself refuses a second. */
export async function queueOnce(
  session: Session,
  { requestId, repository, by }: Repeatable & { repository?: string; by?: string },
  request: object,
  prepare: () => Promise<{ project: OpenProject; order: Order; contract: Contract }>,
): Promise<RunResult> {
  const fresh = newRunId();
  const run_id =
    requestId === undefined ? fresh : sha256(canonicalJson([requestId, repository, request])).slice(0, fresh.length);
  const [known] = await session.store.findRuns(run_id, 1);
  if (known?.run_id === run_id) return show(run_id, session.options);

  const { project, order, contract } = await prepare();
  const task = { ...order.task, metadata: { ...order.task.metadata, ...(by && { submitted_by: by }) } };
  const queued = {
    type: "run_queued",
    run_id,
    cause: "submitted",
    order: await saveOrder(session, order),
    contract,
  } as const;
  try {
    const { taskId } = await createTask(withBundles(session, project), task, queued);
    return await writeArtifacts(session, taskId, run_id, project.repository);
  } catch (error) {
    if (error instanceof RunExistsError) return show(run_id, session.options);
    throw error;
  }
}
