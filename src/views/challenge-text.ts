// A challenge in words, for the terminal, the pages and the dashboard alike.
import type { ChallengeTest, Dropped } from "../core/challenge/facts.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { plural } from "../core/text.js";
import type { ChallengeSummary } from "./challenge.js";
import { dollars, seconds } from "./style.js";

/** Who wrote what, at what price, and how the change fared. */
export function describeChallenge({ challenger, problem, tests, kept, call }: ChallengeSummary): string {
  const { cost_usd = null, input_tokens = 0, output_tokens = 0 } = call?.usage ?? {};
  const price = cost_usd === null ? call?.usage && plural(input_tokens + output_tokens, "token") : dollars(cost_usd);
  const effort = call ? ` (${[seconds(call.duration_seconds), price].filter(Boolean).join(", ")})` : "";
  if (problem) return `No tests: ${problem}${effort}.`;
  if (tests.length === 0) return `${challenger} has given no tests so far${effort}.`;
  const counted = tests.filter(({ passed }) => passed !== null);
  const passes = counted.filter(({ passed }) => passed).length;
  return [
    `${challenger} wrote ${countsOf(tests)}, blind to the change${effort || " (in an earlier run)"}.`,
    counted.length > 0 ? `The change passes ${passes} of ${counted.length}.` : "None gave a result on this change.",
    ...(kept > 0 ? [`It now includes ${kept} of them.`] : []),
  ].join(" ");
}

export function describeDropped({ path, name, reason }: Dropped): string {
  return `${name ?? path}: ${reason}`;
}

function countsOf(tests: readonly Pick<ChallengeTest, "kind">[]): string {
  const count = (kind: ChallengeTest["kind"]): string =>
    plural(tests.filter((test) => test.kind === kind).length, `${kind} test`);
  return `${count("goal")} and ${count("keep")}`;
}

/** Null for an event that is not about a challenge, or says nothing new. */
export function challengeProgress(event: LedgerEvent): string | null {
  switch (event.type) {
    case "challenge_started":
      return `${event.challenger} is writing tests from the goal`;
    case "challenge_written":
      return event.problem ?? `${event.challenger} wrote ${plural(event.files.length, "test file")}`;
    case "challenge_sorted":
      return (
        event.problem ??
        `${countsOf(event.tests)}${event.dropped.length > 0 ? `, and ${event.dropped.length} dropped` : ""}`
      );
    case "challenge_run": {
      const passes = event.results.filter(({ passed }) => passed).length;
      const first = event.findings[0] ? `. ${event.findings[0].message}` : "";
      return event.results.length > 0 ? `${passes} of ${plural(event.results.length, "test")} passed${first}` : null;
    }
    case "challenge_kept":
      return `the change now includes ${plural(event.tests.length, "test")}`;
    default:
      return null;
  }
}
