// GitLab lists a pipeline's jobs among the statuses of the commit that it ran on.
import { STATUS_CONTEXT } from "../../core/forge/destination.js";
import type { CiCheck } from "../../core/forge/facts.js";
import type { ForgeAccess } from "./access.js";
import type { GitLabApi } from "./gitlab-api.js";
import { areLogsWanted, withLogs } from "./job-logs.js";
import { checkOf } from "./pulls.js";

export interface Pipeline {
  id: number;
  sha: string;
  ref: string;
  status: string;
  yaml_errors: string | null;
}

interface Status {
  id: number;
  name: string;
  ref: string;
  status: string;
  allow_failure: boolean;
  description?: string | null;
  target_url: string | null;
  pipeline_id?: number;
}

/** Gitbeaker's types lack the options for pages on some lists. */
const PAGE: object = { perPage: 100 };
const STATES: Readonly<Record<string, CiCheck["state"]>> = {
  success: "passed",
  skipped: "passed",
  manual: "needs_approval",
  failed: "failed",
  canceled: "failed",
};

export function stateOf({ status, allow_failure }: Status): CiCheck["state"] {
  const state = STATES[status] ?? "pending";
  return allow_failure && state !== "pending" ? "passed" : state;
}

/** The latest of each name, apart from our own. A pipeline for merged results runs on a merge of the commit. */
export async function statusesOn(
  { project, commits }: GitLabApi,
  commit: string,
  pipeline: Pipeline | null,
): Promise<Status[]> {
  const all: Status[] = await commits.allStatuses(project, commit, PAGE);
  const isOnMerge =
    pipeline && pipeline.sha !== commit && (await commits.show(project, pipeline.sha)).parent_ids?.includes(commit);
  if (isOnMerge) all.push(...(await commits.allStatuses(project, pipeline.sha, PAGE)));
  if (isOnMerge || pipeline?.sha === commit) all.push(...failureToStart(pipeline, all));
  const others = all.filter(({ name }) => name !== STATUS_CONTEXT).sort((a, b) => a.id - b.id);
  return [...new Map(others.map((status) => [`${status.ref} ${status.name}`, status])).values()];
}

/** A pipeline that could not start has no job to fail, and passes once our own status has joined it. */
function failureToStart({ id, ref, status, yaml_errors }: Pipeline, statuses: readonly Status[]): Status[] {
  const hasFailed = yaml_errors || (status === "failed" && !statuses.some(({ pipeline_id }) => pipeline_id === id));
  if (!hasFailed) return [];
  const description = yaml_errors ?? "It could not start.";
  return [{ id, ref, name: "the pipeline", status: "failed", allow_failure: false, description, target_url: null }];
}

export async function checksOf(api: GitLabApi, access: ForgeAccess, statuses: readonly Status[]): Promise<CiCheck[]> {
  const plain = (own: Status): CiCheck => checkOf(own.name, stateOf(own), [own.description, own.target_url]);
  if (!areLogsWanted(statuses.map(plain))) return statuses.map(plain);

  const checks: CiCheck[] = [];
  for (const status of statuses) {
    const { id, name, pipeline_id } = status;
    const jobs = stateOf(status) === "failed" && pipeline_id ? await jobsOf(api, pipeline_id) : [];
    // A status from outside GitLab is no job, so it has no log and cannot be run again.
    if (!jobs.some((job) => job.id === id)) {
      checks.push(plain(status));
      continue;
    }
    const log = async (): Promise<ReadableStream<Uint8Array>> =>
      (await api.jobs.showLog(api.project, id, { asStream: true } as object)) as unknown as ReadableStream<Uint8Array>;
    const check = await withLogs(access, plain(status), [{ name, log }]);
    checks.push({ ...check, rerun_id: hasRetries(jobs, name) ? null : (pipeline_id ?? null) });
  }
  return checks;
}

/** Runs the pipeline's failed jobs again, unless each has had its second go. */
export async function rerunPipeline(api: GitLabApi, pipelineId: number): Promise<void> {
  const jobs = await jobsOf(api, pipelineId);
  if (jobs.some(({ name, status }) => STATES[status] === "failed" && !hasRetries(jobs, name)))
    await api.pipelines.retry(api.project, pipelineId);
}

function jobsOf({ project, jobs }: GitLabApi, pipelineId: number): Promise<Pick<Status, "id" | "name" | "status">[]> {
  return jobs.all(project, { pipelineId, includeRetried: true, ...PAGE });
}

function hasRetries(jobs: readonly { name: string }[], name: string): boolean {
  return jobs.filter((job) => job.name === name).length > 1;
}
