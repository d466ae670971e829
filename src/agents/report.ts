import type { AgentReport } from "../core/ledger/events.js";
import { reasonForDeclining } from "../core/prompts/prompt.js";
import { excerpt } from "../core/text.js";

const MAX_SUMMARY_CHARS = 4000;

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
  return reason === null
    ? reportOf("finished", message, { claimed_success: true, ...more })
    : reportOf("declined", reason, { ...more, claimed_success: false });
}
