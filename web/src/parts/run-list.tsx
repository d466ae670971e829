import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunRow } from "../../../src/core/ledger/run-row.js";
import { runPath } from "../api/queries.js";
import { lastName, sentence, words } from "../text/format.js";
import { StateBadge, VerdictBadge } from "./badges.js";
import { Ago } from "./time.js";

interface RunListProps {
  rows: readonly RunRow[];
  linkTo?: (runId: string) => string;
  current?: string;
}

export function RunList({ rows, linkTo = runPath, current }: RunListProps): ReactNode {
  return (
    <ul className="run-list">
      {rows.map(({ run_id, title, verdict, state, reason, remediation, repository, updated_at }) => (
        <li key={run_id}>
          <Link href={linkTo(run_id)} aria-current={run_id === current || undefined} data-row>
            <strong>{title}</strong>
            {verdict && !["running", "quarantined"].includes(state) ? (
              <VerdictBadge verdict={verdict} />
            ) : (
              <StateBadge state={state} />
            )}
            <span className="muted">
              {[lastName(repository), remediation && sentence(words(remediation)), reason && sentence(reason)]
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
