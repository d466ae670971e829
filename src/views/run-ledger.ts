import { unique } from "../core/collections.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { fold } from "../core/run/fold.js";
import type { TurnProgress } from "../core/run/run-state.js";
import type { Usage } from "../core/run/usage.js";
import type { Verdict } from "../core/verdict/verdict.js";

/** `run_ledger.json`: one run's events, and what a reader would otherwise have to look up or work out. */
export interface RunLedger {
  contract: { kind: "cbc.run_ledger"; version: 1 };
  run_id: string;
  task_id: string;
  program_text: string;
  /** Each with its selected candidate. */
  attempts: (TurnRecord & { attempt: number })[];
  /** Every lane of every attempt, under the gearbox. */
  candidates?: (TurnRecord & { attempt: number; lane: number; agent: string; selected: boolean })[];
  /** The prompts that are not above, by their SHA-256: the reviewer's, and those of calls that were cut short. */
  other_prompts?: Record<string, string>;
  timings: { started_at: string; ended_at: string; total_seconds: number };
  usage: Usage;
  /** They start with those of the task's earlier runs, so that the chain can be checked from its beginning. */
  events: readonly LedgerEvent[];
}

interface TurnRecord {
  prompt: string;
  verdict: Verdict | null;
  claimed_success: boolean;
  unsafe_claim: boolean;
  /** The candidate, and the commit whose files its agent started from. */
  lineage: { commit: string; tree: string; parent: string } | null;
  agent_seconds: number | null;
  usage: Usage | null;
}

export function promptsNamedIn(events: readonly LedgerEvent[], runId: string): string[] {
  return unique(events.flatMap((event) => (event.run_id === runId && "prompt" in event ? [event.prompt] : [])));
}

/** `prompts` holds the text of each prompt's blob. */
export function runLedgerOf(events: readonly LedgerEvent[], prompts: ReadonlyMap<string, string>): RunLedger {
  const run = fold(events);
  const shown = new Set<string>();
  const recordOf = ({
    prompt = "",
    verification,
    report,
    unsafeClaim,
    candidate,
    agentSeconds,
  }: TurnProgress): TurnRecord => {
    shown.add(prompt);
    return {
      prompt: prompts.get(prompt) ?? "",
      verdict: verification?.status ?? null,
      claimed_success: report?.claimed_success ?? false,
      unsafe_claim: unsafeClaim ?? false,
      lineage: candidate ? { commit: candidate.commit, tree: candidate.tree, parent: candidate.parent } : null,
      agent_seconds: agentSeconds ?? null,
      usage: report?.usage ?? null,
    };
  };
  const attempts = run.attempts.flatMap((attempt) =>
    attempt.prompt ? { attempt: attempt.number, ...recordOf(attempt) } : [],
  );
  const candidates = (run.contract.gearbox ? run.attempts : []).flatMap(({ number, lanes, selection }) =>
    lanes
      .filter(({ prompt }) => prompt)
      .map((own) => ({
        attempt: number,
        lane: own.lane,
        agent: own.agent ?? "",
        selected: selection?.lane === own.lane,
        ...recordOf(own),
      })),
  );
  const others = promptsNamedIn(events, run.runId).filter((id) => !shown.has(id));
  return {
    contract: { kind: "cbc.run_ledger", version: 1 },
    run_id: run.runId,
    task_id: run.taskId,
    program_text: run.contract.program_text,
    attempts,
    ...(candidates.length > 0 && { candidates }),
    ...(others.length > 0 && { other_prompts: Object.fromEntries(others.map((id) => [id, prompts.get(id) ?? ""])) }),
    timings: {
      started_at: run.startedAt,
      ended_at: run.last.at,
      total_seconds: (Date.parse(run.last.at) - Date.parse(run.startedAt)) / 1000,
    },
    usage: run.spent.usage,
    events,
  };
}
