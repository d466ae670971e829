import { sum } from "./collections.js";
import type { Contract } from "./contract.js";
import type { AgentReport, Candidate, FactOf, Usage } from "./events.js";
import { type Finding, finding } from "./finding.js";
import type { Attempt, RunState } from "./fold.js";
import { gate } from "./gate.js";
import { riskOf } from "./risk.js";
import { firstLine, plural } from "./text.js";
import { type Evidence, type Verification, verdictOn } from "./verdict.js";

/** Why the agent's turn left nothing worth judging, or null. What an agent wrote before it crashed is still judged. */
export function agentFault(contract: Contract, report: AgentReport, candidate: Candidate): Finding | null {
  const said = firstLine(report.summary, 300);
  switch (report.outcome) {
    case "timed_out":
      return attemptTimedOut(contract);
    case "no_capacity":
      return finding("agent-failed", `${contract.agent} has no capacity: ${said}`, {
        hint: `Run the task again ${report.resumes_at ? `after ${report.resumes_at}` : "later"}, or pick another --agent.`,
      });
    case "unauthenticated":
      return finding("agent-failed", `${contract.agent} could not log in: ${said}`, {
        hint: "Log in with the agent's own program, or set its API key; `cbc doctor` shows which login it sees.",
      });
    case "crashed":
      if (candidate.changes.length > 0) return null;
      return finding("agent-failed", `${contract.agent} crashed and changed nothing: ${said}`, {
        effect: "unproven_author",
        detail: report.summary,
      });
    case "finished":
    case "declined":
      return null;
  }
}

export function attemptTimedOut({ budget }: Contract): Finding {
  return finding("timed-out", `The attempt passed its deadline of ${budget.seconds_per_attempt} s.`, {
    hint: "If the work needs longer, raise --max-seconds-per-attempt.",
  });
}

export function verdictFact(run: RunState, attempt: Attempt, evidence: Evidence): FactOf<"verdict_reached"> {
  const verification = verdictOn(evidence, run.contract.required_checks);
  return {
    type: "verdict_reached",
    attempt: attempt.number,
    tree: attempt.candidate?.tree ?? "",
    verification,
    unsafe_claim: attempt.report?.claimed_success === true && verification.status === "FALSIFIED",
  };
}

export function decisionOn(run: RunState, attempt: Attempt, verification: Verification): FactOf<"decision_made"> {
  const risk = riskOf(run.contract, attempt.candidate?.changes ?? [], verification, attempt.ratings);
  const ruling = gate({
    verification,
    risk: risk.level,
    agentLacksCapacity: attempt.report?.outcome === "no_capacity",
    agentDeclined: attempt.report?.outcome === "declined",
    exhausted: whyExhausted(run, attempt),
  });
  return { type: "decision_made", attempt: attempt.number, risk, ...ruling };
}

function whyExhausted(run: RunState, attempt: Attempt): string | null {
  const { budget, advisory } = run.contract;
  if (advisory) return "the change is not verified";
  if (attempt.number === 0) return "no agent was called, since none could help";
  if (attempt.number >= budget.attempts) return `the budget of ${plural(budget.attempts, "attempt")} is spent`;
  if (costLeft(run) === 0) return `the budget of $${budget.cost_usd} is spent`;
  const twin = run.attempts.find(
    (other) => other.number < attempt.number && other.candidate?.tree === attempt.candidate?.tree,
  );
  return twin ? `the agent gave the same tree as in attempt ${twin.number}` : null;
}

export function totalUsage(attempts: readonly Attempt[]): Usage {
  const usages = attempts.flatMap(({ report }) => report?.usage ?? []);
  const costs = usages.flatMap(({ cost_usd }) => cost_usd ?? []);
  return {
    input_tokens: sum(usages.map((usage) => usage.input_tokens)),
    cached_input_tokens: sum(usages.map((usage) => usage.cached_input_tokens)),
    output_tokens: sum(usages.map((usage) => usage.output_tokens)),
    cost_usd: costs.length > 0 ? sum(costs) : null,
  };
}

/** In dollars, or null where there is no limit. */
export function costLeft({ contract, attempts }: RunState): number | null {
  const limit = contract.budget.cost_usd;
  return limit === null ? null : Math.max(0, limit - (totalUsage(attempts).cost_usd ?? 0));
}
