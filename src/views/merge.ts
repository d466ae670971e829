// Where changes stand to their target, in words.

import { unique } from "../core/collections.js";
import type { LedgerEvent, TaskState } from "../core/ledger/events.js";
import type { MergeStatus, Overlap } from "../core/merge/status.js";
import { lastReadOf, mergeRequestOf } from "../core/run/continuation.js";
import { controlsFor } from "../core/run/controls.js";
import type { RunState } from "../core/run/run-state.js";
import { listed, plural, printable } from "../core/text.js";
import { distinctLabels } from "./labels.js";
import { columns, type Paint, shortId, titled } from "./style.js";

export interface MergeOutcome {
  task_id: string;
  /** The task's latest run. A change that was verified again by itself has a new one. */
  run_id: string;
  title: string;
  goal: string;
  state: TaskState;
  target: string;
  /** Null unless it is on the target. */
  merge: MergeStatus | null;
  /** Why it is not. */
  reason: string | null;
  /** The commands that take it further. */
  next: string[];
}

/** What `merge --json` prints. */
export interface MergeReport {
  tasks: MergeOutcome[];
}

export function outcomeOf(
  run: RunState,
  target: string,
  merge?: MergeStatus,
  reason = "the merge was interrupted",
): MergeOutcome {
  const { taskId: task_id, runId: run_id, state, contract } = run;
  const known = { task_id, run_id, title: contract.title, goal: contract.goal, state, target };
  if (merge) return { ...known, merge, reason: null, next: [] };
  const isSecondLook = mergeRequestOf(run) && state === "waiting_human" && controlsFor(run).includes("approve");
  const next = isSecondLook
    ? [`cbc diff ${run_id}${lastReadOf(run) ? " --since-review" : ""}`, `cbc approve ${run_id}`]
    : [`cbc show ${run_id}`];
  return { ...known, merge: null, reason, next };
}

export function describeMergeStatus(status: MergeStatus): string {
  const { state, target, how, commit, is_partial, conflicts = [], after, obstacle } = status;
  const where = commit ? ` in ${shortId(commit)}` : "";
  if (state === "merged")
    return `${is_partial ? "partly merged" : "merged"} into ${target}${how === "merge" ? "" : ` by ${how}`}${where}`;
  const words = {
    ready: `ready for ${target}`,
    behind: `behind ${target}`,
    conflicting: `conflicting with ${target}${conflicts.length > 0 ? ` in ${listed(conflicts)}` : ""}`,
  };
  const remarks = [commit && `much of it is${where} already`, obstacle].filter(Boolean);
  return [`${words[state]}${after ? `, after ${listed(after)}` : ""}`, ...remarks].join("; ");
}

/** With the tasks that must be merged first. */
export function mergeCommand(...runs: { run_id: string; task_id: string; merge: MergeStatus | null }[]): string {
  const earlier = runs
    .flatMap(({ merge }) => merge?.after ?? [])
    .filter((id) => !runs.some(({ task_id }) => task_id === id));
  return `cbc merge ${unique([...earlier, ...runs.map(({ run_id }) => run_id)]).join(" ")}`;
}

export function describeOverlaps(overlaps: readonly Overlap[]): string {
  return `${listed(overlaps.map(({ run_id }) => run_id))} in ${listed(unique(overlaps.flatMap(({ files }) => files)))}`;
}

export function describeMerge({ tasks }: MergeReport, paint: Paint): string {
  const labels = distinctLabels(tasks);
  const rows = columns(
    tasks.map(({ run_id, merge, reason }, index) => [
      run_id,
      printable(labels[index] ?? ""),
      printable(merge ? describeMergeStatus(merge) : `not merged: ${reason}`),
    ]),
  );
  const count = tasks.filter(({ merge }) => merge).length;
  const next = tasks.flatMap((task) => task.next);
  const notes = [
    next.some((command) => command.startsWith("cbc approve")) && "Approving a change here also merges it.",
    tasks.some(({ merge, state }) => !merge && state === "completed") &&
      "Once nothing is in the way, run the same `cbc merge` again.",
  ].filter((note) => note !== false);
  return `${[
    rows.map(([id = "", ...rest]) => [paint("cyan", id), ...rest].join("  ")).join("\n"),
    `${count} of ${plural(tasks.length, "change")} merged. Nothing was pushed.`,
    ...titled("Next", [...next.map((command) => paint("cyan", command)), ...notes], paint),
  ].join("\n\n")}\n`;
}

export function mergeProgress(event: LedgerEvent): string | null {
  return event.type === "change_merged"
    ? `Merged ${event.run_id} into ${event.target}, as ${shortId(event.commit)}.`
    : null;
}
