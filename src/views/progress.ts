import type { LedgerEvent } from "../core/events.js";
import { relativeTo } from "../core/paths.js";
import { firstLine, inert, listed } from "../core/text.js";
import { type Paint, seconds, shortId, VERDICT_STYLE } from "./style.js";
import { testCounts } from "./summary.js";

/** `pending` is work under way: the next line replaces it. */
export interface ProgressLine {
  text: string;
  pending?: boolean;
}

/** Turns a run's events, in order, into lines of progress. */
export function progressLines(paint: Paint): (event: LedgerEvent) => ProgressLine[] {
  let folder = "";
  let advisory = false;
  return (event) => {
    switch (event.type) {
      case "run_started": {
        const { contract } = event;
        ({ folder, advisory } = contract);
        const from = `${shortId(contract.base)}${contract.base_has_uncommitted_work ? ", which includes your uncommitted work" : ""}`;
        return advisory ? [] : [{ text: `${paint("bold", inert(contract.title))}\nStarting from ${from}` }];
      }
      case "attempt_started":
        if (advisory) return [];
        return [
          { text: paint("bold", `Attempt ${event.attempt}`) },
          { text: `  ${inert(event.agent)} is working`, pending: true },
        ];
      case "agent_finished": {
        const { outcome, summary } = event.report;
        const verb = outcome === "finished" ? "says" : outcome.replace("_", " ");
        return advisory
          ? []
          : [
              {
                text: `  agent ${verb}: ${inert(firstLine(summary, 100)) || "nothing"} ${paint("dim", seconds(event.duration_seconds))}`,
              },
            ];
      }
      case "candidate_committed":
        return advisory
          ? []
          : [
              {
                text: `  changed: ${inert(listed(event.candidate.changes.map(({ path }) => relativeTo(folder, path)))) || "nothing"}`,
              },
            ];
      case "check_started":
        return [{ text: inert(`  ${event.name}, ${event.purpose}`), pending: true }];
      case "check_finished": {
        if (event.cached && event.attempt > 0 && !advisory) return [];
        const outcome = testCounts(event) || event.status.replace("_", " ");
        return [
          {
            text: `${inert(`  ${event.name}, ${event.purpose}`)}: ${outcome} ${paint("dim", event.cached ? "cached" : seconds(event.duration_seconds))}`,
          },
        ];
      }
      case "verdict_reached": {
        const { status, summary } = event.verification;
        const claim = event.unsafe_claim ? " The agent had claimed success." : "";
        return advisory || event.attempt === 0
          ? []
          : [{ text: `  ${paint(VERDICT_STYLE[status], status)} ${inert(summary)}${claim ? `\n ${claim}` : ""}` }];
      }
      case "run_interrupted":
        return [{ text: "Interrupted." }];
      default:
        return [];
    }
  };
}
