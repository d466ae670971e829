// Stands in for GitLab. Whatever breaks GitLab's published description ends up in `violations`.
import { scratchFolder } from "../support/project.js";
import { answerGit } from "./git-backend.js";
import { Project, USERS, userOf } from "./gitlab-project.js";
import { operationOf, PROJECT, PULL } from "./gitlab-schemas.js";
import { serve } from "./loopback.js";

const TOKEN = "an-invented-token-for-gitlab";
const OWNER = "shop/robot";
const PAGE_SIZE = 2;
const NOT_FOUND = [404, { message: "404 Not found" }];
const NOT_ALLOWED = [405, { message: "405 Method Not Allowed" }];

function listed(own, pull) {
  const status = own.mergeStatus(pull);
  return {
    ...{ iid: pull.number, title: pull.title, description: pull.body, author: userOf(pull.author), sha: pull.head },
    ...{ source_branch: pull.branch, target_branch: pull.base, source_project_id: 1, target_project_id: 1 },
    ...{ detailed_merge_status: status, has_conflicts: status === "conflict" },
    ...{ merge_commit_sha: null, squash_commit_sha: pull.mergeCommit ?? null },
    state: pull.state === "open" ? "opened" : pull.state,
    merge_when_pipeline_succeeds: Boolean(pull.armed),
    web_url: `${own.url}/${OWNER}/${own.repo}/-/merge_requests/${pull.number}`,
  };
}

const described = (own, pull) => ({ ...listed(own, pull), head_pipeline: own.headPipeline(pull) });
const jobOf = ({ id, name, ref, status, allow_failure = false }) => ({ id, name, ref, status, allow_failure });
const statusOf = (job) => ({
  ...jobOf(job),
  ...{ sha: job.sha, pipeline_id: job.pipeline_id, description: job.description ?? null, target_url: null },
});

function edit(own, pull, { title = pull.title, description = pull.body, target_branch = pull.base, state_event }) {
  Object.assign(pull, { title, body: description, base: target_branch });
  // The second is a quick action.
  if (state_event === "close" || /^\/close/m.test(description.replaceAll("\r", ""))) pull.state = "closed";
  return described(own, pull);
}

/** Each gives a status and a body. `name` is the last value in the path. */
const ROUTES = {
  "GET /users/{user_id}": (_, { name }) => [200, { ...userOf(USERS[name - 1]), bot: USERS[name - 1] === "service" }],
  [`GET ${PROJECT}`]: (own) => [200, { only_allow_merge_if_pipeline_succeeds: own.required.length > 0 }],
  [`GET ${PROJECT}/merge_requests`]: (own, { query, page }) => [
    200,
    page(
      own.all.filter(
        ({ state, branch }) => `${state}ed` === query.get("state") && branch === query.get("source_branch"),
      ),
    ).map((pull) => listed(own, pull)),
  ],
  [`POST ${PROJECT}/merge_requests`](own, { body }) {
    const branch = body.source_branch;
    if (own.all.some((pull) => pull.state === "open" && pull.branch === branch))
      return [409, { message: ["Another open merge request already exists for this source branch"] }];
    const history = { versions: [], notes: [], approvals: new Map() };
    own.all.push({ number: own.all.length + 1, state: "open", author: "robot", branch, ...history });
    own.settle();
    return [201, edit(own, own.all.at(-1), body)];
  },
  [`GET ${PULL}`]: (own, { pull }) => (pull ? [200, described(own, pull)] : NOT_FOUND),
  [`PUT ${PULL}`]: (own, { pull, body }) => [200, edit(own, pull, body)],
  [`PUT ${PULL}/merge`](own, { pull, body }) {
    if (!own.mayMerge) return [401, { message: "401 Unauthorized" }];
    const [status, pipeline] = [own.mergeStatus(pull), own.headPipeline(pull)?.status];
    const isLater = body.auto_merge || body.merge_when_pipeline_succeeds;
    const mayWait = isLater && (status.startsWith("ci_") || (status === "mergeable" && pipeline === "pending"));
    // With a pipeline that has passed, auto-merge merges at once.
    if (!mayWait && !(isLater ? pipeline === "success" : status === "mergeable")) return NOT_ALLOWED;
    if (!mayWait && status !== "mergeable") return [422, { message: "Branch cannot be merged" }];
    if (body.sha !== pull.head) return [409, { message: `SHA does not match HEAD of source branch: ${pull.head}` }];
    if (!mayWait) own.merge(pull, body);
    else if (!own.isAutoMergeBroken) pull.armed = body;
    return [200, described(own, pull)];
  },
  [`POST ${PULL}/cancel_merge_when_pipeline_succeeds`](own, { pull }) {
    if (!own.isAutoMergeBroken) pull.armed = null;
    return [201, { status: pull.armed ? "error" : "success" }];
  },
  [`GET ${PULL}/versions`]: (_, { pull, page }) => [200, page(pull.versions)],
  [`GET ${PULL}/pipelines`]: (own, { pull, page }) => [
    200,
    page(own.pipelinesOf(pull).toReversed()).map((pipeline) => {
      const { yaml_errors: _, ...basic } = own.withStatus(pipeline);
      return basic;
    }),
  ],
  [`GET ${PULL}/notes`]: (_, { pull, page }) => [200, page(pull.notes)],
  [`GET ${PULL}/approvals`]: (_, { pull }) => [
    200,
    { approved_by: [...pull.approvals].map(([login, approved_at]) => ({ user: userOf(login), approved_at })) },
  ],
  [`GET ${PROJECT}/members/all/{user_id}`]: (_, { name }) =>
    USERS[name - 1] === "visitor" ? NOT_FOUND : [200, { ...userOf(USERS[name - 1]), access_level: 30 }],
  [`POST ${PROJECT}/statuses/{sha}`]: (own, { name, body }) => [201, statusOf(own.setStatus(name, body))],
  [`GET ${PROJECT}/repository/commits/{sha}`]: (own, { name }) => [
    200,
    { id: name, parent_ids: own.git("log", "-1", "--format=%P", name).split(" ") },
  ],
  [`GET ${PROJECT}/repository/commits/{sha}/statuses`]: (own, { name, page }) => [
    200,
    page(own.jobsOn(name)).map(statusOf),
  ],
  [`GET ${PROJECT}/pipelines/{pipeline_id}`]: (own, { name }) => [
    200,
    own.withStatus(own.pipelines.find(({ id }) => id === Number(name))),
  ],
  [`GET ${PROJECT}/pipelines/{pipeline_id}/jobs`](own, { name, query, page }) {
    const jobs = own.jobs.filter(({ pipeline_id, isJob }) => isJob && pipeline_id === Number(name));
    return [200, page(jobs.filter(({ retried }) => !retried || query.get("include_retried") === "true")).map(jobOf)];
  },
  [`POST ${PROJECT}/pipelines/{pipeline_id}/retry`](own, { name }) {
    const pipeline = own.pipelines.find(({ id }) => id === Number(name));
    for (const job of own.jobsOn(pipeline.sha))
      if (job.isJob && job.status === "failed") own.addJob(pipeline, { ...job, status: "pending" });
    return [201, own.withStatus(pipeline)];
  },
  [`GET ${PROJECT}/jobs/{job_id}/trace`]: (own, { name }) => [
    200,
    Buffer.from(own.jobs.find(({ id }) => id === Number(name)).log),
  ],
  [`GET ${PROJECT}/issues/{issue_iid}`](own, { name }) {
    const issue = own.issues.get(Number(name));
    if (!issue) return NOT_FOUND;
    const web_url = `${own.url}/${OWNER}/${own.repo}/-/issues/${name}`;
    const state = issue.isOpen ? "opened" : "closed";
    return [
      200,
      { iid: Number(name), web_url, state, title: issue.title, description: issue.body, author: userOf("visitor") },
    ];
  },
};

export async function startGitLab() {
  const root = scratchFolder();
  const projects = new Map();
  const violations = [];

  function rest({ method, url, headers: { authorization } }, body) {
    const { route, path, reply } = operationOf(method, url, body);
    if (authorization !== `Bearer ${TOKEN}`) return reply(401, { message: "401 Unauthorized" });
    const own = projects.get(path.id?.replace(encodeURIComponent(`${OWNER}/`), ""));
    if (path.id && !own) return reply(...NOT_FOUND);
    const query = url.searchParams;
    const number = Number(query.get("page") ?? 1);
    const headers = {};
    const page = (items) => {
      const next = new URLSearchParams({ ...Object.fromEntries(query), page: String(number + 1) });
      if (items.length > number * PAGE_SIZE)
        headers.link = `<${url.origin}${url.pathname}?${next.toString()}>; rel="next"`;
      return items.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE);
    };
    const [name, pull] = [Object.values(path).at(-1), own?.all[path.merge_request_iid - 1]];
    return { ...reply(...ROUTES[route](own, { name, pull, query, body, page })), headers };
  }

  const front = await serve(async (request) => {
    const { pathname } = request.url;
    try {
      if (!pathname.startsWith("/api/")) {
        const reply = answerGit(root, (secret) => secret === TOKEN, request);
        if (pathname.endsWith("/git-receive-pack")) projects.get(pathname.split(/[/.]/)[3]).settle();
        return reply;
      }
      return rest(request, request.body.length > 0 ? JSON.parse(request.body) : undefined);
    } catch (error) {
      violations.push(error.message);
      return { status: 400, body: { message: error.message } };
    }
  });

  async function createRepository() {
    const made = new Project(root, front.url, OWNER, `project-${projects.size + 1}`);
    return projects.set(made.repo, made).get(made.repo);
  }
  return { kind: "gitlab", front, token: TOKEN, violations, createRepository, stop: front.stop };
}
