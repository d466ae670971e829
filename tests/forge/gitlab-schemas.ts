// What GitLab publishes about the routes that cbc calls, as checks of a request and of a reply. GitLab ships it in no
// package, so the parameters and fields that are in use are restated here. Look up any other before you add it.
//
// Source: doc/api/openapi/openapi_v3.yaml in gitlabhq/gitlabhq, at 3cdb310d12ed2cdc9a4ad2bae6ace9652691f3c8. What is marked
// "lib/api" is from that folder of the same repository, from which the description is generated.
//
// The description calls a field a string where the source gives no type, and leaves out null, most lists and the values
// of a state. Those follow lib/api and doc/api.
import { z } from "zod";

export const PROJECT = "/projects/{id}";
export const PULL = `${PROJECT}/merge_requests/{merge_request_iid}`;

const [int, text, flag, time] = [z.int(), z.string(), z.boolean(), z.iso.datetime()];
const sha = text.regex(/^[0-9a-f]{40}$/);
const oneOf = (words) => z.enum(words.split(/\s+/));
const fields = z.strictObject;
const optional = (shape) => fields(shape).partial();

const DIGITS = text.regex(/^\d+$/);
const PAGES = { page: DIGITS, per_page: DIGITS };
const IN_PATH = { id: text, sha };

const CiState = oneOf(`created waiting_for_resource preparing waiting_for_callback pending running success failed
  canceling canceled skipped manual scheduled`);
const MergeStatus = oneOf(`approvals_syncing checking ci_must_pass ci_still_running commits_status conflict
  discussions_not_resolved draft_status jira_association_missing locked_lfs_files locked_paths mergeable
  merge_request_blocked merge_time need_rebase not_approved not_open preparing requested_changes
  security_policy_violations status_checks_must_pass title_regex unchecked`);

const User = fields({ id: int, username: text });
const Job = fields({ id: int, name: text, ref: text, status: CiState, allow_failure: flag });
const Status = Job.extend({ sha, pipeline_id: int, description: text.nullable(), target_url: text.nullable() });
const Failure = fields({ message: z.union([text, z.array(text)]) });

// These are from lib/api/entities.
const ListedPipeline = fields({ id: int, sha, ref: text, source: text, status: CiState, created_at: time });
const Pipeline = ListedPipeline.extend({ yaml_errors: text.nullable() });
const Issue = fields({
  ...{ iid: int, title: text, description: text.nullable(), author: User, web_url: text },
  state: oneOf("opened closed"),
});
const ListedPull = Issue.extend({
  ...{ sha, source_branch: text, target_branch: text, source_project_id: int, target_project_id: int },
  ...{ detailed_merge_status: MergeStatus, has_conflicts: flag, merge_when_pipeline_succeeds: flag },
  ...{ merge_commit_sha: sha.nullable(), squash_commit_sha: sha.nullable() },
  state: oneOf("opened closed locked merged"),
});
const Note = fields({
  ...{ id: int, body: text, author: User, created_at: time, system: flag, internal: flag },
  position: fields({ new_path: text, new_line: int.nullable(), old_line: int.nullable() }).optional(),
});
const Pull = ListedPull.extend({ head_pipeline: Pipeline.nullable() });

/** Any route may also answer 401 for a bad token, and 404 for a project that the token cannot see. */
const ROUTES = {
  [`GET ${PROJECT}/merge_requests`]: {
    query: { ...PAGES, state: oneOf("opened closed locked merged all"), source_branch: text },
    gives: [200, z.array(ListedPull)],
    fails: [422],
  },
  [`POST ${PROJECT}/merge_requests`]: {
    body: fields({ title: text, source_branch: text, target_branch: text, description: text.optional() }),
    gives: [201, Pull],
    fails: [400, 409, 422],
  },
  [`GET ${PULL}`]: { gives: [200, Pull] },
  [`PUT ${PULL}`]: {
    body: optional({ title: text, description: text, target_branch: text, state_event: oneOf("close reopen") }),
    gives: [200, Pull],
    fails: [400, 409, 422],
  },
  [`PUT ${PULL}/merge`]: {
    body: optional({
      ...{ sha, squash: flag, merge_commit_message: text, squash_commit_message: text },
      ...{ auto_merge: flag, merge_when_pipeline_succeeds: flag },
    }),
    gives: [200, Pull],
    fails: [400, 405, 409, 422],
  },
  // The description promises the merge request, but lib/api passes on only whether it worked.
  [`POST ${PULL}/cancel_merge_when_pipeline_succeeds`]: {
    gives: [201, fields({ status: oneOf("success error") })],
    fails: [405, 406],
  },
  [`GET ${PULL}/versions`]: {
    query: PAGES,
    gives: [200, z.array(fields({ id: int, head_commit_sha: sha, created_at: time }))],
  },
  [`GET ${PULL}/approvals`]: {
    gives: [200, fields({ approved_by: z.array(fields({ user: User, approved_at: time })) })],
  },
  [`GET ${PROJECT}/repository/commits/{sha}`]: { gives: [200, fields({ id: sha, parent_ids: z.array(sha) })] },
  [`GET ${PROJECT}/repository/commits/{sha}/statuses`]: { query: PAGES, gives: [200, z.array(Status)], fails: [403] },
  // The description says 200, but lib/api sets no status, and a POST then gets 201.
  [`POST ${PROJECT}/statuses/{sha}`]: {
    body: optional({ name: text, description: text.max(255) }).extend({
      state: oneOf("pending running success failed canceled skipped"),
    }),
    gives: [201, Status],
    fails: [400, 403, 409],
  },
  [`GET ${PROJECT}/pipelines/{pipeline_id}/jobs`]: {
    query: { ...PAGES, include_retried: oneOf("true false") },
    gives: [200, z.array(Job)],
    fails: [403],
  },
  [`POST ${PROJECT}/pipelines/{pipeline_id}/retry`]: { gives: [201, Pipeline], fails: [403] },

  // The rest is from lib/api.
  [`GET ${PULL}/notes`]: { query: PAGES, gives: [200, z.array(Note)] },
  [`GET ${PULL}/pipelines`]: { query: PAGES, gives: [200, z.array(ListedPipeline)] },
  [`GET ${PROJECT}/pipelines/{pipeline_id}`]: { gives: [200, Pipeline], fails: [403] },
  [`GET ${PROJECT}`]: { gives: [200, fields({ only_allow_merge_if_pipeline_succeeds: flag })] },
  [`GET ${PROJECT}/members/all/{user_id}`]: { gives: [200, User.extend({ access_level: int })] },
  [`GET ${PROJECT}/jobs/{job_id}/trace`]: { gives: [200, z.instanceof(Buffer)], fails: [403] },
  [`GET ${PROJECT}/issues/{issue_iid}`]: { gives: [200, Issue] },
  "GET /users/{user_id}": { gives: [200, User.extend({ bot: flag })] },
};

function requireValid(what, schema, value) {
  const { error } = schema.safeParse(value);
  if (error) throw new Error(`${what}: ${z.prettifyError(error)}`);
}

/** A request's route, the values in its path, and a check of the reply. Both throw at what GitLab does not describe. */
export function operationOf(method, url, body) {
  for (const [route, described] of Object.entries(ROUTES)) {
    const pattern = route.replace(" ", " /api/v4").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
    const path = new RegExp(`^${pattern}$`).exec(`${method} ${url.pathname}`)?.groups;
    if (!path) continue;
    for (const [name, value] of Object.entries(path)) requireValid(`${route} ${name}`, IN_PATH[name] ?? DIGITS, value);
    requireValid(route, optional(described.query ?? {}), Object.fromEntries(url.searchParams));
    requireValid(route, described.body ?? fields({}), body ?? {});

    const {
      gives: [success, schema],
      fails = [],
    } = described;
    function reply(status, value) {
      if (![success, 401, 404, ...fails].includes(status)) throw new Error(`${route} never answers ${status}`);
      requireValid(`the reply to ${route}`, status === success ? schema : Failure, value);
      return { status, body: value };
    }
    return { route, path, reply };
  }
  throw new Error(`GitLab has no route ${method} ${url.pathname}`);
}
