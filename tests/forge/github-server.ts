// Stands in for a GitHub Enterprise Server. Whatever breaks GitHub's published schemas ends up in `violations`.
import { execFileSync } from "node:child_process";
import { scratchFolder } from "../support/project.js";
import { Repository } from "./github-repository.js";
import { execute, operation } from "./github-schemas.js";
import { serve } from "./loopback.js";

const TOKEN = "an-invented-token-for-github";
const PAGE_SIZE = 2;

function described(own, pull) {
  const { number, title, body, state, head, branch, base, armed, mergeCommit = null } = pull;
  const mergeable_state = state === "open" ? own.mergeState(pull) : "unknown";
  return {
    ...{ number, title, body, mergeable_state, node_id: `${own.repo}#${number}`, merge_commit_sha: mergeCommit },
    ...{
      state: state === "open" ? state : "closed",
      merged: state === "merged",
      mergeable: mergeable_state !== "dirty",
    },
    html_url: `${own.url}/robot/${own.repo}/pull/${number}`,
    head: { sha: head, ref: branch },
    base: { ref: base },
    auto_merge: armed ? { merge_method: armed.mergeMethod.toLowerCase() } : null,
  };
}

const workflowOf = ({ id, name, head_sha, status, conclusion, run_attempt }) => ({
  ...{ id, name, head_sha, status, conclusion, run_attempt },
  workflow_id: 1,
  check_suite_id: id,
});

/** Each gives a status and a body. Paths are below /repos/{owner}/{repo}. */
const ROUTES = {
  "GET /pulls": (own, { query }) => [
    200,
    own.all
      .filter(({ state, branch }) => state === query.get("state") && `robot:${branch}` === query.get("head"))
      .map((pull) => described(own, pull)),
  ],
  "POST /pulls"(own, { body: { head: branch, ...text } }) {
    if (own.all.some((pull) => pull.state === "open" && pull.branch === branch))
      return [
        422,
        {
          message: "Validation Failed",
          errors: [{ code: "custom", message: `A pull request already exists for robot:${branch}.` }],
        },
      ];
    own.all.push({
      ...text,
      branch,
      number: own.all.length + 1,
      state: "open",
      head: own.git("rev-parse", branch),
      reviews: [],
      comments: [],
    });
    return [201, described(own, own.all.at(-1))];
  },
  "GET /pulls/{pull_number}": (own, { pull }) => (pull ? [200, described(own, pull)] : [404, { message: "Not Found" }]),
  "PATCH /pulls/{pull_number}": (own, { pull, body }) => [200, described(own, Object.assign(pull, body))],
  "PUT /pulls/{pull_number}/merge"(own, { pull, body }) {
    if (pull.state !== "open" || own.mergeState(pull) === "dirty")
      return [405, { message: "Pull Request is not mergeable" }];
    if (body.sha !== pull.head) return [409, { message: "Head branch was modified. Review and try the merge again." }];
    // The token is an administrator's, so the branch's protection does not stop it.
    own.merge(pull, body.commit_message);
    return [200, { sha: pull.mergeCommit, merged: true }];
  },
  "GET /pulls/{pull_number}/reviews": (_, { pull, page }) => [200, page(pull.reviews)],
  "GET /pulls/{pull_number}/comments": (_, { pull, page }) => [200, page(pull.comments)],
  "GET /collaborators/{username}/permission": (_, { name }) => [
    200,
    { permission: name === "colleague" ? "write" : "read" },
  ],
  "POST /statuses/{sha}"(own, { name, body }) {
    own.setStatus(name, body);
    return [201, body];
  },
  "GET /commits/{ref}/status": (own, { name, page }) => [
    200,
    { state: "pending", statuses: page([...(own.reported.get(name)?.values() ?? [])]) },
  ],
  "GET /commits/{ref}/check-runs"(own, { name, page }) {
    const jobs = own.workflows.filter(({ head_sha }) => head_sha === name);
    return [
      200,
      {
        check_runs: page(
          jobs.map(({ id, status, conclusion, summary }) => ({
            name: "test",
            status,
            conclusion,
            output: { summary },
            check_suite: { id },
          })),
        ),
      },
    ];
  },
  "GET /actions/runs": (own, { query, page }) => [
    200,
    { workflow_runs: page(own.workflows.filter(({ head_sha }) => head_sha === query.get("head_sha")).map(workflowOf)) },
  ],
  "POST /actions/workflows/{workflow_id}/dispatches"(own, { name, body: { ref, inputs } }) {
    const id = own.dispatched.length + 1;
    own.dispatched.push({ id, file: name, ref, inputs, status: "queued", conclusion: null });
    return [204];
  },
  "GET /actions/workflows/{workflow_id}/runs"(own, { name, page }) {
    const runs = own.dispatched
      .filter(({ file }) => file === name)
      .map(({ id, inputs, status, conclusion }) => ({
        ...{ id, status, conclusion },
        display_title: `Remediate ${inputs.task} ${inputs.ticket}`,
        html_url: `${own.url}/robot/${own.repo}/actions/runs/${id}`,
      }));
    return [200, { workflow_runs: page(runs.reverse()) }];
  },
  "GET /actions/runs/{run_id}": (own, { name }) => [200, workflowOf(own.workflows[name - 1])],
  "POST /actions/runs/{run_id}/rerun-failed-jobs"(own, { name }) {
    const run = own.workflows[name - 1];
    Object.assign(run, { status: "queued", conclusion: null, run_attempt: run.run_attempt + 1 });
    return [201, {}];
  },
};

export async function startGitHub() {
  const root = scratchFolder();
  const repositories = new Map();
  const violations = [];

  function pullAt(id) {
    const [repo, number] = id.split("#");
    return [repositories.get(repo), repositories.get(repo).all[number - 1]];
  }
  const resolvers = {
    node: ({ id }) => ({ __typename: "PullRequest", isInMergeQueue: pullAt(id)[1].isQueued === true }),
    dequeuePullRequest({ input }) {
      const [, pull] = pullAt(input.id);
      if (!pull.isQueued) throw new Error("Pull request is not in the merge queue");
      pull.isQueued = false;
      return {};
    },
    enablePullRequestAutoMerge({ input }) {
      const [own, pull] = pullAt(input.pullRequestId);
      const state = own.mergeState(pull);
      if (!own.allowsAutoMerge) throw new Error("Pull request Auto merge is not allowed for this repository");
      if (input.expectedHeadOid !== pull.head) throw new Error("Pull request Head sha didn't match expected head oid");
      if (state !== "blocked") throw new Error(`Pull request Pull request is in ${state} status`);
      pull.armed = input;
      return {};
    },
    disablePullRequestAutoMerge({ input }) {
      const [, pull] = pullAt(input.pullRequestId);
      if (!pull.armed) throw new Error("Can't disable auto-merge for this pull request");
      pull.armed = null;
      return {};
    },
  };

  function rest({ method, url }, body) {
    for (const [route, handle] of Object.entries(ROUTES)) {
      const pattern = route.replace(/\{\w+\}/, "([^/]+)").replace(" ", " /api/v3/repos/robot/([^/]+)");
      const [, repo, name] = new RegExp(`^${pattern}$`).exec(`${method} ${url.pathname}`) ?? [];
      const own = repositories.get(repo);
      if (!own) continue;
      const { checkRequest, reply } = operation(route.replace(" ", " /repos/{owner}/{repo}"));
      const query = url.searchParams;
      checkRequest(query, body);
      const end = Number(query.get("page") ?? 1) * PAGE_SIZE;
      const headers = {};
      const page = (items) => {
        if (items.length > end) headers.link = `<${url}>; rel="next"`;
        return items.slice(end - PAGE_SIZE, end);
      };
      return { ...reply(...handle(own, { name, pull: own.all[name - 1], query, body, page })), headers };
    }
    throw new Error(`nothing answers ${method} ${url.pathname}`);
  }

  function git({ method, url, headers, body }) {
    const [login, secret] = atob(headers.authorization?.replace("Basic ", "") ?? "").split(":");
    if (secret !== (login === "x-access-token" ? TOKEN : "password"))
      return { status: 401, headers: { "www-authenticate": "Basic" }, body: {} };
    const env = {
      ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: login },
      ...{ REQUEST_METHOD: method, PATH_INFO: url.pathname, QUERY_STRING: url.search.slice(1) },
      ...{
        CONTENT_TYPE: headers["content-type"],
        HTTP_CONTENT_ENCODING: headers["content-encoding"],
        GIT_PROTOCOL: headers["git-protocol"],
      },
    };
    const output = execFileSync("git", ["http-backend"], {
      env,
      input: body.length > 0 ? body : undefined,
      stdio: "pipe",
    });
    if (url.pathname.endsWith("/git-receive-pack")) repositories.get(url.pathname.split(/[/.]/)[2]).settle();
    const gap = output.indexOf("\r\n\r\n");
    return {
      status: 200,
      headers: { "content-type": /Content-Type: (.*)/.exec(output.subarray(0, gap))[1] },
      body: output.subarray(gap + 4),
    };
  }

  const front = await serve(async (request) => {
    try {
      if (!request.url.pathname.startsWith("/api/")) return git(request);
      if (request.headers.authorization !== `token ${TOKEN}`)
        return { status: 401, body: { message: "Bad credentials" } };
      const body = request.body.length > 0 ? JSON.parse(request.body) : undefined;
      return request.url.pathname === "/api/graphql"
        ? { status: 200, body: await execute(body, resolvers) }
        : rest(request, body);
    } catch (error) {
      violations.push(error.message);
      return { status: 400, body: { message: error.message } };
    }
  });

  async function createRepository() {
    const made = new Repository(root, front.url, `project-${repositories.size + 1}`);
    return repositories.set(made.repo, made).get(made.repo);
  }
  return { kind: "github", front, token: TOKEN, violations, createRepository, stop: front.stop };
}
