// A pull request that enters a merge queue loses its `auto_merge`, and the REST API shows no sign of the queue.
import { ForgeBusyError } from "../../core/ports/forge.js";
import type { ForgeAccess } from "./access.js";
import { graphql } from "./github-api.js";

export interface QueueState {
  isQueued: boolean;
  /** Set where the queue dropped the present head for its checks. They ran on `commit`, which the queue made. */
  failure: { reason: string; commit: string | null } | null;
}

interface Reply {
  repository: {
    pullRequest: {
      isInMergeQueue: boolean;
      timelineItems: { nodes: ({ reason?: string | null; beforeCommit?: { oid: string } | null } | null)[] | null };
    } | null;
  } | null;
}

const QUERY = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      isInMergeQueue
      timelineItems(last: 1, itemTypes: [
        ADDED_TO_MERGE_QUEUE_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT, AUTO_MERGE_ENABLED_EVENT,
        HEAD_REF_FORCE_PUSHED_EVENT, PULL_REQUEST_COMMIT
      ]) {
        nodes { ... on RemovedFromMergeQueueEvent { reason beforeCommit { oid } } }
      }
    }
  }
}`;

export async function queueStateOf(access: ForgeAccess, number: number): Promise<QueueState> {
  const { owner, repo } = access;
  const { data, errors, problem } = await graphql<Reply>(access, QUERY, { owner, repo, number });
  // An Enterprise Server from before merge queues.
  if (errors?.some(({ extensions }) => extensions?.code === "undefinedField"))
    return { isQueued: false, failure: null };
  const pull = data?.repository?.pullRequest;
  if (!pull) throw new ForgeBusyError(`GitHub did not say whether the pull request is in a merge queue: ${problem}`);
  const { reason, beforeCommit } = pull.timelineItems.nodes?.[0] ?? {};
  return {
    isQueued: pull.isInMergeQueue,
    failure: reason && /checks/i.test(reason) ? { reason, commit: beforeCommit?.oid ?? null } : null,
  };
}
