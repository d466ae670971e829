// What a CI job's variables say of the pull request that it runs for.
import { z } from "zod";
import type { Destination } from "../../core/forge/destination.js";
import { jsonIn } from "../../core/json.js";
import { readIfPresent } from "../../system/files.js";
import type { Session } from "../session/session.js";

export interface CiJob extends Pick<Destination, "kind" | "url" | "owner" | "repo"> {
  number: number;
  /** The pull request's own commit. A merge queue does not say. */
  head: string | null;
  /** What the job runs on: that commit, or the forge's merge of it. */
  commit: string | null;
  description: string | null;
}

const commitId = z.string().regex(/^[0-9a-f]+$/);
const GitHubEvent = z.object({
  pull_request: z
    .object({
      number: z.int(),
      head: z.object({ sha: commitId }),
      title: z.string().default(""),
      body: z.string().nullish(),
    })
    .optional(),
  merge_group: z.object({ head_ref: z.string() }).optional(),
});

/** Null outside CI, and in a job that is for no pull request. */
export function ciJobIn(variables: Session["variables"]): CiJob | null {
  return variables.GITLAB_CI ? gitlabJob(variables) : githubJob(variables);
}

function githubJob(variables: Session["variables"]): CiJob | null {
  const event = GitHubEvent.safeParse(jsonIn(readIfPresent(variables.GITHUB_EVENT_PATH ?? "") ?? "")).data;
  const { pull_request: pull, merge_group: group } = event ?? {};
  // The name of the queue's branch is the only sign of the pull request.
  const number = pull?.number ?? /\/pr-(\d+)-[0-9a-f]+$/.exec(group?.head_ref ?? "")?.[1];
  if (number === undefined) return null;
  return {
    kind: variables.GITEA_ACTIONS ? "gitea" : "github",
    ...placeOf(variables.GITHUB_SERVER_URL, variables.GITHUB_REPOSITORY),
    number: Number(number),
    head: pull?.head.sha ?? null,
    commit: commitId.safeParse(variables.GITHUB_SHA).data ?? null,
    description: descriptionOf(pull?.title, pull?.body),
  };
}

function gitlabJob(variables: Session["variables"]): CiJob | null {
  if (!variables.CI_MERGE_REQUEST_IID) return null;
  const commit = commitId.safeParse(variables.CI_COMMIT_SHA).data ?? null;
  return {
    kind: "gitlab",
    ...placeOf(variables.CI_SERVER_URL, variables.CI_MERGE_REQUEST_PROJECT_PATH),
    number: Number(variables.CI_MERGE_REQUEST_IID),
    // It is empty unless the pipeline is for merged results.
    head: commitId.safeParse(variables.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA).data ?? commit,
    commit,
    description: descriptionOf(variables.CI_MERGE_REQUEST_TITLE, variables.CI_MERGE_REQUEST_DESCRIPTION),
  };
}

function placeOf(url = "", path = ""): Pick<Destination, "url" | "owner" | "repo"> {
  const cut = path.lastIndexOf("/");
  return { url, owner: path.slice(0, Math.max(cut, 0)), repo: path.slice(cut + 1) };
}

function descriptionOf(title: string | undefined, body: string | null | undefined): string | null {
  return `${title ?? ""}\n\n${body ?? ""}`.trim() || null;
}
