// GitHub reports CI in three places, and a commit has passed only if it has in all of them.
import { STATUS_CONTEXT } from "../../core/forge/destination.js";
import type { CiCheck } from "../../core/forge/facts.js";
import type { ForgeAccess } from "./access.js";
import { failedJobsOf } from "./actions-jobs.js";
import { refused } from "./errors.js";
import { restApi } from "./github-api.js";
import { areLogsWanted, withLogs } from "./job-logs.js";
import { checkOf, REPO } from "./pulls.js";

interface Status {
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
}

interface Job {
  id: number;
  name: string | null;
  status: string | null;
  conclusion: string | null;
  html_url: string | null;
}

interface CheckRun extends Job {
  output: Record<"title" | "summary" | "text", string | null>;
  check_suite: { id: number } | null;
}

interface WorkflowRun extends Job {
  workflow_id: number;
  check_suite_id?: number;
  run_attempt?: number;
}

const PAGE = { per_page: 100 };
const STATES: Readonly<Record<string, CiCheck["state"]>> = {
  pending: "pending",
  success: "passed",
  neutral: "passed",
  skipped: "passed",
  action_required: "needs_approval",
};

export async function checksOn(access: ForgeAccess, ref: string): Promise<CiCheck[]> {
  const api = restApi(access);
  // The combined state is "pending" where there is no status at all, so only the entries are read.
  const statuses = await api.all(
    `GET ${REPO}/commits/{ref}/status`,
    { ref, ...PAGE },
    (page: { statuses: Status[] }) => page.statuses,
  );
  const checkRuns = await api
    .all(
      `GET ${REPO}/commits/{ref}/check-runs`,
      { ref, ...PAGE },
      (page: { check_runs: CheckRun[] }) => page.check_runs,
    )
    // No fine-grained token can list them. Workflows are read below, and another app's check keeps `is_ready` false.
    .catch(
      refused([403], (refusal) => (/personal access token/i.test(refusal.message) ? [] : Promise.reject(refusal))),
    );
  const workflows = await api
    .all(
      `GET ${REPO}/actions/runs`,
      { head_sha: ref, ...PAGE },
      (page: { workflow_runs: WorkflowRun[] }) => page.workflow_runs,
    )
    // An Enterprise Server may have no Actions.
    .catch(refused([404], (): WorkflowRun[] => []));

  // A concurrency group cancels a run in favour of a later one, and that is no failure.
  const superseded = workflows.filter((run) =>
    workflows.some(
      ({ workflow_id, id }) => workflow_id === run.workflow_id && id > run.id && run.conclusion === "cancelled",
    ),
  );
  const current = workflows.filter((run) => !superseded.includes(run));
  const others = [
    ...statuses
      .filter(({ context }) => context !== STATUS_CONTEXT)
      .map(({ context, state, description, target_url }) =>
        checkOf(context, STATES[state] ?? "failed", [description, target_url]),
      ),
    ...checkRuns
      .filter(
        ({ check_suite }) => !superseded.some(({ check_suite_id }) => check_suite && check_suite_id === check_suite.id),
      )
      .map((run) => checkOfJob(run, [run.output.title, run.output.summary, run.output.text])),
  ];
  const wantsLogs = areLogsWanted([...others, ...current.map((run) => checkOfJob(run, []))]);
  const checkOfWorkflow = async (run: WorkflowRun): Promise<CiCheck> => {
    const check = checkOfJob(run, []);
    if (check.state !== "failed") return check;
    const rerun_id = (run.run_attempt ?? 1) === 1 ? run.id : null;
    return withLogs(access, { ...check, rerun_id }, wantsLogs ? await failedJobsOf(api, run.id) : []);
  };
  // Those with logs come first, since an agent is shown only the first few.
  return [...(await Promise.all(current.map(checkOfWorkflow))), ...others];
}

function checkOfJob({ name, status, conclusion, html_url }: Job, said: readonly (string | null)[]): CiCheck {
  const state =
    status === "completed"
      ? (STATES[conclusion ?? ""] ?? "failed")
      : status === "action_required"
        ? "needs_approval"
        : "pending";
  return checkOf(name ?? "a workflow", state, [...said, html_url]);
}
