import type { Arming } from "../../core/forge/facts.js";
import { type Forge, ForgeBusyError } from "../../core/ports/forge.js";
import { firstLine } from "../../core/text.js";
import { type Api, apiAt, type ForgeAccess, ForgeRefusal, notMergeable, rateLimited, refused } from "./api.js";
import { checksOn } from "./github-checks.js";
import { commonCalls, linkTo, PULL, type Pull, pullRequestOf, REPO, type Review, reviewCalls } from "./pulls.js";

interface GitHubPull extends Pull {
  node_id: string;
  mergeable_state: string;
  auto_merge: object | null;
}

interface RawReview {
  id: number;
  body: string;
  user: { login: string; type: string } | null;
  state: string;
  commit_id: string | null;
}

interface RawComment {
  pull_request_review_id: number | null;
  path: string;
  body: string;
  subject_type?: "line" | "file";
  /** In the commit that was reviewed. */
  original_line?: number | null;
  side?: "LEFT" | "RIGHT";
}

interface GraphQlReply {
  data?: { node?: { isInMergeQueue?: boolean } | null } | null;
  errors?: { type?: string; message: string; extensions?: { code?: string } }[];
}

const ARM = `mutation ($input: EnablePullRequestAutoMergeInput!) {
  enablePullRequestAutoMerge(input: $input) { clientMutationId }
}`;
const DISARM = `mutation ($input: DisablePullRequestAutoMergeInput!) {
  disablePullRequestAutoMerge(input: $input) { clientMutationId }
}`;
const DEQUEUE = `mutation ($input: DequeuePullRequestInput!) {
  dequeuePullRequest(input: $input) { clientMutationId }
}`;
const IS_QUEUED = `query ($id: ID!) {
  node(id: $id) { ... on PullRequest { isInMergeQueue } }
}`;

const NOTHING_REQUIRED = /is in (clean|unstable|has_hooks) status|protected branch rules not configured/i;
const PASSING = /is in unknown status|head (sha|oid|branch)|expected ?head|something went wrong|try again/i;
const STANCES: Readonly<Record<string, Review["stance"]>> = {
  APPROVED: "approves",
  CHANGES_REQUESTED: "objects",
  DISMISSED: "dismissed",
};

/** GitHub's own hosts have the API on a host of its own; an Enterprise Server has it below /api. */
export function endpointsOf(url: string): { rest: string; graphql: string } {
  const { hostname } = new URL(url);
  return hostname === "github.com" || hostname.endsWith(".ghe.com")
    ? { rest: `https://api.${hostname}`, graphql: `https://api.${hostname}/graphql` }
    : { rest: `${url}/api/v3`, graphql: `${url}/api/graphql` };
}

export function restApi(access: ForgeAccess): Api {
  return apiAt(endpointsOf(access.url).rest, access, {
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
  });
}

export function github(access: ForgeAccess): Forge {
  const endpoints = endpointsOf(access.url);
  const api = restApi(access);
  const pull = async (number: number): Promise<GitHubPull> =>
    (await api.call<GitHubPull>(`GET ${PULL}`, { number })).data;

  /** GraphQL's errors come with status 200. `problem` is what went wrong, or null. */
  async function graphql(query: string, variables: object): Promise<GraphQlReply & { problem: string | null }> {
    const { data: reply, headers } = await api.call<GraphQlReply>(`POST ${endpoints.graphql}`, { query, variables });
    if (!reply.errors?.length) return { ...reply, problem: null };
    if (reply.errors.some(({ type }) => type?.startsWith("RATE_LIMIT"))) throw rateLimited(headers);
    const problem = firstLine(reply.errors.map(({ message }) => message).join("; "), 300);
    if (/not accessible by/i.test(problem))
      throw new ForgeRefusal(`the forge refused to change auto-merge: ${problem}`, 403);
    return { ...reply, problem };
  }

  const mutate = async (query: string, input: object): Promise<string | null> =>
    (await graphql(query, { input })).problem;

  /** A pull request that enters a merge queue loses its `auto_merge`, and the REST API shows no sign of the queue. */
  async function isQueued(id: string): Promise<boolean> {
    const { data, errors, problem } = await graphql(IS_QUEUED, { id });
    // An Enterprise Server from before merge queues.
    if (errors?.some(({ extensions }) => extensions?.code === "undefinedField")) return false;
    if (data?.node?.isInMergeQueue !== undefined) return data.node.isInMergeQueue;
    throw new ForgeBusyError(`GitHub did not say whether the pull request is in a merge queue: ${problem}`);
  }

  return {
    ...commonCalls(api, access.branch, async (branch) => {
      const { data } = await api.call<Pull[]>(`GET ${REPO}/pulls`, {
        state: "open",
        head: `${access.owner}:${branch}`,
      });
      const own = data.find(({ head }) => head.ref === branch);
      return own ? linkTo(own) : null;
    }),

    async read(number) {
      const found = await pull(number);
      // An administrator's token can merge what is blocked, so only GitHub's own word that nothing is will do.
      return pullRequestOf(found, ["clean", "has_hooks"].includes(found.mergeable_state));
    },

    checks: (commit) => checksOn(api, commit),

    async rerun(run_id) {
      const { data } = await api.call<{ status: string; run_attempt?: number }>(`GET ${REPO}/actions/runs/{run_id}`, {
        run_id,
      });
      if (data.status === "completed" && (data.run_attempt ?? 1) === 1)
        await api.call(`POST ${REPO}/actions/runs/{run_id}/rerun-failed-jobs`, { run_id });
    },

    async arm({ number, commit, message }): Promise<Arming> {
      const { node_id } = await pull(number);
      const problem = await mutate(ARM, {
        pullRequestId: node_id,
        mergeMethod: access.merge_method.toUpperCase(),
        expectedHeadOid: commit,
        commitBody: message,
      });
      if (problem === null || /already enabled/i.test(problem) || (await isQueued(node_id)))
        return { outcome: "armed", reason: "" };
      if (NOTHING_REQUIRED.test(problem)) return { outcome: "unguarded", reason: problem };
      if (PASSING.test(problem)) throw new ForgeBusyError(`auto-merge cannot be armed yet: ${problem}`);
      return { outcome: "refused", reason: `GitHub says: ${problem}` };
    },

    async disarm(number) {
      const { node_id, auto_merge, state } = await pull(number);
      if (state !== "open") return;
      // Auto-merge goes first, since it can put the pull request in the queue at any moment.
      const armed = auto_merge && (await mutate(DISARM, { pullRequestId: node_id }));
      if (armed && (await pull(number)).auto_merge)
        throw new ForgeBusyError(`auto-merge could not be disarmed: ${armed}`);
      const queued = (await isQueued(node_id)) && (await mutate(DEQUEUE, { id: node_id }));
      if (queued && (await isQueued(node_id)))
        throw new ForgeBusyError(`pull request #${number} is still in the merge queue: ${queued}`);
    },

    async merge({ number, commit, message }) {
      const request = { number, sha: commit, merge_method: access.merge_method, commit_message: message };
      await api.call(`PUT ${PULL}/merge`, request).catch(notMergeable);
    },

    ...reviewCalls(async (number) => {
      const paged = { number, per_page: 100 };
      const reviews = await api.all(`GET ${PULL}/reviews`, paged, (page: RawReview[]) => page);
      return {
        all: reviews.flatMap(({ id, body: text, user, state, commit_id: commit }): Review[] => {
          const stance = STANCES[state];
          return user?.type === "User" && stance ? [{ id, text, by: user.login, stance, commit }] : [];
        }),
        // Anyone at all can review a pull request in a public repository.
        mayWrite: (username) =>
          api.call<{ permission: string }>(`GET ${REPO}/collaborators/{username}/permission`, { username }).then(
            ({ data }) => ["admin", "write"].includes(data.permission),
            refused([404], () => false),
          ),
        // The list of one review's own comments gives places in the diff, and no lines.
        commentsOf: async (id) =>
          (await api.all(`GET ${PULL}/comments`, paged, (page: RawComment[]) => page))
            .filter(({ pull_request_review_id }) => pull_request_review_id === id)
            .map(({ path, subject_type, original_line, side, body }) => ({
              path,
              line: subject_type === "file" ? null : (original_line ?? null),
              side: side === "LEFT" ? "old" : "new",
              text: body,
            })),
      };
    }),
  };
}
