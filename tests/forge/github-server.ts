// Stands in for a GitHub Enterprise Server. Whatever breaks GitHub's published schemas ends up in `violations`.
import { generateKeyPairSync, verify } from "node:crypto";
import { scratchFolder } from "../support/project.js";
import { answerGit } from "./git-backend.js";
import { Repository } from "./github-repository.js";
import { execute, operation } from "./github-schemas.js";
import { serve } from "./loopback.js";

const TOKEN = "an-invented-token-for-github";
export const FINE_GRAINED = "an-invented-fine-grained-token";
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
    head: { sha: head, ref: branch, repo: { id: 1 } },
    base: { ref: base, repo: { id: 1 } },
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
  "GET /actions/runs/{run_id}/jobs"(own, { name }) {
    const { id, status, conclusion } = own.workflows[name - 1];
    return [200, { jobs: [{ id, name: "test", status, conclusion }] }];
  },
  "GET /actions/jobs/{job_id}/logs"(own, { name, headers, storage }) {
    headers.location = `${storage.url}/${own.repo}/${name}`;
    return [302];
  },
  "GET /issues/{issue_number}"(own, { name }) {
    const { title, body, isOpen } = own.issues.get(Number(name)) ?? {};
    // Every pull request is an issue too.
    if (own.all[name - 1]) return [200, { number: Number(name), pull_request: {} }];
    if (!title) return [404, { message: "Not Found" }];
    const html_url = `${own.url}/robot/${own.repo}/issues/${name}`;
    return [
      200,
      { number: Number(name), html_url, title, body, state: isOpen ? "open" : "closed", user: { login: "visitor" } },
    ];
  },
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
  const app = { id: "12", minutes: 60, issued: [], ...generateKeyPairSync("rsa", { modulusLength: 2048 }) };

  function pullAt(id) {
    const [repo, number] = id.split("#");
    return [repositories.get(repo), repositories.get(repo).all[number - 1]];
  }
  const resolvers = {
    repository: ({ name }) => ({
      pullRequest({ number }) {
        const { isQueued = false, removal } = repositories.get(name).all[number - 1];
        const nodes = removal ? [{ __typename: "RemovedFromMergeQueueEvent", ...removal }] : [];
        return { isInMergeQueue: isQueued, timelineItems: { nodes } };
      },
    }),
    dequeuePullRequest({ input }) {
      const [, pull] = pullAt(input.id);
      if (!pull.isQueued) throw new Error("Pull request is not in the merge queue");
      Object.assign(pull, { isQueued: false, removal: { reason: "manual" } });
      return {};
    },
    enablePullRequestAutoMerge({ input }) {
      const [own, pull] = pullAt(input.pullRequestId);
      const state = own.mergeState(pull);
      if (!own.allowsAutoMerge) throw new Error("Pull request Auto merge is not allowed for this repository");
      if (input.expectedHeadOid !== pull.head) throw new Error("Pull request Head sha didn't match expected head oid");
      if (state !== "blocked") throw new Error(`Pull request Pull request is in ${state} status`);
      Object.assign(pull, { armed: input, removal: null });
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
      return {
        ...reply(...handle(own, { name, pull: own.all[name - 1], query, body, page, headers, storage })),
        headers,
      };
    }
    throw new Error(`nothing answers ${method} ${url.pathname}`);
  }

  /** An App proves itself with a JWT that its key has signed, and gets tokens for that. */
  function answerApp({ method, url, headers }, body) {
    const [header, claims, signature = ""] = headers.authorization.replace("Bearer ", "").split(".");
    const isSigned = verify(
      "sha256",
      Buffer.from(`${header}.${claims}`),
      app.publicKey,
      Buffer.from(signature, "base64url"),
    );
    if (!isSigned || JSON.parse(Buffer.from(claims, "base64url")).iss !== app.id)
      return { status: 401, body: { message: "A JSON web token could not be decoded" } };
    if (method === "GET")
      return repositories.get(url.pathname.split("/")[5]).lacksApp
        ? { status: 404, body: { message: "Not Found" } }
        : operation("GET /repos/{owner}/{repo}/installation").reply(200, { id: 7 });
    const { checkRequest, reply } = operation("POST /app/installations/{installation_id}/access_tokens");
    checkRequest(url.searchParams, body);
    const expires_at = new Date(Date.now() + app.minutes * 60_000).toISOString();
    app.issued.push({ ...body, token: `an-invented-token-for-an-app-${app.issued.length}` });
    return reply(201, { token: app.issued.at(-1).token, expires_at });
  }

  const isToken = (secret) => [TOKEN, FINE_GRAINED, app.issued.at(-1)?.token].includes(secret);
  const front = await serve(async (request) => {
    const { pathname } = request.url;
    try {
      if (!pathname.startsWith("/api/")) {
        const reply = answerGit(root, isToken, request);
        if (pathname.endsWith("/git-receive-pack")) repositories.get(pathname.split(/[/.]/)[2]).settle();
        return reply;
      }
      const body = request.body.length > 0 ? JSON.parse(request.body) : undefined;
      if (/\/(installation|installations\/7\/access_tokens)$/.test(pathname)) return answerApp(request, body);
      const token = request.headers.authorization?.replace(/^token /, "") ?? "";
      if (!isToken(token)) return { status: 401, body: { message: "Bad credentials" } };
      if (token === FINE_GRAINED && pathname.endsWith("/check-runs"))
        return { status: 403, body: { message: "Resource not accessible by personal access token" } };
      return pathname === "/api/graphql" ? { status: 200, body: await execute(body, resolvers) } : rest(request, body);
    } catch (error) {
      violations.push(error.message);
      return { status: 400, body: { message: error.message } };
    }
  });

  // GitHub keeps logs on another host, which must not get the token.
  const storage = await serve(({ url, headers }) => {
    if (headers.authorization) violations.push("the token went to the storage of logs");
    const [, repo, id] = url.pathname.split("/");
    return { status: 200, body: Buffer.from(repositories.get(repo).workflows[id - 1].log ?? "") };
  });

  async function createRepository() {
    const made = new Repository(root, front.url, "robot", `project-${repositories.size + 1}`);
    return repositories.set(made.repo, made).get(made.repo);
  }
  const stop = () => Promise.all([front.stop(), storage.stop()]);
  return { kind: "github", front, token: TOKEN, app, violations, createRepository, stop };
}
