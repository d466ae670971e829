import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import { firstLine, listed } from "../../../src/core/text.js";
import { challengeProgress } from "../../../src/views/challenge-text.js";
import { checkOutcome, describeCheckRun } from "../../../src/views/check-outcome.js";
import { legible } from "../../../src/views/legible.js";
import { words } from "./format.js";

/** Shown for an event that has no wording of its own. */
const DETAIL_KEYS = ["title", "goal", "state", "branch", "action", "reviewer", "cause", "reason", "problem"];

/** A row that was tampered with may lack anything, even its type. */
export function wordsFor(event: LedgerEvent): { name: string; detail: string } {
  try {
    return { name: legible(words(event.type)), detail: legible(firstLine(detailOf(event))) };
  } catch {
    return { name: "unreadable", detail: "This is not an event as cbc writes them." };
  }
}

const wordsOfState = (state: string): string => (state === "waiting_human" ? "needs a person" : words(state));

function detailOf(event: LedgerEvent): string {
  const challenge = challengeProgress(event);
  if (challenge !== null) return challenge;
  switch (event.type) {
    case "run_started":
      return event.contract.title;
    case "plan_recorded":
      return listed(event.plan.likely_files);
    case "baseline_recorded":
      return listed(event.checks.map((check) => `${check.name}: ${checkOutcome(check, "baseline")}`));
    case "attempt_started":
      return `attempt ${event.attempt}, by ${event.agent}`;
    case "agent_finished":
      return event.report.summary || words(event.report.outcome);
    case "candidate_committed":
      return listed(event.candidate.changes.map(({ path }) => path)) || "no change";
    case "check_started":
      return describeCheckRun(event);
    case "check_finished":
      return `${describeCheckRun(event)}: ${checkOutcome(event, event.purpose)}`;
    case "files_rated":
      return listed(event.ratings.map(({ path, zone }) => `${path} ${zone}`));
    case "verdict_reached":
      return `${event.verification.status}: ${event.verification.summary}`;
    case "decision_made":
      return `${words(event.decision)}: ${event.reason}`;
    case "token_added":
      return `${event.name}, as ${event.role} · by ${event.by}`;
    case "token_revoked":
      return `${event.name} · by ${event.by}`;
    case "commits_bundled":
      return listed(event.commits.map((commit) => commit.slice(0, 10)));
    case "pull_request_offered":
      return event.pull.url;
    default: {
      const fields: Record<string, unknown> = event;
      const details = DETAIL_KEYS.map((key) =>
        key === "state" && "state" in event ? wordsOfState(event.state) : fields[key],
      );
      return [...details, "by" in event && `by ${event.by}`]
        .filter((part) => part && typeof part === "string")
        .join(" · ");
    }
  }
}
