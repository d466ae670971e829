import { sum, unique } from "../core/collections.js";
import type { TaskState } from "../core/ledger/events.js";
import type { RunRow, Tally } from "../core/ledger/run-row.js";
import type { MergeStatus, Overlap } from "../core/merge/status.js";
import { nameOf } from "../core/paths.js";
import type { QueueState } from "../core/queue/queue.js";
import { firstLine, plural, printable } from "../core/text.js";
import { NONE_REPORTED, reportedCost } from "./figures.js";
import { distinctLabels } from "./labels.js";
import { describeMergeStatus, describeOverlaps } from "./merge.js";
import { columns, dollars, indented, minuteOf, type Paint } from "./style.js";

export interface StatusRow extends RunRow {
  goal: string;
  merge: MergeStatus | null;
  overlaps: Overlap[];
}

export interface Status {
  queue: QueueState;
  counts: Partial<Record<TaskState, number>>;
  today: Tally;
  /** Each task's latest run, newest first: the latest ones, and as many of each kind that is not over. */
  tasks: StatusRow[];
  /** Set where `tasks` are those of one repository. The counts and today's figures are always of all. */
  repository?: string;
  /** Tasks that say they are running, and whose process has died. `cbc run` takes them up. */
  abandoned: string[];
}

const GROUPS: [title: string, states: TaskState[]][] = [
  ["Needs you", ["waiting_human", "quarantined"]],
  ["At work", ["running"]],
  ["Queued", ["queued", "waiting_capacity"]],
  ["Over", ["completed", "failed", "cancelled"]],
];

export function describeQueue({ state, by, reason, since }: QueueState): string {
  if (state === "open") return "The queue is open.";
  return printable(
    `The queue was ${state} by ${by} at ${minuteOf(since ?? "")}${reason && `: ${reason}`}. \`cbc resume\` opens it.`,
  );
}

/** What came of a run, or what it waits for. */
export function outcomeOf({ state, branch, reason, resumes_at, verdict, advisory, remediation }: RunRow): string {
  if (advisory && verdict) return verdict;
  if (state === "completed") return branch ?? "it has no branch here; see `cbc apply`";
  const until = resumes_at ? `until ${minuteOf(resumes_at)}: ` : "";
  return (
    until +
    firstLine(
      [verdict !== "VERIFIED" && state === "failed" && `${verdict}${remediation ? " after remediation" : ""}`, reason]
        .filter(Boolean)
        .join(": "),
      160,
    )
  );
}

function describeSpending(today: Tally): string {
  const { tokens, notional_cost_usd, unpriced_tokens } = today;
  const cost = reportedCost(today);
  if (cost === null) return `Today (UTC): ${plural(tokens, "token")}; cost: ${NONE_REPORTED}.`;
  const notional = notional_cost_usd > 0 ? `, of which ${dollars(notional_cost_usd)} is notional` : "";
  const unpriced = unpriced_tokens > 0 ? `; no price for ${plural(unpriced_tokens, "token")}` : "";
  return `Today (UTC): ${plural(tokens, "token")}, ${dollars(cost)}${notional}${unpriced}.`;
}

function isToMerge({ state, merge }: StatusRow): boolean {
  return state === "completed" && merge !== null && merge.state !== "merged";
}

function describeRow(row: StatusRow): string {
  const { state, merge, overlaps } = row;
  const parts = [!(state === "completed" && merge) && outcomeOf(row), merge && describeMergeStatus(merge)];
  return [...parts, overlaps.length > 0 && `overlaps ${describeOverlaps(overlaps)}`].filter(Boolean).join("; ");
}

export function describeStatus({ queue, counts, today, tasks, abandoned, repository }: Status, paint: Paint): string {
  const labels = distinctLabels(tasks);
  const places = unique(tasks.map((row) => row.repository));
  const nameOfPlace = (place: string): string =>
    places.some((other) => other !== place && nameOf(other) === nameOf(place)) ? place : nameOf(place);
  const group = (title: string, rows: readonly StatusRow[], total = rows.length): string[] => {
    if (rows.length === 0) return [];
    const cells = rows.map((row) => [
      row.run_id,
      row.state,
      printable(nameOfPlace(row.repository)),
      printable(labels[tasks.indexOf(row)] ?? ""),
      abandoned.includes(row.task_id) ? "its process died; `cbc run` goes on with it" : printable(describeRow(row)),
    ]);
    const lines = columns(cells).map(([id = "", state, place, name, outcome = ""]) =>
      [paint("cyan", id), state, place, name, outcome && paint("dim", outcome)].join("  ").trimEnd(),
    );
    const count = rows.length < total && repository === undefined ? `${rows.length} of ${total}` : rows.length;
    return [`${paint("bold", title)} (${count})\n${indented(lines.join("\n"), 2)}`];
  };
  const toMerge = tasks.filter(isToMerge).toReversed();
  const groups = GROUPS.flatMap(([title, states]) => {
    const rows = tasks.filter((row) => states.includes(row.state) && !isToMerge(row));
    const total = sum(states.map((state) => counts[state] ?? 0));
    if (title === "Over") return [...group("To merge", toMerge), ...group(title, rows, total - toMerge.length)];
    return group(title, title === "Queued" ? rows.toReversed() : rows, total);
  });
  return `${[
    ...(queue.state === "open" ? [] : [paint("yellow", describeQueue(queue))]),
    ...(groups.length > 0
      ? groups
      : [
          Object.keys(counts).length > 0
            ? `No task is in that ${repository ? "repository or " : ""}state.`
            : "Nothing has run yet.",
        ]),
    ...(today.tokens > 0 || today.cost_usd > 0 ? [describeSpending(today)] : []),
  ].join("\n\n")}\n`;
}
