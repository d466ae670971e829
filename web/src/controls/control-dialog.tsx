import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { TaskControl } from "../../../src/core/run/controls.js";
import { listed, plural } from "../../../src/core/text.js";
import type { RunResult } from "../../../src/views/result.js";
import { original, post } from "../api/client.js";
import { keepDraft } from "../api/drafts.js";
import { runPath } from "../api/queries.js";
import { CommentEditor, commentsKey, nameOfPlace, useComments, writtenAmong } from "../diff/comments.js";
import { VerdictBadge } from "../parts/badges.js";
import { Field } from "../parts/fields.js";
import { type Fields, FormDialog } from "../parts/form-dialog.js";
import { Facts } from "../parts/layout.js";
import { Notice } from "../parts/states.js";
import { CONCERN, Remarks, remarksOnResult } from "../run/remarks.js";
import { statement } from "../text/advice.js";
import { wordsOfControl } from "./control-table.js";
import { QueueNotices } from "./queue-notices.js";
import { NameField, Signature } from "./signature.js";

export interface OpenedControl {
  control: TaskControl;
  /** As it was when the button was pressed. The server refuses the control if the task has moved since. */
  run: RunResult;
}

/** With `followsTask`, the page goes on to any new run that the control opens. */
export function ControlDialog({
  control,
  run,
  followsTask,
  onClose,
}: OpenedControl & { followsTask: boolean; onClose: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const { verb, effect, isDestructive } = wordsOfControl(control, run);
  const comments = writtenAmong(useComments(commentsKey(run)));
  const unsent =
    control !== "revise" && comments.length > 0 ? [`your ${plural(comments.length, "unsent comment")}`] : [];
  const discarded = [...(run.discards[control] ?? []), ...unsent];

  async function send({ keep_tests, ...fields }: Fields): Promise<void> {
    const { run_id } = await post<RunResult>(`${runPath(run.run_id)}/${control}`, {
      ...fields,
      if_state: run.state_id,
      ...(control === "approve" && { tree: run.tree }),
      ...(control === "revise" && { comments }),
      ...(keep_tests && { keep_tests: true }),
    });
    keepDraft(commentsKey(run));
    if (followsTask && run_id !== run.run_id) navigate(runPath(run_id));
  }

  return (
    <FormDialog
      title={`${verb}: ${run.title}`}
      draftKey={`${control} ${run.run_id}`}
      {...{ verb, isDestructive, send, onClose }}
    >
      <p className="muted">{effect}</p>
      {discarded.length > 0 && <Notice tone="warn" icon={Trash2} title={`This discards ${discarded.join("; ")}.`} />}
      {control === "approve" && <Approval run={run} />}
      {control === "goal" && (
        <Field label="New goal">
          <textarea name="goal" rows={5} required defaultValue={original(run.goal)} />
        </Field>
      )}
      {control === "revise" ? (
        <Request run={run} />
      ) : (
        <Signature needsReason={control === "approve" && run.verification.status === "UNPROVEN"} />
      )}
    </FormDialog>
  );
}

function Approval({ run }: { run: RunResult }): ReactNode {
  const keepable = run.challenge?.keepable ?? 0;
  return (
    <>
      <Facts
        facts={{
          Verdict: <VerdictBadge verdict={run.verification.status} />,
          Why: run.verification.status !== "VERIFIED" && statement(run.verification.summary),
          Risk: [run.risk.level, listed(run.risk.reasons)].filter(Boolean).join(": "),
          "Not shown": run.evidence.not_shown,
          Files: listed(run.changed_files, 6),
          Tree: <code>{run.tree}</code>,
        }}
      />
      {run.review?.answer?.decision === "reject" && (
        <Notice tone="warn" title="The agent reviewer rejected this tree.">
          {run.review.answer.summary}
        </Notice>
      )}
      <Remarks remarks={remarksOnResult(run).filter(({ look }) => look === CONCERN)} />
      {keepable > 0 && (
        <label className="cluster">
          <input type="checkbox" name="keep_tests" />
          Add the {plural(keepable, "challenge test")} that it passes, and verify it again
        </label>
      )}
    </>
  );
}

function Request({ run }: { run: RunResult }): ReactNode {
  const draftKey = commentsKey(run);
  const comments = useComments(draftKey);
  const hasComments = writtenAmong(comments).length > 0;
  return (
    <>
      <Field label={hasComments ? "Anything else (optional)" : "What should be different"}>
        <textarea name="text" rows={3} required={!hasComments} />
      </Field>
      {comments.map((comment) => (
        <div key={nameOfPlace(comment)} className="field">
          <code className="muted">{nameOfPlace(comment)}</code>
          <CommentEditor {...{ draftKey, comment }} />
        </div>
      ))}
      <NameField />
      <QueueNotices beforeSubmitting />
    </>
  );
}
