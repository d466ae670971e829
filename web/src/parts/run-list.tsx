import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunRow } from "../../../src/core/ledger/run-row.js";
import { capitalised } from "../../../src/views/style.js";
import { runPath } from "../api/queries.js";
import { statement } from "../text/advice.js";
import { lastName, words } from "../text/format.js";
import { leadingTo } from "./arrival.js";
import { StateBadge, VerdictBadge } from "./badges.js";
import { Ago } from "./time.js";

export interface RunListProps {
  rows: readonly RunRow[];
  linkTo?: (runId: string) => string;
  current?: string;
}

export function RunList({ rows, linkTo = runPath, current }: RunListProps): ReactNode {
  return (
    <ul className="run-list">
      {rows.map(({ run_id, task_id, title, verdict, state, reason, remediation, repository, updated_at }) => (
        <li key={run_id}>
          <Link href={linkTo(run_id)} state={leadingTo("run")} aria-current={run_id === current || undefined} data-row>
            <strong>{title}</strong>
            {verdict && !["running", "queued", "quarantined"].includes(state) ? (
              <VerdictBadge verdict={verdict} />
            ) : (
              <StateBadge run={{ state, task_id }} reason={reason} />
            )}
            <span className="muted">
              {[
                lastName(repository),
                remediation && capitalised(words(remediation)),
                reason && capitalised(statement(reason)),
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
            <Ago at={updated_at} />
          </Link>
        </li>
      ))}
    </ul>
  );
}
