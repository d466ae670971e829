import type { ReactNode } from "react";
import { Link } from "wouter";
import { listed } from "../../../src/core/text.js";
import type { Verification } from "../../../src/core/verdict/verdict.js";
import { describeMergeStatus } from "../../../src/views/merge.js";
import { capitalised, shortId } from "../../../src/views/style.js";
import { withQuery } from "../api/client.js";
import { runPath } from "../api/queries.js";
import { Badge, CHECKS } from "../parts/badges.js";
import { Card, Facts, Prose } from "../parts/layout.js";
import { statement } from "../text/advice.js";
import { passedOf, spending } from "../text/format.js";
import type { Shown } from "./change.js";

export function Details({ run, track, isResult }: Shown): ReactNode {
  const { verdict, decision, selection, committed, challenge } = track ?? {};
  // The result's may be that of an earlier attempt with the same tree.
  const review = isResult ? run.review : track?.review;
  const isInSummary = (reason: string): boolean => isResult && run.evidence.why.startsWith(capitalised(reason));
  const hash = (id: string | undefined): ReactNode => id && <code title={id}>{shortId(id)}</code>;
  return (
    <div className="stack">
      {verdict && (
        <Checks
          {...verdict.verification}
          // The result's are on its diff.
          witnesses={isResult ? [] : verdict.verification.witnesses}
          not_checked={[...verdict.verification.not_checked, ...(challenge?.not_checked ?? [])]}
        />
      )}
      {(decision ?? selection) && (
        <Card title="The gate">
          <Facts
            facts={{
              Decision: decision && !isInSummary(decision.reason) && capitalised(decision.reason),
              Risk:
                decision &&
                [capitalised(decision.risk.level), decision.risk.reasons.join("; ")].filter(Boolean).join(": "),
              Selected: selection && capitalised(selection.reason),
              Review:
                review &&
                `${review.reviewer}: ${review.answer ? `${review.answer.decision}. ${review.answer.summary}` : review.problem}`,
            }}
          />
        </Card>
      )}
      <Card title="The task">
        <Facts
          facts={{
            Goal: <span className="written">{run.goal}</span>,
            Intent: run.intent,
            After: run.after && <Link href={withQuery("/runs", { q: run.after })}>{run.after}</Link>,
            Target: run.merge && capitalised(describeMergeStatus(run.merge)),
            Overlaps:
              run.overlaps.length > 0 &&
              run.overlaps.map(({ run_id, task_id, files }) => (
                <div key={run_id}>
                  <Link href={runPath(run_id)}>{task_id}</Link> in {listed(files)}
                </div>
              )),
            Agent: run.agent,
            Cost: spending(run.usage),
            Isolation: run.isolated ? "In a sandbox" : "None",
            Base: hash(run.base),
            Tree: hash(committed?.candidate.tree),
            Task: <Link href={withQuery("/runs", { q: run.task_id })}>{run.task_id}</Link>,
          }}
        />
      </Card>
    </div>
  );
}

function Checks({ checks, witnesses, not_checked }: Verification): ReactNode {
  return (
    <Card title="Checks">
      <ul className="checks">
        {checks.map(({ name, status, tests }, index) => (
          <li key={index}>
            <span>
              {name} {tests && <small>{passedOf(tests)}</small>}
            </span>
            <Badge look={CHECKS[status]} quiet />
          </li>
        ))}
      </ul>
      <Listing title="From red to green" items={witnesses.map(({ test, weak }) => (weak ? `${test} (weak)` : test))} />
      <Listing title="Not checked" items={not_checked.map(statement)} />
    </Card>
  );
}

function Listing({ title, items }: { title: string; items: readonly string[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <div className="listing">
      <h3>{title}</h3>
      <ul>
        {items.map((item, index) => (
          <li key={index}>
            <Prose>{item}</Prose>
          </li>
        ))}
      </ul>
    </div>
  );
}
