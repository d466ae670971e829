// The sections that set out one verdict.

import type { Contract } from "../../core/contract.js";
import type { VerdictEvent } from "../../core/ledger/attestation.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { excerpt } from "../../core/text.js";
import { type Finding, placeOf } from "../../core/verdict/finding.js";
import type { CheckSummary } from "../../core/verdict/verdict.js";
import { testCounts } from "../check-outcome.js";
import { seconds } from "../style.js";
import type { Cite } from "./citations.js";
import { type Content, type Html, html } from "./html.js";
import { badge, section, type Tone, table } from "./parts.js";

const MAX_DETAIL_CHARS = 2000;
const MAX_PATCH_CHARS = 200_000;

const CHECK_TONES: Record<CheckSummary["status"], Tone> = {
  passed: "good",
  warned: "doubt",
  failed: "bad",
  timed_out: "doubt",
  not_run: "doubt",
  skipped: "quiet",
};

export function evidence(verdict: VerdictEvent, contract: Contract, cite: Cite): Content {
  const { checks, findings, witnesses, counterexample, not_checked } = verdict.verification;
  const own = (value: Content): Html => cite(verdict, value);
  const checkRows = checks.map((check) => [
    html`<b>${check.name}</b><code class="soft line">${contract.checks.find(({ name }) => name === check.name)?.command}</code>`,
    badge(CHECK_TONES[check.status], check.status),
    check.tests && own(testCounts(check)),
    own(seconds(check.duration_seconds)),
  ]);
  const witnessRows = witnesses.map((witness) => [
    [witness.test, witness.weak && html`<span class="soft line">It was red only because an API was missing.</span>`],
    witness.path && own(html`<code>${placeOf(witness)}</code>`),
  ]);
  const gaps = [
    ...not_checked,
    ...(contract.environment.isolated ? [] : ["The run was not isolated, so its code could reach the ledger's key."]),
  ];
  return [
    checks.length > 0 && section("checks", "What was checked", table(["Check", "Result", "Tests", "Time"], checkRows)),
    witnesses.length > 0 && section("witnesses", "Red before, green after", table(["Test", "Place"], witnessRows)),
    findings.length > 0 &&
      section(
        "findings",
        "Findings",
        findings.map((one) => findingCard(one, own)),
      ),
    counterexample && section("counterexample", "Counterexample", html`<pre>${counterexample}</pre>`),
    section(
      "not-checked",
      "What was not checked",
      gaps.length > 0
        ? html`<ul>${gaps.map((gap) => html`<li>${own(gap)}</li>`)}</ul>`
        : html`<p>No gap was recorded.</p>`,
    ),
  ];
}

function findingCard(finding: Finding, own: (value: Content) => Html): Html {
  const { rule, effect, message, hint, detail } = finding;
  const tone = effect === "falsifies" ? "bad" : effect === "note" ? "quiet" : "doubt";
  return html`<article class="finding ${tone}">
<p>${own(badge(tone, rule))} ${finding.path && own(html`<code>${placeOf(finding)}</code>`)}</p>
<p>${own(message)}</p>${hint && html`<p class="soft">${hint}</p>`}${detail && html`<pre>${excerpt(detail, MAX_DETAIL_CHARS)}</pre>`}
</article>`;
}

export type CommitEvent = Extract<LedgerEvent, { type: "candidate_committed" }>;

export function change(committed: CommitEvent, patch: string, cite: Cite): Content {
  const rows = committed.candidate.changes.map(({ path, status, lines }) => [
    html`<code>${path}</code>`,
    status,
    cite(committed, lines),
  ]);
  const lines = excerpt(patch, MAX_PATCH_CHARS).trimEnd().split("\n");
  const diff = html`<pre class="diff">${lines.map((line) => html`<span class="${kindOf(line)}">${line}\n</span>`)}</pre>`;
  return rows.length > 0 && section("change", "The change", [table(["File", "Status", "Lines"], rows), diff]);
}

function kindOf(line: string): string {
  if (/^(diff |index |--- (a\/|\/dev)|\+\+\+ (b\/|\/dev)|@@)/.test(line)) return "soft";
  return line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "same";
}
