import type { Arming } from "../../core/forge/facts.js";
import { type Forge, ForgeBusyError } from "../../core/ports/forge.js";
import type { ForgeAccess } from "./access.js";
import { notMergeable, refused } from "./errors.js";
import { graphql, restApi } from "./github-api.js";
import { checksOn } from "./github-checks.js";
import { queueStateOf } from "./github-queue.js";
import {
  checkOf,
  commonCalls,
  PULL,
  type Pull,
  pullFrom,
  pullRequestOf,
  REPO,
  type Review,
  reviewCalls,
} from "./pulls.js";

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

const ARM = `mutation ($input: EnablePullRequestAutoMergeInput!) {
  enablePullRequestAutoMerge(input: $input) { clientMutationId }
}`;
const DISARM = `mutation ($input: DisablePullRequestAutoMergeInput!) {
  disablePullRequestAutoMerge(input: $input) { clientMutationId }
}`;
const DEQUEUE = `mutation ($input: DequeuePullRequestInput!) {
  dequeuePullRequest(input: $input) { clientMutationId }
}`;

const NOTHING_REQUIRED = /is in (clean|unstable|has_hooks) status|protected branch rules not configured/i;
const PASSING = /is in unknown status|head (sha|oid|branch)|expected ?head|something went wrong|try again/i;
/** GitHub answers 403 for these too, though no permission would help. The next look shows how the run stands. */
const NO_RERUN = /cannot be (retried|rerun)|unable to retry|already running/i;
const STANCES: Readonly<Record<string, Review["stance"]>> = {
  APPROVED: "approves",
  CHANGES_REQUESTED: "objects",
  DISMISSED: "dismissed",
};

export function github(access: ForgeAccess): Forge {
  const api = restApi(access);
  const pull = async (number: number): Promise<GitHubPull> =>
    (await api.call<GitHubPull>(`GET ${PULL}`, { number })).data;

  const mutate = async (query: string, input: object): Promise<string | null> =>
    (await graphql(access, query, { input })).problem;
  const isQueued = async (number: number): Promise<boolean> => (await queueStateOf(access, number)).isQueued;

  return {
    ...commonCalls(api, access.branch, async (branch) => {
      const { data } = await api.call<Pull[]>(`GET ${REPO}/pulls`, {
        state: "open",
        head: `${access.owner}:${branch}`,
      });
      return pullFrom(branch, data);
    }),

    async read(number) {
      const found = await pull(number);
      // An administrator's token can merge what is blocked, so only GitHub's own word that nothing is will do.
      const seen = pullRequestOf(found, ["clean", "has_hooks"].includes(found.mergeable_state));
      return seen.state === "open" && !found.auto_merge && (await isQueued(number))
        ? { ...seen, is_queued: true }
        : seen;
    },

    async checks(commit, number) {
      const own = await checksOn(access, commit);
      const failure = number !== undefined && (await queueStateOf(access, number)).failure;
      if (!failure) return own;
      const inQueue = failure.commit && failure.commit !== commit ? await checksOn(access, failure.commit) : [];
      return [
        ...own,
        checkOf("the merge queue", "failed", [`It dropped the pull request: ${failure.reason}`]),
        // The queue is done with that commit, so running these again would merge nothing.
        ...inQueue.filter(({ state }) => state === "failed").map((check) => ({ ...check, rerun_id: null })),
      ];
    },

    async rerun(run_id) {
      const { data } = await api.call<{ status: string; run_attempt?: number }>(`GET ${REPO}/actions/runs/{run_id}`, {
        run_id,
      });
      if (data.status !== "completed" || (data.run_attempt ?? 1) !== 1) return;
      await api
        .call(`POST ${REPO}/actions/runs/{run_id}/rerun-failed-jobs`, { run_id })
        .catch(refused([403], (refusal) => (NO_RERUN.test(refusal.message) ? null : Promise.reject(refusal))));
    },

    async arm({ number, commit, message }): Promise<Arming> {
      const { node_id } = await pull(number);
      const problem = await mutate(ARM, {
        pullRequestId: node_id,
        mergeMethod: access.merge_method.toUpperCase(),
        expectedHeadOid: commit,
        commitBody: message,
      });
      if (problem === null || /already enabled/i.test(problem) || (await isQueued(number)))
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
      const queued = (await isQueued(number)) && (await mutate(DEQUEUE, { id: node_id }));
      if (queued && (await isQueued(number)))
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
