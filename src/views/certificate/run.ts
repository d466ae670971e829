import { sum } from "../../core/collections.js";
import { verdictEventOf } from "../../core/ledger/attestation.js";
import { type LedgerEvent, usageIn } from "../../core/ledger/events.js";
import { fold } from "../../core/run/fold.js";
import { attemptsMade, type RunState } from "../../core/run/run-state.js";
import { challengeProgress } from "../challenge-text.js";
import { seconds } from "../style.js";
import { challenge } from "./challenge.js";
import { Citations, type Cite } from "./citations.js";
import { type CommitEvent, change, evidence } from "./evidence.js";
import { type Content, html } from "./html.js";
import {
  alarm,
  definitions,
  dollars,
  moment,
  page,
  section,
  stacked,
  table,
  total,
  VERDICT_TONES,
  verdictBadge,
  words,
} from "./parts.js";

export interface RunRecord {
  /** The task's events, as far as the end of the run. */
  events: readonly LedgerEvent[];
  patch: string;
  /** The key that vouches for them, or null if none does. */
  keyId: string | null;
}

export function commitEventOf({ attempts }: RunState, events: readonly LedgerEvent[]): CommitEvent | undefined {
  const commit = attempts.at(-1)?.candidate?.commit;
  return events
    .filter((event) => event.type === "candidate_committed")
    .findLast((own) => own.candidate.commit === commit);
}

export function runCertificate({ events, patch, keyId }: RunRecord): string {
  const run = fold(events);
  const { contract } = run;
  const own = events.filter(({ run_id }) => run_id === run.runId);
  const verdict = verdictEventOf(run, events);
  const committed = commitEventOf(run, own);
  const citations = new Citations(events);
  const { cite } = citations;
  const tone = verdict && keyId ? VERDICT_TONES[verdict.verification.status] : "quiet";

  return page("Certificate of a run", contract.title, [
    keyId === null &&
      alarm(
        "Do not rely on this certificate.",
        "The ledger is not as it was signed; cbc ledger verify names the place.",
      ),
    html`<header class="${tone}">
<p class="verdict">${verdictBadge(verdict?.verification.status)}</p>
<h1>${contract.title}</h1>
<p class="lead">${verdict ? cite(verdict, verdict.verification.summary) : "The run has not reached a verdict."}</p>
</header>`,
    figures(run, own, cite),
    contract.goal.trim() !== contract.title &&
      section("goal", "Goal", html`<p class="prose">${contract.goal.trim()}</p>`),
    section("subject", "What this is about", subject(run, own, keyId, cite)),
    verdict && evidence(verdict, contract, cite),
    challenge(run, own, cite),
    section(
      "course",
      "Course of the run",
      table(
        ["When", "Step", "Outcome", "Use"],
        own.flatMap((event) => step(event, cite)),
      ),
    ),
    committed && change(committed, patch, cite),
    citations.appendix(),
    html`<footer>Each underlined value leads to its ledger entry, and a total to its parts. This page is a view, and anyone can edit it. The proof is the run's attestation: check that with <code>cbc attest verify</code>.</footer>`,
  ]);
}

function figures(run: RunState, events: readonly LedgerEvent[], cite: Cite): Content {
  const verdict = verdictEventOf(run, events);
  const { checks = [], witnesses = [] } = verdict?.verification ?? {};
  const ran = checks.filter(({ status }) => status !== "skipped");
  const counted = ran.flatMap(({ tests }) => tests ?? []);
  const { cost_usd } = run.spent.usage;
  return definitions("figures", {
    "Checks passed":
      verdict && cite(verdict, `${ran.filter(({ status }) => status === "passed").length} of ${ran.length}`),
    "Tests passed": verdict && counted.length > 0 && cite(verdict, sum(counted.map(({ passed }) => passed))),
    "Red to green": verdict && cite(verdict, witnesses.length),
    Attempts: !run.contract.advisory && total("course", attemptsMade(run)),
    "Time at work": total("course", seconds(run.spent.seconds)),
    Cost: cost_usd !== null && total("course", dollars(cost_usd)),
  });
}

function subject(run: RunState, events: readonly LedgerEvent[], keyId: string | null, cite: Cite): Content {
  const { contract } = run;
  const opening = events.findLast((event) => "contract" in event);
  const verdict = verdictEventOf(run, events);
  const delivered = events.findLast((event) => event.type === "change_delivered");
  const id = (event: LedgerEvent | undefined, value = ""): Content =>
    event && value && cite(event, html`<code>${value}</code>`);
  const { isolated, network } = contract.environment;
  return definitions("facts", {
    Project: contract.repository.split("/").at(-1),
    Run: [id(opening, run.runId), `, now ${run.isRolledBack ? "rolled back" : words(run.state)}`],
    Author: `${contract.advisory ? "an existing change" : contract.agent}, with the intent “${contract.intent}”`,
    Isolation: isolated ? `sandboxed, ${network ? "with" : "without"} the network` : "none",
    Base: id(opening, contract.base),
    Tree: id(verdict, verdict?.tree),
    Contract: id(opening, run.contractHash),
    Commit: !run.isRolledBack && id(delivered, delivered?.commit),
    "Ledger head": id(events.at(-1), run.last.hash),
    "Signing key": keyId && html`<code>${keyId}</code>`,
  });
}

function step(event: LedgerEvent, cite: Cite): Content[][] {
  const outcome = outcomeOf(event);
  if (outcome === null) return [];
  const usage = usageIn(event);
  const attempt = "attempt" in event && event.attempt > 0 && `attempt ${event.attempt}`;
  const lane = "lane" in event && event.lane !== undefined && event.lane > 1 && `, candidate ${event.lane}`;
  const use = [
    "duration_seconds" in event && seconds(event.duration_seconds),
    usage && `${usage.input_tokens + usage.output_tokens} tokens`,
    usage && usage.cost_usd !== null && dollars(usage.cost_usd),
  ].filter(Boolean);
  return [
    [
      cite(event, event.at.slice(11, 19)),
      [words(event.type), attempt && html`<span class="soft line">${cite(event, [attempt, lane])}</span>`],
      cite(event, outcome),
      stacked(use.map((amount) => cite(event, amount))),
    ],
  ];
}

const aside = (text: string | null | undefined): Content => text && html`<span class="soft line">${text}</span>`;

/** Null for an event that is too small to be a step. */
function outcomeOf(event: LedgerEvent): Content {
  switch (event.type) {
    case "run_started":
      return moment(event.at);
    case "agent_finished":
      return [words(event.report.outcome), aside(event.report.summary && `Its own words: ${event.report.summary}`)];
    case "agent_stopped":
      return "ended early";
    case "verdict_reached":
      return [
        verdictBadge(event.verification.status),
        event.unsafe_claim && " against the agent's claim of success",
        aside(event.verification.summary),
      ];
    case "decision_made":
      return [
        `${words(event.decision)}, at ${event.risk.level} risk`,
        aside([event.reason, ...event.risk.reasons].join("; ")),
      ];
    case "review_finished":
      return [
        `${event.reviewer}: ${event.answer?.decision ?? "no answer"}`,
        aside(event.answer?.summary ?? event.problem),
      ];
    case "diagnosis_finished":
      return event.answer?.cause ?? event.problem ?? "";
    case "change_delivered":
      return html`<code>${event.branch ?? event.commit}</code>`;
    case "run_settled":
    case "run_suspended":
      return [words(event.state), aside(event.reason)];
    default:
      if ("by" in event) return [`by ${event.by}`, "reason" in event && aside(event.reason)];
      return "reason" in event ? event.reason : challengeProgress(event);
  }
}
