import type { TaskState } from "../core/ledger/events.js";
import type { RunRow, Tally } from "../core/ledger/run-row.js";
import type { QueueState } from "../core/queue/queue.js";
import { firstLine, plural, printable } from "../core/text.js";
import { NONE_REPORTED, reportedCost } from "./figures.js";
import { columns, dollars, indented, minuteOf, type Paint } from "./style.js";

export interface Status {
  queue: QueueState;
  counts: Partial<Record<TaskState, number>>;
  today: Tally;
  /** Each task's latest run, newest first: the latest ones, and as many of each kind that is not over. */
  tasks: RunRow[];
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
      110,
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

export function describeStatus({ queue, counts, today, tasks, abandoned }: Status, paint: Paint): string {
  const groups = GROUPS.flatMap(([title, states]) => {
    const rows = tasks.filter(({ state }) => states.includes(state));
    if (rows.length === 0) return [];
    const total = states.reduce((count, state) => count + (counts[state] ?? 0), 0);
    const cells = (title === "Queued" ? rows.toReversed() : rows).map((row) => [
      row.run_id,
      row.state,
      printable(firstLine(row.title, 48)),
      abandoned.includes(row.task_id) ? "its process died; `cbc run` goes on with it" : printable(outcomeOf(row)),
    ]);
    const lines = columns(cells).map(([id = "", state, name, outcome = ""]) =>
      [paint("cyan", id), state, name, outcome && paint("dim", outcome)].join("  ").trimEnd(),
    );
    return `${paint("bold", title)} (${rows.length < total ? `${rows.length} of ` : ""}${total})\n${indented(lines.join("\n"), 2)}`;
  });
  return `${[
    ...(queue.state === "open" ? [] : [paint("yellow", describeQueue(queue))]),
    ...(groups.length > 0
      ? groups
      : [Object.keys(counts).length > 0 ? "No task is in that state." : "Nothing has run yet."]),
    ...(today.tokens > 0 || today.cost_usd > 0 ? [describeSpending(today)] : []),
  ].join("\n\n")}\n`;
}
