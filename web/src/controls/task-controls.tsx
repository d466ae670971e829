import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "../../../src/core/text.js";
import type { RunResult } from "../../../src/views/result.js";
import { useMay } from "../api/queries.js";
import { commentsKey, useComments, writtenAmong } from "../diff/comments.js";
import type { OpenedControl } from "./control-dialog.js";
import { wordsOfControl } from "./control-table.js";

interface ControlsProps {
  run: RunResult;
  ask: (asked: OpenedControl) => void;
}

/** Unless the candidate on screen `isResult`, nothing can be approved or sent back. */
export function TaskControls({ run, isResult, ask }: ControlsProps & { isResult: boolean }): ReactNode {
  if (!useMay("approver")) return null;
  return (
    <div className="cluster">
      {run.controls.map((control) => {
        const { verb, Icon, shortcut } = wordsOfControl(control, run);
        const isElsewhere = (control === "approve" || control === "revise") && !isResult;
        return (
          <button
            key={control}
            type="button"
            className={control === "approve" || (control === "resume" && run.suspended) ? "primary" : undefined}
            disabled={isElsewhere}
            title={isElsewhere ? "This is for the final candidate. Choose it in the timeline." : undefined}
            aria-keyshortcuts={shortcut}
            onClick={() => ask({ control, run })}
          >
            <Icon />
            {verb}
          </button>
        );
      })}
    </div>
  );
}

/** It stays in view, however long the diff is. */
export function SendComments({ run, ask }: ControlsProps): ReactNode {
  const { length } = writtenAmong(useComments(commentsKey(run)));
  if (length === 0 || !run.controls.includes("revise")) return null;
  return (
    <button type="button" className="primary send-comments" onClick={() => ask({ control: "revise", run })}>
      <Send />
      Send {plural(length, "comment")}
    </button>
  );
}
