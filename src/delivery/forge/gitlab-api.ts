import {
  Commits,
  Issues,
  Jobs,
  MergeRequestApprovals,
  MergeRequestNotes,
  MergeRequests,
  Pipelines,
  ProjectMembers,
  Projects,
  Users,
} from "@gitbeaker/core";
import { createRequesterFn, type FormattedResponse, type RequestOptions } from "@gitbeaker/requester-utils";
import { messageOf } from "../../core/errors.js";
import { jsonIn } from "../../core/json.js";
import { httpFetch } from "../../system/http.js";
import { VERSION } from "../../system/installation.js";
import { deadlineOf, type ForgeAccess } from "./access.js";
import { faultOf } from "./errors.js";

export interface GitLabApi {
  /** Its full path, which GitLab takes for its id. */
  project: string;
  approvals: MergeRequestApprovals;
  commits: Commits;
  issues: Issues;
  jobs: Jobs;
  members: ProjectMembers;
  mergeRequests: MergeRequests;
  notes: MergeRequestNotes;
  pipelines: Pipelines;
  projects: Projects;
  users: Users;
}

/** Gitbeaker's own transport would ignore a proxy, and sit out a rate limit while it holds a worker. */
export function gitlabApi(access: ForgeAccess): GitLabApi {
  const options = {
    host: access.url,
    rateLimits: {},
    requesterFn: createRequesterFn(
      async (_, request) => request,
      (endpoint, request = {}) => send(access, endpoint, request),
    ),
  };
  return {
    project: `${access.owner}/${access.repo}`,
    approvals: new MergeRequestApprovals(options),
    commits: new Commits(options),
    issues: new Issues(options),
    jobs: new Jobs(options),
    members: new ProjectMembers(options),
    mergeRequests: new MergeRequests(options),
    notes: new MergeRequestNotes(options),
    pipelines: new Pipelines(options),
    projects: new Projects(options),
    users: new Users(options),
  };
}

async function send(access: ForgeAccess, endpoint: string, request: RequestOptions): Promise<FormattedResponse> {
  const { method, prefixUrl = "", searchParams, body, asStream } = request;
  const route = `${method} ${decodeURIComponent(endpoint)}`;
  const unreachable = (error: unknown): never => {
    access.signal?.throwIfAborted();
    throw faultOf(route, messageOf((error as Error).cause ?? error));
  };
  // Unlike GitLab's own PRIVATE-TOKEN, this header does not follow a redirect to another host.
  const login = access.token && { authorization: `Bearer ${await access.token()}` };
  const url = `${prefixUrl.replace(/\/$/, "")}/${endpoint}${searchParams ? `?${searchParams}` : ""}`;
  const response = await httpFetch(url, {
    method,
    body,
    headers: { ...request.headers, ...login, "user-agent": `cbc/${VERSION}` },
    signal: deadlineOf(access),
  }).catch(unreachable);

  const reply = { status: response.status, headers: Object.fromEntries(response.headers) };
  if (response.ok && asStream) return { ...reply, body: response.body as FormattedResponse["body"] };
  const answer = jsonIn(await response.text().catch(unreachable)) as Record<string, unknown> | undefined;
  if (response.ok && answer) return { ...reply, body: answer };
  const said = answer?.message ?? answer?.error_description ?? answer?.error ?? "its answer is not JSON";
  throw faultOf(route, typeof said === "string" ? said : JSON.stringify(said), reply);
}
