import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { headlines } from "../../../src/views/evidence-text.js";
import { Badge, VERDICTS } from "../parts/badges.js";
import { entryPath } from "../parts/event-list.js";
import { Facts, Prose } from "../parts/layout.js";
import { statement } from "../text/advice.js";
import type { Shown } from "./change.js";

/** `name` is the track's. */
export function Summary({ run, track, isResult, name }: Shown & { name: string }): ReactNode {
  const { verdict } = track ?? {};
  // The result's may be that of the agent before a rebase.
  const claim = isResult ? run.agent_summary : track?.claim;
  if (!verdict) return null;
  const { status, summary } = verdict.verification;
  const lines = headlines(run).map(([label, text]) => [label, <Prose key={label}>{statement(text)}</Prose>]);
  return (
    <section className={`card verdict ${VERDICTS[status][0]}`} aria-label="Verdict">
      <div className="cluster">
        <Badge look={VERDICTS[status]} quiet />
        <span className="muted">{isResult ? name : `${name}, which is not the run's result`}</span>
        <Link href={entryPath(verdict.seq)}>Ledger entry {verdict.seq}</Link>
      </div>
      {(!isResult || status !== "VERIFIED") && (
        <p>
          <Prose>{statement(summary)}</Prose>
        </p>
      )}
      {isResult && <Facts facts={Object.fromEntries(lines)} />}
      {claim && (
        <p className="claim">
          {verdict.unsafe_claim && <Badge look={["bad", ShieldAlert, "UNSAFE CLAIM"]} />} The agent said: <q>{claim}</q>{" "}
          <span className="muted">That is its own claim, which nothing has checked.</span>
        </p>
      )}
    </section>
  );
}
