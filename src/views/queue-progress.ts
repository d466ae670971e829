import { EXISTING_CHANGE_AGENT } from "../core/forge/permission.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { firstLine, printable } from "../core/text.js";
import { challengeProgress } from "./challenge-text.js";
import { distinctLabels } from "./labels.js";
import { stateOf } from "./next-steps.js";
import { forgeProgress } from "./pull-request.js";
import type { RunResult } from "./result.js";
import { describeDecision } from "./state-text.js";
import type { Paint } from "./style.js";

/** A worker's log has a line for each turn of events, and each names its run, since several may be at work. */
export function queueLine(event: LedgerEvent, paint: Paint): string | null {
  const text = textOfEvent(event);
  return text === null
    ? null
    : `${paint("dim", event.at.slice(11, 19))} ${paint("cyan", event.run_id)}  ${printable(text)}`;
}

export function textOfEvent(event: LedgerEvent): string | null {
  switch (event.type) {
    case "run_started":
      return `started: ${firstLine(event.contract.title)}`;
    case "run_resumed":
      return event.after_crash ? "taken up after its process died" : "taken up again";
    case "run_queued":
      return `queued (${event.cause})`;
    case "change_merged":
      return `merged into ${event.target}`;
    case "task_revised":
      return `${event.by} asks for changes`;
    case "attempt_started":
      if (event.agent === EXISTING_CHANGE_AGENT) return null;
      return `attempt ${event.attempt}${(event.lane ?? 1) > 1 ? `, candidate ${event.lane}` : ""}: ${event.agent} is working`;
    case "verdict_reached":
      return `${event.verification.status}: ${firstLine(event.verification.summary)}`;
    case "review_started":
      return `${event.reviewer} is asked for a ${event.purpose}`;
    case "decision_made":
      return describeDecision(event.decision, firstLine(event.reason));
    default: {
      const challenge = challengeProgress(event);
      return challenge === null ? forgeProgress(event) : `challenge: ${firstLine(challenge)}`;
    }
  }
}

/** A line for each task, however many runs it has had. */
export function resultLines(results: readonly RunResult[], paint: Paint): string[] {
  const latest = [...new Map(results.map((result) => [result.task_id, result])).values()];
  const labels = distinctLabels(latest);
  return latest.map((result, index) => {
    const branch = result.delivery?.branch ? `, on ${result.delivery.branch}` : "";
    return `${paint("cyan", result.run_id)}  ${printable(`${labels[index]}: ${stateOf(result)}${branch}`)}`;
  });
}
