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

type ListedPipeline = Pick<Pipeline, "id" | "sha" | "ref"> & { source?: string };

interface Status {
  id: number;
  name: string;
  ref: string;
  status: string;
  allow_failure: boolean;
  description?: string | null;
  target_url: string | null;
  /** An older GitLab leaves it out. */
  pipeline_id?: number;
}

/** Gitbeaker's types lack the options for pages on some lists. */
const PAGE: object = { perPage: 100 };
const MERGE_REF = /^refs\/merge-requests\/\d+\/(merge|train)$/;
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

/** The latest of each name, apart from our own. With a merge request's number, its merged results count too. */
export async function statusesOn(api: GitLabApi, commit: string, number?: number): Promise<Status[]> {
  const pipelines = number === undefined ? [] : await pipelinesFor(api, commit, number);
  const all: Status[] = [];
  for (const sha of new Set([commit, ...pipelines.map(({ sha }) => sha)]))
    all.push(...(await api.commits.allStatuses(api.project, sha, PAGE)));
  const others = all.filter(({ name }) => name !== STATUS_CONTEXT).sort((a, b) => a.id - b.id);
  const latest = [...new Map(others.map((status) => [`${status.ref} ${status.name}`, status])).values()];
  return [...latest, ...pipelines.flatMap((pipeline) => unexplainedStatusOf(pipeline, latest))];
}

/**
 * For each ref, the merge request's latest pipeline on this commit or on a merge of it. Its head pipeline will not do:
 * a status from outside, such as our own, can start a pipeline that takes that place.
 */
async function pipelinesFor(api: GitLabApi, commit: string, number: number): Promise<Pipeline[]> {
  const { project, mergeRequests, commits, pipelines } = api;
  const listed = (await mergeRequests.allPipelines(project, number, PAGE)) as ListedPipeline[];
  const latest = new Map<string, Pipeline>();
  for (const { id, sha, ref, source } of listed.sort((a, b) => b.id - a.id)) {
    const key = `${ref} ${source === "external"}`;
    if (latest.has(key)) continue;
    if (sha === commit || (MERGE_REF.test(ref) && (await commits.show(project, sha)).parent_ids?.includes(commit)))
      latest.set(key, (await pipelines.show(project, id)) as Pipeline);
  }
  return [...latest.values()];
}

/**
 * A pipeline that has not passed counts by itself where none of its jobs shows why. One that could not start has no job
 * to fail, and passes once our own status has joined it.
 */
function unexplainedStatusOf({ id, ref, status, yaml_errors }: Pipeline, statuses: readonly Status[]): Status[] {
  const own: Status = {
    ...{ id, ref, name: "the pipeline", allow_failure: false, target_url: null },
    status: yaml_errors ? "failed" : status,
    description: yaml_errors ?? "It failed, and none of its jobs did.",
  };
  const isExplained = statuses.some((other) => other.ref === ref && stateOf(other) === stateOf(own));
  return stateOf(own) === "passed" || isExplained ? [] : [own];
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
