// GitLab has no object for a review. It notes each approval and each request for changes among the comments.
import type { LineComment } from "../../core/run/carried.js";
import { refused } from "./errors.js";
import type { GitLabApi } from "./gitlab-api.js";
import type { Review, Reviews } from "./pulls.js";

interface User {
  id: number;
  username: string;
}

interface Note {
  id: number;
  body: string;
  author: User;
  created_at: string;
  /** GitLab wrote it, so nobody can forge it with a comment. */
  system: boolean;
  internal?: boolean;
  position?: { new_path: string; new_line?: number | null; old_line?: number | null } | null;
}

const DEVELOPER = 30;
const STANCES = new Map<string, Review["stance"]>([
  ["approved this merge request", "approves"],
  ["unapproved this merge request", "dismissed"],
  ["requested changes", "objects"],
]);

export async function reviewsOn(api: GitLabApi, number: number): Promise<Reviews> {
  const { project } = api;
  const notes: Note[] = (await api.notes.all(project, number, { perPage: 100 })).sort((a, b) => a.id - b.id);
  // To request changes also withdraws an approval, and the note of that may come second.
  const stances = notes
    .filter(({ system, body }) => system && STANCES.has(body))
    .filter((note, index, all) => {
      const before = all.slice(0, index).findLast(({ author }) => author.id === note.author.id);
      return !(STANCES.get(note.body) === "dismissed" && STANCES.get(before?.body ?? "") === "objects");
    });
  const approved = stances.some(({ body }) => STANCES.get(body) === "approves") && (await approvedCommits(api, number));

  /** What its author has said since their review before it. An internal note must not reach the description. */
  function saidIn({ id, author }: Note): Note[] {
    const since = stances.findLast((own) => own.author.id === author.id && own.id < id)?.id ?? 0;
    return notes.filter(
      (own) => !own.system && !own.internal && own.author.id === author.id && own.id > since && own.id < id,
    );
  }

  return {
    all: stances.map((note) => ({
      id: note.id,
      by: note.author.username,
      stance: STANCES.get(note.body) ?? "dismissed",
      commit: approved ? approved(note) : null,
      text: saidIn(note)
        .flatMap(({ position, body }) => (position ? [] : body))
        .join("\n\n"),
    })),

    async mayWrite(login) {
      const user = stances.find(({ author }) => author.username === login)?.author;
      if (!user) return false;
      const member = await api.members
        .show(project, user.id, { includeInherited: true })
        .catch(refused([404], () => null));
      // A bot's word is no person's, and a service account may have any name.
      return member !== null && member.access_level >= DEVELOPER && !(await api.users.show(user.id)).bot;
    },

    commentsOf: async (id) =>
      stances
        .filter((note) => note.id === id)
        .flatMap(saidIn)
        .flatMap(lineCommentOf),
  };
}

/** An approval names no commit, so it counts for the one that was the head when it was given, while it still stands. */
async function approvedCommits(api: GitLabApi, number: number): Promise<(note: Note) => string | null> {
  const { project, mergeRequests, approvals } = api;
  const { author: opener } = await mergeRequests.show(project, number);
  const versions = (await mergeRequests.allDiffVersions(project, number)).sort((a, b) => a.id - b.id);
  const { approved_by } = await approvals.showConfiguration(project, { mergerequestIId: number });
  const standing = (approved_by ?? []) as { user: User; approved_at?: string }[];
  return ({ author, created_at }) => {
    const approval = standing.find(({ user }) => user.id === author.id);
    // Unlike the other forges, GitLab lets people approve their own changes.
    if (!approval || author.id === opener.id) return null;
    const time = Date.parse(approval.approved_at ?? created_at);
    return versions.findLast((version) => Date.parse(version.created_at) < time)?.head_commit_sha ?? null;
  };
}

function lineCommentOf({ position, body: text }: Note): LineComment[] {
  if (!position) return [];
  const { new_path: path, new_line, old_line } = position;
  return [{ path, line: new_line ?? old_line ?? null, side: old_line && !new_line ? "old" : "new", text }];
}
