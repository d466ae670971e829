import { disputesSaidIn } from "../core/challenge/disputes.js";
import type { AgentReport } from "../core/ledger/events.js";
import type { Exit } from "../core/ports/workspace.js";
import { reasonForDeclining } from "../core/prompts/prompt.js";
import { excerpt, firstLine } from "../core/text.js";

const MAX_SUMMARY_CHARS = 4000;
const MAX_DISPUTES = 50;
const MAX_DISPUTE_CHARS = 1000;

export function reportOf(
  outcome: AgentReport["outcome"],
  summary: string,
  more: Partial<AgentReport> = {},
): AgentReport {
  return {
    outcome,
    summary: excerpt(summary.trim(), MAX_SUMMARY_CHARS),
    claimed_success: false,
    usage: null,
    resumes_at: null,
    ...more,
  };
}

/** An agent that ends its turn without declining the task is taken to claim that it is done. */
export function reportOfLastMessage(message: string, more: Partial<AgentReport> = {}): AgentReport {
  const reason = reasonForDeclining(message);
  const said = disputesSaidIn(message).slice(0, MAX_DISPUTES);
  const disputes =
    said.length > 0 ? { disputes: said.map((line) => ({ reason: firstLine(line, MAX_DISPUTE_CHARS) })) } : {};
  return reason === null
    ? reportOf("finished", message, { claimed_success: true, ...disputes, ...more })
    : reportOf("declined", reason, { ...disputes, ...more, claimed_success: false });
}

/** For a program that ended with no report of its own. */
export function lastWordsOf({ output, code }: Exit): string {
  return output.trim().split("\n").slice(-5).join("\n") || `it exited with status ${code}`;
}
