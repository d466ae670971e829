import type { Candidate, Fact, TaskState } from "./events.js";
import { blocks } from "./finding.js";
import type { Attempt, RunState } from "./fold.js";
import type { Decision } from "./gate.js";
import { agentFault, decisionOn, verdictFact } from "./ruling.js";

export type Step =
  | { kind: "baseline" }
  | { kind: "plan" }
  | { kind: "author"; attempt: number; parent: string }
  | { kind: "judge"; attempt: Attempt; candidate: Candidate }
  | { kind: "deliver"; candidate: Candidate }
  /** What follows from the events so far, and needs no effect. */
  | { kind: "record"; fact: Fact }
  | { kind: "rest" };

const STATE_AFTER: Record<Exclude<Decision, "retry" | "deliver">, TaskState> = {
  review: "waiting_human",
  escalate: "waiting_human",
  give_up: "failed",
  wait: "waiting_capacity",
  quarantine: "quarantined",
};

/** What a run does now. A step that was begun and not finished is simply chosen again. */
export function next(run: RunState): Step {
  if (run.state !== "running") return { kind: "rest" };
  const attempt = run.attempts.at(-1);
  if (!attempt) return opening(run);

  if (!attempt.verification) {
    const { candidate, report } = attempt;
    if (!candidate || !report) return author(run, attempt.number);
    const fault = agentFault(run.contract, report, candidate);
    return fault
      ? { kind: "record", fact: verdictFact(run, attempt, { findings: [fault] }) }
      : { kind: "judge", attempt, candidate };
  }
  if (!attempt.ruling) return { kind: "record", fact: decisionOn(run, attempt, attempt.verification) };
  return actOn(run, attempt, attempt.ruling.decision);
}

function opening(run: RunState): Step {
  if (run.contract.advisory) return author(run, 1);
  if (!run.baseline) return { kind: "baseline" };
  const { checks, findings } = run.baseline;
  if (findings.some(blocks)) return { kind: "record", fact: verdictFact(run, { number: 0 }, { checks, findings }) };
  return run.plan ? author(run, 1) : { kind: "plan" };
}

function author(run: RunState, attempt: number): Step {
  const previous = run.attempts.find(({ number }) => number === attempt - 1);
  return { kind: "author", attempt, parent: previous?.candidate?.commit ?? run.contract.base };
}

function actOn(run: RunState, { number, candidate, verification }: Attempt, decision: Decision): Step {
  if (run.contract.advisory) return settle(verification?.status === "VERIFIED" ? "completed" : "failed");
  if (decision === "retry") return author(run, number + 1);
  const approved = candidate !== undefined && run.approval?.tree === candidate.tree;
  if (decision !== "deliver" && !approved) return settle(STATE_AFTER[decision]);
  return candidate && !run.delivery && run.contract.delivery !== "none"
    ? { kind: "deliver", candidate }
    : settle("completed");
}

function settle(state: TaskState): Step {
  return { kind: "record", fact: { type: "run_settled", state } };
}
