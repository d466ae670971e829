import { ArrowRight, GitBranch, GitMerge, GitPullRequest, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeMergeStatus, mergeCommand } from "../../../src/views/merge.js";
import type { RunResult } from "../../../src/views/result.js";
import { capitalised } from "../../../src/views/style.js";
import { runPath, useIsAbandoned } from "../api/queries.js";
import { Notice } from "../parts/states.js";
import { statement } from "../text/advice.js";

/** What has become of the run. With `isExplained`, the summary below gives the reason for its state. */
export function StateNotice({ run, isExplained }: { run: RunResult; isExplained: boolean }): ReactNode {
  const { next_run_id, pull_request, delivery, approved_by, state, state_reason, resumes_at, controls } = run;
  const isAbandoned = useIsAbandoned(run);
  const reason = state_reason && !isExplained ? capitalised(statement(state_reason)).replace(/\.?$/, ".") : null;
  const needsPerson = state === "waiting_human";
  if (next_run_id !== null) {
    const link = (
      <Link className="button" href={runPath(next_run_id)}>
        Open it
      </Link>
    );
    return (
      <Notice tone="plain" icon={ArrowRight} title="This task has gone on to a later run." action={link}>
        {controls.includes("approve") && "This change can still be approved, in place of its revision."}
      </Notice>
    );
  }
  if (isAbandoned)
    return (
      <Notice tone="warn" icon={Unplug} title="Its process died.">
        Nothing that it recorded is lost. It waits for a worker, and for the queue to be open.
      </Notice>
    );
  if (pull_request) {
    const { number, url, state: pullState, auto_merge, merged_as_verified } = pull_request;
    const link = /^https?:\/\//.test(url) && (
      <a className="button" href={url} target="_blank" rel="noreferrer">
        Open it
      </a>
    );
    const remarks = [
      auto_merge && "It merges with no person.",
      merged_as_verified === false && "What was merged is not exactly a tree that was verified.",
      pullState === "open" && run.merge && `It is ${describeMergeStatus(run.merge)}.`,
      approved_by && `Approved by ${approved_by}.`,
      reason,
    ];
    const tone = needsPerson || merged_as_verified === false ? "warn" : pullState === "merged" ? "good" : "plain";
    return (
      <Notice tone={tone} icon={GitPullRequest} title={`Pull request #${number} is ${pullState}.`} action={link}>
        {remarks.filter(Boolean).join(" ")}
      </Notice>
    );
  }
  if (run.merge?.state === "merged")
    return (
      <Notice
        tone={run.merge.is_partial ? "warn" : "good"}
        icon={GitMerge}
        title={`${capitalised(describeMergeStatus(run.merge))}.`}
      >
        {approved_by && `Approved by ${approved_by}.`}
      </Notice>
    );
  if (delivery && state === "completed")
    return (
      <Notice
        tone={run.merge?.state === "conflicting" ? "warn" : "good"}
        icon={GitBranch}
        title={delivery.branch ? `Delivered on \`${delivery.branch}\`.` : "Accepted."}
      >
        {approved_by && `Approved by ${approved_by}. `}
        {run.merge && `It is ${describeMergeStatus(run.merge)}. `}
        {run.merge && !run.merge.obstacle && delivery.branch && (
          <>
            <code>{mergeCommand(run)}</code> takes it from here.
          </>
        )}
        {delivery.in_store && !delivery.branch && (
          <>
            Its commit is in the store: <code>cbc apply {run.run_id}</code> puts it in your files.
          </>
        )}
      </Notice>
    );
  if (!reason && !resumes_at) return null;
  return (
    <Notice tone={state === "quarantined" ? "bad" : needsPerson ? "warn" : "plain"} title={reason ?? "It waits."}>
      {resumes_at && `It goes on at ${new Date(resumes_at).toLocaleString()}.`}
    </Notice>
  );
}
