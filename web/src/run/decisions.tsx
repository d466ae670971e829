import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ActionSummary } from "../../../src/views/actions.js";
import type { RunResult } from "../../../src/views/result.js";
import { runPath } from "../api/queries.js";
import { CommentList } from "../diff/comments.js";
import { Ago } from "../parts/time.js";

/** What people asked of this run and did to it, each with their reason. */
export function Decisions({ run: { revision, actions } }: { run: RunResult }): ReactNode {
  if (!revision && actions.length === 0) return null;
  return (
    <ol className="card decisions" aria-label="What people decided">
      {revision && (
        <Decision by={revision.by} action="asked for changes" reason={revision.text} comments={revision.comments}>
          <Link href={runPath(revision.of_run_id)}>See the earlier change</Link>
        </Decision>
      )}
      {actions.map(({ at, ...action }, index) => (
        <Decision key={index} {...action}>
          <Ago at={at} />
        </Decision>
      ))}
    </ol>
  );
}

function Decision({
  by,
  action,
  reason,
  comments,
  children,
}: Omit<ActionSummary, "at"> & { children: ReactNode }): ReactNode {
  return (
    <li>
      <header>
        <span>
          <strong>{by}</strong> {action}
        </span>
        {children}
      </header>
      {reason && <p className="written">{reason}</p>}
      <CommentList comments={comments} />
    </li>
  );
}
