import { STATUS_CONTEXT } from "../../core/forge/destination.js";
import type { CiCheck } from "../../core/forge/facts.js";
import { type Forge, ForgeBusyError, type MergeRequest } from "../../core/ports/forge.js";
import type { ForgeAccess } from "./access.js";
import { failedJobsOf } from "./actions-jobs.js";
import { apiAt } from "./api.js";
import { notMergeable, refused } from "./errors.js";
import { areLogsWanted, withLogs } from "./job-logs.js";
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

interface Status {
  context: string;
  status: string;
  description: string;
  target_url: string;
}

interface RawReview {
  id: number;
  body: string;
  user: { login: string } | null;
  state: string;
  commit_id: string;
  /** Its author may approve changes to the branch. */
  official: boolean;
  dismissed: boolean;
}

interface RawComment {
  path: string;
  body: string;
  /** Its line in the new file, or in the old one. The other is 0. */
  position: number;
  original_position: number;
}

const PAGE = { limit: 50 };
const STATES: Readonly<Record<string, CiCheck["state"]>> = { success: "passed", skipped: "passed", pending: "pending" };
const STANCES: Readonly<Record<string, Review["stance"]>> = { APPROVED: "approves", REQUEST_CHANGES: "objects" };

export function gitea(access: ForgeAccess): Forge {
  const api = apiAt(`${access.url}/api/v1`, access, { accept: "application/json" });

  /** Gitea's lists carry no link to the next page for statuses or reviews, so they are read until one is empty. */
  async function everyPage<Page, Item>(
    route: string,
    parameters: object,
    itemsIn: (page: Page) => Item[] | null,
    page = 1,
  ): Promise<Item[]> {
    const items = itemsIn((await api.call<Page>(route, { ...parameters, ...PAGE, page })).data) ?? [];
    return items.length === 0 ? [] : [...items, ...(await everyPage(route, parameters, itemsIn, page + 1))];
  }

  async function failedJobsOn(head_sha: string): ReturnType<typeof failedJobsOf> {
    const runs = await api
      .all(`GET ${REPO}/actions/runs`, { head_sha }, (page: { workflow_runs: { id: number }[] }) => page.workflow_runs)
      // Actions may be off, and Gitea before 1.25 does not list their runs.
      .catch(refused([403, 404], () => []));
    return (await Promise.all(runs.map(({ id }) => failedJobsOf(api, id)))).flat();
  }

  const merge = ({ number, commit, message }: MergeRequest, later: boolean): Promise<unknown> =>
    api.call(`POST ${PULL}/merge`, {
      number,
      Do: access.merge_method,
      MergeMessageField: message,
      head_commit_id: commit,
      merge_when_checks_succeed: later,
    });

  const read: Forge["read"] = async (number) => {
    const { data } = await api.call<Pull>(`GET ${PULL}`, { number });
    // Unless it is told to force a merge, Gitea holds even an administrator to the branch's protection.
    return pullRequestOf(data, data.mergeable === true);
  };

  return {
    ...commonCalls(api, access.branch, async (branch) => {
      const open = await api.all(`GET ${REPO}/pulls`, { state: "open", ...PAGE }, (page: Pull[]) => page);
      return pullFrom(branch, open);
    }),
    read,

    async checks(ref) {
      const statuses = await everyPage(
        `GET ${REPO}/commits/{ref}/status`,
        { ref },
        (page: { statuses: Status[] | null }) => page.statuses,
      );
      const others = statuses.filter(({ context }) => context !== STATUS_CONTEXT);
      const plain = ({ context, status, description, target_url }: Status): CiCheck =>
        checkOf(context, STATES[status] ?? "failed", [description, target_url]);
      const jobs = areLogsWanted(others.map(plain)) ? await failedJobsOn(ref) : [];
      // A job's status links to its page.
      const jobsOf = ({ target_url }: Status): typeof jobs =>
        jobs.filter(({ url }) => target_url && url?.endsWith(target_url));
      return Promise.all(others.map((status) => withLogs(access, plain(status), jobsOf(status))));
    },

    rerun: () => Promise.reject(new Error("Gitea cannot rerun a check, so none of its checks has a rerun_id")),

    async arm(request) {
      const { data } = await api.call<{ enable_status_check: boolean; status_check_contexts: string[] | null }>(
        `GET ${REPO}/branches/{branch}`,
        { branch: access.branch },
      );
      // Gitea would merge at once, whatever CI is still to say.
      if (!data.enable_status_check || !data.status_check_contexts?.some((name) => name !== STATUS_CONTEXT))
        return { outcome: "unguarded", reason: `${access.branch} requires no CI` };
      // Gitea does not compare the head when it only schedules a merge.
      if ((await read(request.number)).head !== request.commit) throw new ForgeBusyError("its head is another commit");
      await merge(request, true)
        .catch(
          refused([409], (refusal) => (/already scheduled/i.test(refusal.message) ? null : Promise.reject(refusal))),
        )
        .catch(notMergeable);
      return { outcome: "armed", reason: "" };
    },

    async disarm(number) {
      await api.call(`DELETE ${PULL}/merge`, { number }).catch(refused([404], () => read(number)));
    },

    async merge(request) {
      await merge(request, false).catch(notMergeable);
    },

    ...reviewCalls(async (number) => {
      const reviews = await everyPage(`GET ${PULL}/reviews`, { number }, (page: RawReview[]) => page);
      return {
        all: reviews.flatMap(({ id, body: text, user, state, commit_id: commit, dismissed }): Review[] => {
          const stance = STANCES[state];
          return user && stance ? [{ id, text, by: user.login, stance: dismissed ? "dismissed" : stance, commit }] : [];
        }),
        mayWrite: (login) => reviews.some(({ user, official }) => official && user?.login === login),
        async commentsOf(id) {
          const { data } = await api.call<RawComment[]>(`GET ${PULL}/reviews/{id}/comments`, { number, id });
          return data.map(({ path, position, original_position, body }) => ({
            path,
            line: position || original_position || null,
            side: original_position ? "old" : "new",
            text: body,
          }));
        },
      };
    }),
  };
}
