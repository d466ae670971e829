import type { LedgerEvent, Usage } from "../core/events.js";
import { fold } from "../core/fold.js";
import { totalUsage } from "../core/ruling.js";
import type { Verdict } from "../core/verdict.js";

/** `run_ledger.json`: one run's events, and what a reader would otherwise have to look up or work out. */
export interface RunLedger {
  contract: { kind: "cbc.run_ledger"; version: 1 };
  run_id: string;
  task_id: string;
  program_text: string;
  attempts: AttemptRecord[];
  timings: { started_at: string; ended_at: string; total_seconds: number };
  usage: Usage;
  events: readonly LedgerEvent[];
}

interface AttemptRecord {
  attempt: number;
  prompt: string;
  verdict: Verdict | null;
  claimed_success: boolean;
  unsafe_claim: boolean;
  /** The candidate, and the commit whose files its agent started from. */
  lineage: { commit: string; tree: string; parent: string } | null;
  agent_seconds: number | null;
  usage: Usage | null;
}

/** `prompts` holds the text of each prompt's blob. */
export function runLedgerOf(events: readonly LedgerEvent[], prompts: ReadonlyMap<string, string>): RunLedger {
  const run = fold(events);
  const attempts = run.attempts.flatMap(
    ({ number, prompt, verification, report, unsafeClaim, candidate, agentSeconds }): AttemptRecord[] =>
      prompt === undefined
        ? []
        : [
            {
              attempt: number,
              prompt: prompts.get(prompt) ?? "",
              verdict: verification?.status ?? null,
              claimed_success: report?.claimed_success ?? false,
              unsafe_claim: unsafeClaim ?? false,
              lineage: candidate ? { commit: candidate.commit, tree: candidate.tree, parent: candidate.parent } : null,
              agent_seconds: agentSeconds ?? null,
              usage: report?.usage ?? null,
            },
          ],
  );
  return {
    contract: { kind: "cbc.run_ledger", version: 1 },
    run_id: run.runId,
    task_id: run.taskId,
    program_text: run.contract.program_text,
    attempts,
    timings: {
      started_at: run.startedAt,
      ended_at: run.last.at,
      total_seconds: (Date.parse(run.last.at) - Date.parse(run.startedAt)) / 1000,
    },
    usage: totalUsage(run.attempts),
    events,
  };
}
