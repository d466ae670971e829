// The calls that GitHub and Gitea have in common, and the rules for checks and reviews on every forge.
import { STATUS_CONTEXT } from "../../core/forge/destination.js";
import type { CiCheck, PullRequest, PullRequestLink } from "../../core/forge/facts.js";
import type { Forge } from "../../core/ports/forge.js";
import type { LineComment } from "../../core/run/carried.js";
import { excerpt, firstLine } from "../../core/text.js";
import type { Api } from "./api.js";
import { refused } from "./errors.js";

export const REPO = "/repos/{owner}/{repo}";
export const PULL = `${REPO}/pulls/{number}`;

export interface Pull {
  number: number;
  html_url: string;
  state: string;
  merged: boolean;
  mergeable: boolean | null;
  merge_commit_sha: string | null;
  head: { sha: string; ref: string; repo: { id: number } | null };
  base: { ref: string; repo: { id: number } };
}

interface RawIssue {
  html_url: string;
  title: string;
  body?: string | null;
  state: string;
  user: { login: string } | null;
  pull_request?: object | null;
}

/** One person's review, in the order in which they were given. */
export interface Review {
  id: number;
  text: string;
  by: string;
  stance: "approves" | "objects" | "dismissed";
  commit: string | null;
}

const MAX_DESCRIPTION_CHARS = 140;
const MAX_DETAIL_CHARS = 2500;

function linkTo({ number, html_url }: Pull): PullRequestLink {
  return { number, url: html_url };
}

/** A fork may have a branch of the same name. */
export function pullFrom(branch: string, open: readonly Pull[]): PullRequestLink | null {
  const own = open.find(({ head, base }) => head.ref === branch && head.repo?.id === base.repo.id);
  return own ? linkTo(own) : null;
}

export function pullRequestOf(pull: Pull, isReady: boolean): PullRequest {
  return {
    state: pull.merged ? "merged" : pull.state === "open" ? "open" : "closed",
    head: pull.head.sha,
    target: pull.base.ref,
    has_conflicts: pull.mergeable === false,
    is_ready: isReady,
    // Until the merge, GitHub names its trial merge here.
    merge_commit: pull.merged ? pull.merge_commit_sha : null,
  };
}

export function checkOf(name: string, state: CiCheck["state"], said: readonly (string | null | undefined)[]): CiCheck {
  const detail = state === "failed" ? excerpt(said.filter(Boolean).join("\n"), MAX_DETAIL_CHARS) : "";
  return { name, state, detail, rerun_id: null };
}

export function commonCalls(
  api: Api,
  base: string,
  find: Forge["find"],
): Pick<Forge, "find" | "offer" | "close" | "setStatus" | "issue"> {
  const edit = async (number: number, changes: object): Promise<PullRequestLink> =>
    linkTo((await api.call<Pull>(`PATCH ${PULL}`, { number, ...changes })).data);
  return {
    find,

    async offer(branch, text) {
      const known = await find(branch);
      // One that was stacked on another moves to the target once that is merged.
      if (known) return edit(known.number, { ...text, base });
      return api.call<Pull>(`POST ${REPO}/pulls`, { head: branch, base, ...text }).then(
        ({ data }) => linkTo(data),
        // A list may lag behind a pull request that was opened a moment ago.
        refused([409, 422], async (refusal) => {
          const twin = await find(branch);
          if (!twin) throw refusal;
          return edit(twin.number, text);
        }),
      );
    },

    async close(number) {
      const { data } = await api.call<Pull>(`GET ${PULL}`, { number });
      if (data.state === "open") await edit(number, { state: "closed" });
    },

    async setStatus(sha, said) {
      const description = firstLine(said, MAX_DESCRIPTION_CHARS);
      await api.call(`POST ${REPO}/statuses/{sha}`, { sha, state: "success", context: STATUS_CONTEXT, description });
    },

    async issue(number) {
      const { data } = await api.call<RawIssue>(`GET ${REPO}/issues/{number}`, { number });
      const { html_url: url, title, body, user, state } = data;
      const issue = { number, url, title, body: body ?? "", author: user?.login ?? "ghost", isOpen: state === "open" };
      return data.pull_request ? null : issue;
    },
  };
}

/** How to read a pull request's reviews on one forge. */
export interface Reviews {
  all: Review[];
  mayWrite: (login: string) => Promise<boolean> | boolean;
  commentsOf: (id: number) => Promise<LineComment[]>;
}

/** Each person's last word counts, and only that of those who may write. */
export function reviewCalls(
  reviewsOf: (number: number) => Promise<Reviews>,
): Pick<Forge, "approver" | "changeRequest"> {
  const lastWords = (all: readonly Review[]): Review[] => [...new Map(all.map((own) => [own.by, own])).values()];
  return {
    async approver(number, commit) {
      const { all, mayWrite } = await reviewsOf(number);
      const standing: Review[] = [];
      for (const review of lastWords(all)) if (await mayWrite(review.by)) standing.push(review);
      if (standing.some(({ stance }) => stance === "objects")) return null;
      return standing.find((review) => review.stance === "approves" && review.commit === commit)?.by ?? null;
    },

    async changeRequest(number, answered) {
      const { all, mayWrite, commentsOf } = await reviewsOf(number);
      const open = lastWords(all).filter(({ id, stance }) => stance === "objects" && !answered.includes(id));
      for (const { id, by, text } of open.sort((a, b) => a.id - b.id))
        if (await mayWrite(by)) return { by, reason: text, comments: await commentsOf(id), review_id: id };
      return null;
    },
  };
}
