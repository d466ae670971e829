import { sum } from "../../core/collections.js";
import { dayOf } from "../../core/days.js";
import { verdictEventOf } from "../../core/ledger/attestation.js";
import type { ChainBreak } from "../../core/ledger/chain.js";
import { type LedgerEvent, usageIn } from "../../core/ledger/events.js";
import { type RunRow, rowOf } from "../../core/ledger/run-row.js";
import { fold } from "../../core/run/fold.js";
import { listed } from "../../core/text.js";
import { Citations, type Cite } from "./citations.js";
import { type Content, html } from "./html.js";
import {
  alarm,
  badge,
  definitions,
  dollars,
  page,
  section,
  stacked,
  table,
  total,
  verdictBadge,
  words,
} from "./parts.js";

export interface StoreRecord {
  /** For each run, newest first, its task's events as far as its end. */
  runs: readonly (readonly LedgerEvent[])[];
  /** The store has runs that are older than these. */
  hasMore: boolean;
  /** The ids of the runs that are left out because their record was altered. */
  altered: readonly string[];
  broken: ChainBreak | null;
  /** The last event that was verified. */
  last: LedgerEvent | undefined;
  keyId: string | null;
  notShown: readonly string[];
}

export function storeCertificate({ runs, hasMore, altered, broken, last, keyId, notShown }: StoreRecord): string {
  const citations = new Citations();
  const { cite } = citations;
  const lines = runs.map((events) => lineOf(events, cite));
  const rows = lines.map(({ row }) => row);
  const judged = rows.filter(({ verdict }) => verdict !== null);
  const costs = rows.flatMap(({ usage }) => usage.cost_usd ?? []);
  const scope = hasMore
    ? ["the latest ", total("runs", rows.length), " runs; older ones are left out"]
    : `every run${altered.length > 0 ? " whose record is intact" : ""}`;
  const leftOut = altered.length > 0 && ` Left out, since the record was altered: ${listed(altered, 10)}.`;
  const headings = ["Change", "Verdict", "Decision", "Attempts", "Unsafe claims", "Cost"];

  return page("Certificate of a store", "The record of all runs", [
    broken &&
      alarm("Do not rely on this certificate.", `The chain is broken at event ${broken.seq}: ${broken.problem}.`),
    html`<header class="${broken ? "bad" : "good"}">
<p class="verdict">${broken ? badge("bad", "LEDGER BROKEN") : badge("good", "LEDGER INTACT")}</p>
<h1>The record of all runs</h1>
<p class="lead">${rows.length > 0 ? ["These figures cover ", scope, "."] : "There is no run to show."}${leftOut}</p>
</header>`,
    rows.length > 0 && [
      definitions("figures", {
        Runs: total("runs", rows.length),
        Verified: total("runs", `${judged.filter(({ verdict }) => verdict === "VERIFIED").length} of ${judged.length}`),
        "Unsafe claims caught": total("runs", sum(rows.map(({ unsafe_claims }) => unsafe_claims))),
        Delivered: total("runs", rows.filter(({ branch }) => branch !== null).length),
        Cost: costs.length > 0 && total("runs", dollars(sum(costs))),
      }),
      section(
        "runs",
        "Runs",
        table(
          headings,
          lines.map(({ cells }) => cells),
        ),
      ),
    ],
    last &&
      section("chain", "The chain", [
        definitions("facts", {
          Events: cite(last, last.seq),
          "Ledger head": cite(last, html`<code>${last.hash}</code>`),
          "Signing key": keyId ? html`<code>${keyId}</code>` : "none yet",
        }),
      ]),
    notShown.length > 0 &&
      section("not-shown", "What is not shown", html`<ul>${notShown.map((gap) => html`<li>${gap}</li>`)}</ul>`),
    (last ?? rows.length > 0) && citations.appendix(),
    html`<footer>Each underlined value leads to its ledger entry, and a total to its parts. This page is a view, and anyone can edit it. The proof is the ledger's export: check that with <code>cbc ledger verify</code>.</footer>`,
  ]);
}

function lineOf(history: readonly LedgerEvent[], cite: Cite): { row: RunRow; cells: Content[] } {
  const run = fold(history);
  const row = rowOf(run);
  const events = history.filter(({ run_id }) => run_id === run.runId);
  const lastOf = (type: LedgerEvent["type"], value: Content): Content => {
    const event = events.findLast((own) => own.type === type);
    return event && cite(event, value);
  };
  const verdict = verdictEventOf(run, events);
  const claims = events.flatMap((event) =>
    event.type === "verdict_reached" && event.unsafe_claim ? cite(event, `attempt ${event.attempt}`) : [],
  );
  const costs = events.flatMap((event) => {
    const cost = usageIn(event)?.cost_usd ?? null;
    return cost === null ? [] : cite(event, dollars(cost));
  });
  const started = `${row.run_id} on ${dayOf(row.started_at)}`;
  return {
    row,
    cells: [
      html`<b>${row.title}</b><span class="soft line">${events[0] && cite(events[0], started)}</span>`,
      verdict ? cite(verdict, verdictBadge(row.verdict)) : verdictBadge(null),
      stacked([
        row.decision && lastOf("decision_made", `${words(row.decision)}, ${row.risk} risk`),
        html`<span class="soft">${row.branch ? lastOf("change_delivered", "delivered") : words(row.state)}</span>`,
      ]),
      lastOf("attempt_started", row.attempts),
      stacked(claims),
      stacked(costs),
    ],
  };
}
