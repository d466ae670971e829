import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunResult } from "../../../src/views/result.js";
import { textPath, useMay, useText } from "../api/queries.js";
import { commentsKey } from "../diff/comments.js";
import { Patch } from "../diff/patch.js";
import { useAddress } from "../parts/address.js";
import { Code, Prose } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { Remarks, remarksOnResult, remarksOnTrack } from "./remarks.js";
import type { Track } from "./tracks.js";

export interface Shown {
  run: RunResult;
  track: Track | undefined;
  /** The track holds the run's own change, which is what its evidence and its controls are about. */
  isResult: boolean;
}

export function Change({ run, track, isResult }: Shown): ReactNode {
  const counterexample = track?.verdict?.verification.counterexample;
  const remarks = isResult ? remarksOnResult(run) : track ? remarksOnTrack(track) : [];
  const { candidate, patch, patch_since_review } = track?.committed ?? {};
  const { param, changed } = useAddress();
  const isPartial = patch_since_review !== undefined && param("diff") !== "whole";
  const takesComments = useMay("approver") && isResult && run.controls.includes("revise");
  const blob = isPartial ? patch_since_review : candidate?.changes.length ? patch : undefined;
  const nothing = (
    <>
      <Remarks remarks={remarks} />
      <Empty
        icon={FileDiff}
        title={isPartial ? "Nothing has changed since the last look" : "There is no change to show"}
      />
    </>
  );
  return (
    <>
      {(patch_since_review ?? takesComments) && (
        <div className="diff-bar">
          {patch_since_review && (
            <nav className="segments" aria-label="Which diff">
              <Link href={changed({ diff: null })} aria-current={isPartial || undefined} replace>
                Since the last look
              </Link>
              <Link href={changed({ diff: "whole" })} aria-current={!isPartial || undefined} replace>
                The whole change
              </Link>
            </nav>
          )}
          {takesComments && <small>Choose a line's number to comment on it.</small>}
        </div>
      )}
      {counterexample && (
        <div className="counterexample">
          <h3>Counterexample</h3>
          <Code label="Counterexample">
            <Prose>{counterexample}</Prose>
          </Code>
        </div>
      )}
      {blob ? (
        <Fetched key={blob} path={textPath(run.run_id, blob)}>
          {(text) =>
            text === "" ? (
              nothing
            ) : (
              <Patch
                patch={text}
                evidence={isResult ? run.evidence.files : []}
                draftKey={takesComments ? commentsKey(run) : undefined}
                {...{ remarks, isPartial }}
              />
            )
          }
        </Fetched>
      ) : (
        nothing
      )}
    </>
  );
}

function Fetched({ path, children }: { path: string; children: (text: string) => ReactNode }): ReactNode {
  return <Loaded query={useText(path)}>{children}</Loaded>;
}
