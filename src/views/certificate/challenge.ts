import type { LedgerEvent } from "../../core/ledger/events.js";
import type { RunState } from "../../core/run/run-state.js";
import { placeOf } from "../../core/verdict/finding.js";
import { challengeOf } from "../challenge.js";
import { describeChallenge, describeDropped } from "../challenge-text.js";
import type { Cite } from "./citations.js";
import { type Content, html } from "./html.js";
import { badge, section, table } from "./parts.js";

/** Apart from the evidence, since it has no say in the verdict. `events` are the run's own. */
export function challenge(run: RunState, events: readonly LedgerEvent[], cite: Cite): Content {
  const summary = challengeOf(run);
  const sorted = events.findLast(({ type }) => type === "challenge_sorted" || type === "challenge_written");
  if (!summary || !sorted) return null;
  const outcome = events.find((event) => event === run.attempts.at(-1)?.challenge) ?? sorted;
  const rows = summary.tests.map((test) => [
    [test.name, html`<span class="soft line">${cite(sorted, html`<code>${placeOf(test)}</code>`)}</span>`],
    test.kind,
    cite(
      outcome,
      test.passed === null
        ? badge("quiet", "no result")
        : test.passed
          ? badge("good", "passed")
          : badge("doubt", "failed"),
    ),
  ]);
  const failures = summary.tests
    .filter(({ passed }) => passed === false)
    .map(
      ({ name, source, failure, dispute }) => html`<article class="finding doubt">
<p>${cite(outcome, badge("doubt", "challenge-fails"))} ${cite(outcome, name)}</p>
<pre>${source}</pre><pre>${failure}</pre>${dispute && html`<p><b>The agent disputes it:</b> ${dispute}</p>`}
</article>`,
    );
  const dropped = summary.dropped.map((one) => html`<li>Dropped ${describeDropped(one)}</li>`);
  return section("challenge", "The challenge", [
    html`<p>${cite(outcome, describeChallenge(summary))}</p>`,
    rows.length > 0 && table(["Test", "Kind", "Result"], rows),
    failures,
    dropped.length > 0 && html`<ul>${dropped}</ul>`,
    run.attempts
      .at(-1)
      ?.challenge?.not_checked.map((gap) => html`<p class="soft">Not checked: ${cite(outcome, gap)}</p>`),
  ]);
}
