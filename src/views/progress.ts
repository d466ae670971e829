import { EXISTING_CHANGE_AGENT } from "../core/forge/permission.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { relativeTo } from "../core/paths.js";
import { firstLine, listed, printable } from "../core/text.js";
import { challengeProgress } from "./challenge-text.js";
import { checkOutcome, describeCheckRun } from "./check-outcome.js";
import { mergeProgress } from "./merge.js";
import { forgeProgress } from "./pull-request.js";
import { type Paint, seconds, shortId, VERDICT_STYLE } from "./style.js";

/** `pending` is work under way: the next line replaces it. */
export interface ProgressLine {
  text: string;
  pending?: boolean;
}

/** Turns a run's events, in order, into lines of progress. */
export function progressLines(paint: Paint): (event: LedgerEvent) => ProgressLine[] {
  let folder = "";
  let advisory = false;
  let lanes = 1;
  let hasAgent = true;
  const inLane = ({ lane }: { lane?: number }): string => (lanes > 1 && lane ? `  [${lane}] ` : "  ");
  return (event) => {
    switch (event.type) {
      case "run_started": {
        const { contract } = event;
        ({ folder, advisory } = contract);
        lanes = contract.gearbox?.agents.length ?? 1;
        const from = `${shortId(contract.base)}${contract.base_has_uncommitted_work ? ", which includes your uncommitted work" : ""}`;
        return advisory ? [] : [{ text: `${paint("bold", printable(contract.title))}\nStarting from ${from}` }];
      }
      case "attempt_started":
        hasAgent = !advisory && event.agent !== EXISTING_CHANGE_AGENT;
        if (!hasAgent || (event.lane ?? 1) > 1) return [];
        return [
          { text: paint("bold", `Attempt ${event.attempt}`) },
          { text: `  ${lanes > 1 ? `${lanes} agents are` : `${printable(event.agent)} is`} working`, pending: true },
        ];
      case "agent_finished": {
        const { outcome, summary } = event.report;
        const verb = outcome === "finished" ? "says" : outcome.replace("_", " ");
        return advisory || !hasAgent
          ? []
          : [
              {
                text: `${inLane(event)}agent ${verb}: ${printable(firstLine(summary, 100)) || "nothing"} ${paint("dim", seconds(event.duration_seconds))}`,
              },
            ];
      }
      case "candidate_committed":
        return advisory
          ? []
          : [
              {
                text: `${inLane(event)}changed: ${printable(listed(event.candidate.changes.map(({ path }) => relativeTo(folder, path)))) || "nothing"}`,
              },
            ];
      case "check_started":
        return [{ text: printable(inLane(event) + describeCheckRun(event)), pending: true }];
      case "check_finished": {
        if (event.cached && event.attempt > 0 && !advisory) return [];
        // It was started early, and turned out not to be needed.
        if (event.status === "skipped") return [];
        const outcome = checkOutcome(event, event.purpose);
        return [
          {
            text: `${printable(inLane(event) + describeCheckRun(event))}: ${outcome} ${paint("dim", event.cached ? "cached" : seconds(event.duration_seconds))}`,
          },
        ];
      }
      case "verdict_reached": {
        const { status, summary } = event.verification;
        const claim = event.unsafe_claim ? " The agent had claimed success." : "";
        return advisory || event.attempt === 0
          ? []
          : [
              {
                text: `${inLane(event)}${paint(VERDICT_STYLE[status], status)} ${printable(summary)}${claim ? `\n ${claim}` : ""}`,
              },
            ];
      }
      case "candidate_selected":
        return [{ text: `  selected [${event.lane}]: ${event.reason}` }];
      case "challenge_started":
      case "challenge_written":
      case "challenge_sorted":
      case "challenge_run":
      case "challenge_kept": {
        const text = challengeProgress(event);
        const place = inLane("lane" in event ? event : {});
        return text
          ? [{ text: `${place}challenge: ${printable(firstLine(text))}`, pending: event.type === "challenge_started" }]
          : [];
      }
      case "review_started":
        return [{ text: `  ${printable(event.reviewer)} is asked for a ${event.purpose}`, pending: true }];
      case "review_finished": {
        const { answer, reviewer, problem } = event;
        const said = answer
          ? `${reviewer} ${answer.decision}s: ${answer.summary}`
          : `no review from ${reviewer}: ${problem}`;
        return [{ text: `  ${printable(firstLine(said, 140))}` }];
      }
      case "diagnosis_finished":
        return [{ text: `  diagnosis: ${printable(firstLine(event.answer?.cause ?? `none; ${event.problem}`, 140))}` }];
      case "change_separated":
        return [{ text: `  ${event.verification.status} on the commit ${shortId(event.base)}, where it is delivered` }];
      case "run_interrupted":
        // An error is printed by whoever catches it.
        return event.on_request ? [{ text: "Interrupted." }] : [];
      default: {
        const text = forgeProgress(event) ?? mergeProgress(event);
        return text === null ? [] : [{ text: printable(text) }];
      }
    }
  };
}
