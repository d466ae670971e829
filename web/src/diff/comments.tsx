// A reviewer's comments on lines. They are a draft until all are sent together.
import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { LineComment } from "../../../src/core/run/carried.js";
import type { RunResult } from "../../../src/views/result.js";
import { keepDraft, readDraft, useDraft } from "../api/drafts.js";

export type Place = Omit<LineComment, "text">;

/** Line numbers hold for one tree only. */
export const commentsKey = ({ run_id, tree }: RunResult): string => `comments ${run_id} ${tree}`;

export const useComments = (key: string): LineComment[] => useDraft<LineComment[]>(key) ?? [];

export const writtenAmong = (comments: readonly LineComment[]): LineComment[] =>
  comments.filter(({ text }) => text.trim() !== "");

export const isAt = (a: Place, b: Place): boolean => a.path === b.path && a.line === b.line && a.side === b.side;

export const nameOfPlace = ({ path, line, side }: Place): string =>
  line === null ? path : `${path}:${line}${side === "old" ? " (removed)" : ""}`;

/** Null removes the comment. */
function write(key: string, place: Place, text: string | null): void {
  const all = readDraft<LineComment[]>(key) ?? [];
  const changed = all.some((own) => isAt(own, place)) ? all : [...all, { ...place, text: "" }];
  const kept = changed.flatMap((own) => (!isAt(own, place) ? own : text === null ? [] : { ...own, text }));
  keepDraft(key, kept.length > 0 ? kept : undefined);
}

export function startComment(key: string, place: Place): void {
  if (!readDraft<LineComment[]>(key)?.some((own) => isAt(own, place))) write(key, place, "");
}

export function CommentEditor({ draftKey, comment }: { draftKey: string; comment: LineComment }): ReactNode {
  const place = nameOfPlace(comment);
  return (
    <div className="comment-editor">
      <textarea
        aria-label={`Your comment on ${place}`}
        placeholder="What should be different here?"
        rows={2}
        value={comment.text}
        onChange={({ target }) => write(draftKey, comment, target.value)}
      />
      <button
        type="button"
        className="icon"
        aria-label={`Remove the comment on ${place}`}
        title="Remove the comment"
        onClick={() => write(draftKey, comment, null)}
      >
        <X />
      </button>
    </div>
  );
}

export function CommentList({ comments }: { comments: readonly LineComment[] }): ReactNode {
  if (comments.length === 0) return null;
  return (
    <ul className="comments">
      {comments.map((comment, index) => (
        <li key={index}>
          <code className="muted">{nameOfPlace(comment)}</code>
          <p className="written">{comment.text}</p>
        </li>
      ))}
    </ul>
  );
}
