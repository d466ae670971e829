import { STATUS_CONTEXT } from "../../core/forge/destination.js";
import type { Arming, PullRequestLink } from "../../core/forge/facts.js";
import { type Forge, ForgeBusyError, type MergeRequest, type PullRequestText } from "../../core/ports/forge.js";
import { firstLine } from "../../core/text.js";
import type { ForgeAccess } from "./access.js";
import { ForgeRefusal, refused } from "./errors.js";
import { gitlabApi } from "./gitlab-api.js";
import { checksOf, type Pipeline, rerunPipeline, stateOf, statusesOn } from "./gitlab-checks.js";
import { reviewsOn } from "./gitlab-reviews.js";
import { reviewCalls } from "./pulls.js";

interface GitLabPull {
  iid: number;
  web_url: string;
  title: string;
  state: string;
  sha: string;
  target_branch: string;
  has_conflicts: boolean;
  detailed_merge_status: string;
  /** Auto-merge of any kind. */
  merge_when_pipeline_succeeds: boolean;
  merge_commit_sha: string | null;
  squash_commit_sha: string | null;
  head_pipeline: Pipeline | null;
}

const MAX_DESCRIPTION_CHARS = 255;
const UNDECIDED = ["preparing", "unchecked", "checking", "approvals_syncing"];

export function gitlab(access: ForgeAccess): Forge {
  const api = gitlabApi(access);
  const { project, mergeRequests } = api;
  const pull = async (number: number): Promise<GitLabPull> => (await mergeRequests.show(project, number)) as GitLabPull;

  /** GitLab locks a merge request while it merges it, and nothing stops that. */
  async function unlockedPull(number: number): Promise<GitLabPull> {
    const found = await pull(number);
    if (found.state === "locked") throw new ForgeBusyError(`merge request !${number} is being merged`);
    return found;
  }

  /** Our own status makes a pipeline that has passed, and GitLab would take that for the one that it requires. */
  async function isReady({ detailed_merge_status, sha, iid }: GitLabPull): Promise<boolean> {
    if (detailed_merge_status !== "mergeable") return false;
    const hasCi = (await statusesOn(api, sha, iid)).length > 0;
    return hasCi || !(await api.projects.show(project)).only_allow_merge_if_pipeline_succeeds;
  }

  const find: Forge["find"] = async (sourceBranch) => {
    const open = await mergeRequests.all({ projectId: project, state: "opened", sourceBranch });
    const own = open.find(({ source_project_id, target_project_id }) => source_project_id === target_project_id);
    return own ? linkTo(own) : null;
  };

  const edit = async ({ number }: PullRequestLink, { title, body }: PullRequestText): Promise<PullRequestLink> =>
    linkTo(
      await mergeRequests.edit(project, number, {
        title,
        description: withoutQuickActions(body),
        targetBranch: access.branch,
      }),
    );

  /** Whether the commit is merged or fast-forwarded is a setting of the project. */
  async function merge({ number, commit, message }: MergeRequest, title: string, isLater: boolean): Promise<void> {
    const text = message && `${title}\n\n${message}`;
    const after = await mergeRequests
      .merge(project, number, {
        sha: commit,
        squash: access.merge_method === "squash",
        squashCommitMessage: text,
        mergeCommitMessage: text,
        // GitLab before 17.11 ignores the first, and would merge at once.
        ...(isLater && { autoMerge: true, mergeWhenPipelineSucceeds: true }),
      })
      .catch(
        refused([401, 405, 406, 409, 422], ({ status, message: said }) => {
          // The token has just been used, so it is valid.
          if (status === 401) throw new ForgeRefusal(said, 403, `Let the token's user merge into ${access.branch}.`);
          throw new ForgeBusyError(said);
        }),
      );
    // GitLab answers 200 even where it could not arm auto-merge.
    if (after.state === "opened" && !after.merge_when_pipeline_succeeds)
      throw new ForgeBusyError("GitLab neither merged it nor armed auto-merge");
  }

  return {
    find,

    async offer(branch, text) {
      const known = await find(branch);
      if (known) return edit(known, text);
      const description = withoutQuickActions(text.body);
      return mergeRequests.create(project, branch, access.branch, text.title, { description }).then(
        linkTo,
        // A list may lag behind a merge request that was opened a moment ago.
        refused([409], async (refusal) => edit((await find(branch)) ?? (await Promise.reject(refusal)), text)),
      );
    },

    async read(number) {
      const found = await pull(number);
      const { state, sha, target_branch, has_conflicts, merge_commit_sha, squash_commit_sha } = found;
      return {
        state: state === "merged" || state === "closed" ? state : "open",
        head: sha,
        target: target_branch,
        has_conflicts,
        is_ready: await isReady(found),
        // A fast-forward makes no commit of its own.
        merge_commit: state === "merged" ? (merge_commit_sha ?? squash_commit_sha ?? sha) : null,
      };
    },

    async close(number) {
      if ((await unlockedPull(number)).state === "opened")
        await mergeRequests.edit(project, number, { stateEvent: "close" });
    },

    async setStatus(commit, said) {
      const description = firstLine(said, MAX_DESCRIPTION_CHARS);
      await api.commits.editStatus(project, commit, "success", { name: STATUS_CONTEXT, description }).catch(
        // Another status is being set.
        refused([409], ({ message }) => Promise.reject(new ForgeBusyError(message))),
      );
    },

    checks: async (commit, number) => checksOf(api, access, await statusesOn(api, commit, number)),

    rerun: (id) => rerunPipeline(api, id),

    async arm(request): Promise<Arming> {
      const { sha, title, head_pipeline, detailed_merge_status, ...now } = await pull(request.number);
      if (sha !== request.commit) throw new ForgeBusyError("its head is another commit");
      if (now.merge_when_pipeline_succeeds) return { outcome: "armed", reason: "" };
      if (UNDECIDED.includes(detailed_merge_status)) throw new ForgeBusyError("GitLab is still checking it");
      const awaited = (await statusesOn(api, sha, request.number)).filter((status) => stateOf(status) !== "passed");
      // Auto-merge waits for the head pipeline alone. Any status on the commit can displace one for merged results.
      const isGuarded =
        head_pipeline?.sha === sha &&
        awaited.length > 0 &&
        awaited.every((own) => own.pipeline_id === head_pipeline.id);
      if (!isGuarded) return { outcome: "unguarded", reason: "GitLab has no one pipeline to wait for" };
      return merge(request, title, true).then(
        () => ({ outcome: "armed", reason: "" }),
        refused([403], () => ({ outcome: "refused", reason: `the token's user may not merge into ${access.branch}` })),
      );
    },

    async disarm(number) {
      const isArmed = ({ state, merge_when_pipeline_succeeds }: GitLabPull): boolean =>
        merge_when_pipeline_succeeds && state === "opened";
      if (!isArmed(await unlockedPull(number))) return;
      await mergeRequests.cancelOnPipelineSuccess(project, number).catch(refused([405, 406], () => null));
      // GitLab answers 201 even where it could not.
      if (isArmed(await unlockedPull(number))) throw new ForgeBusyError("auto-merge could not be disarmed");
    },

    merge: async (request) => merge(request, (await pull(request.number)).title, false),

    ...reviewCalls((number) => reviewsOn(api, number)),

    async issue(number) {
      const { web_url, title, description, author, state } = await api.issues.show(number, { projectId: project });
      return {
        number,
        url: web_url,
        title,
        body: description ?? "",
        author: author.username,
        isOpen: state === "opened",
      };
    },
  };
}

function linkTo({ iid, web_url }: Pick<GitLabPull, "iid" | "web_url">): PullRequestLink {
  return { number: iid, url: web_url };
}

/**
 * GitLab would run a line such as `/merge` with our token, and a description quotes tests and agents. It drops carriage
 * returns before it looks for such a line.
 */
function withoutQuickActions(description: string): string {
  return description.replaceAll("\r", "").replace(/^[ \t]*(?=\/[a-z])/gim, "$&\u200b");
}
