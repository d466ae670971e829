import { Check, type LucideIcon, Pencil, Play, RotateCw, Square, Undo2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { TaskControl } from "../../../src/core/run/controls.js";
import { listed, plural } from "../../../src/core/text.js";
import type { RunResult } from "../../../src/views/result.js";
import { post } from "../api/client.js";
import { runPath, useMay } from "../api/queries.js";
import { VerdictBadge } from "../parts/badges.js";
import { FormDialog } from "../parts/dialog.js";
import { Field } from "../parts/fields.js";
import { Facts } from "../parts/layout.js";
import { Signature } from "./signature.js";

const CONTROLS: Record<TaskControl, { verb: string; Icon: LucideIcon; effect: string; isDestructive?: boolean }> = {
  approve: { verb: "Approve", Icon: Check, effect: "Exactly this tree is approved, and then delivered." },
  revise: { verb: "Ask for changes", Icon: Pencil, effect: "The agent goes on from this change, with your words." },
  resume: { verb: "Resume", Icon: Play, effect: "The task goes back in the queue, and goes on from where it was." },
  release: {
    verb: "Release",
    Icon: RotateCw,
    effect:
      "A new run is queued, from the files as they are now. If a protected path held the task, it may now start there.",
  },
  goal: { verb: "Change goal", Icon: Pencil, effect: "This run ends, and a new one is queued with the goal below." },
  reject: { verb: "Reject", Icon: X, effect: "The task ends. Its change can still be read.", isDestructive: true },
  rollback: {
    verb: "Roll back",
    Icon: Undo2,
    effect:
      "The task ends, and its workspaces and its branch are discarded. This is refused if it would touch a person's work.",
    isDestructive: true,
  },
  stop: {
    verb: "Stop",
    Icon: Square,
    effect: "Its agents and checks are ended. It then waits for a person.",
    isDestructive: true,
  },
};

/** `shownTree` is that of the candidate on screen. No other can be approved. */
export function TaskControls({ run, shownTree }: { run: RunResult; shownTree?: string }): ReactNode {
  // The dialog keeps the run as it was when the button was pressed, whatever happens to it meanwhile.
  const [asked, setAsked] = useState<{ control: TaskControl; run: RunResult } | null>(null);
  if (!useMay("approver")) return null;
  return (
    <>
      {run.controls.map((control) => {
        const { verb, Icon } = CONTROLS[control];
        const isElsewhere = control === "approve" && shownTree !== run.tree;
        return (
          <button
            key={control}
            type="button"
            className={control === "approve" || control === "resume" ? "primary" : undefined}
            disabled={isElsewhere}
            title={isElsewhere ? "Only the final candidate can be approved. Choose it in the timeline." : undefined}
            onClick={() => setAsked({ control, run })}
          >
            <Icon />
            {verb}
          </button>
        );
      })}
      {asked && <Confirmation {...asked} onClose={() => setAsked(null)} />}
    </>
  );
}

function Confirmation({
  control,
  run,
  onClose,
}: {
  control: TaskControl;
  run: RunResult;
  onClose: () => void;
}): ReactNode {
  const [, navigate] = useLocation();
  const { verb, effect, isDestructive } = CONTROLS[control];
  const approves = control === "approve";
  const keepable = run.challenge?.keepable ?? 0;
  async function send({ keep_tests, ...fields }: Record<string, string>): Promise<void> {
    const { run_id } = await post<RunResult>(`${runPath(run.run_id)}/${control}`, {
      ...fields,
      ...(approves && { tree: run.tree }),
      ...(keep_tests && { keep_tests: true }),
    });
    if (run_id !== run.run_id) navigate(runPath(run_id));
  }
  return (
    <FormDialog title={`${verb}: ${run.title}`} {...{ verb, isDestructive, send, onClose }}>
      <p className="muted">{effect}</p>
      {approves && (
        <Facts
          facts={{
            Verdict: <VerdictBadge verdict={run.verification.status} />,
            Risk: `${run.risk.level}: ${listed(run.risk.reasons)}`,
            Files: listed(run.changed_files, 6),
            Tree: <code>{run.tree}</code>,
          }}
        />
      )}
      {approves && keepable > 0 && (
        <label className="cluster">
          <input type="checkbox" name="keep_tests" />
          Add the {plural(keepable, "challenge test")} that it passes, and verify it again
        </label>
      )}
      {control === "goal" && (
        <Field label="New goal">
          <textarea name="goal" rows={5} required defaultValue={run.goal} />
        </Field>
      )}
      <Signature needsReason={approves && run.verification.status === "UNPROVEN"} />
    </FormDialog>
  );
}
