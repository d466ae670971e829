import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { SearchX, ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunRow } from "../../../src/core/ledger/run-row.js";
import { plural } from "../../../src/core/text.js";
import type { RunPage } from "../../../src/server/shapes.js";
import { get, withQuery } from "../api/client.js";
import { LIVE, runPath, useChoices } from "../api/queries.js";
import { repositoryChoices } from "../controls/new-task.js";
import { useAddress } from "../parts/address.js";
import { type Look, STATES, StateBadge, VERDICTS, VerdictBadge } from "../parts/badges.js";
import { type Choice, Filter, SearchBox } from "../parts/fields.js";
import { Page } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { Ago } from "../parts/time.js";
import { duration, lastName, NONE, spending } from "../text/format.js";

const CAUSES: Record<RunRow["cause"], string> = {
  direct: "Run directly",
  submitted: "Submitted",
  remediation: "Remediation",
  release: "Released",
  goal: "New goal",
  rebase: "Rebased",
  push: "Pushed",
  revision: "Revised",
  restore: "Went back",
};

const choicesOf = (looks: Record<string, Look>): Choice[] =>
  Object.entries(looks).map(([value, [, , label]]) => [value, label]);

export function Runs(): ReactNode {
  const { param } = useAddress();
  const choices = useChoices().data;
  const filter = Object.fromEntries(
    ["q", "state", "verdict", "cause", "repository"].map((name) => [name, param(name)]),
  );
  const query = useInfiniteQuery({
    queryKey: [LIVE, "runs", filter],
    queryFn: ({ pageParam }) => get<RunPage>(withQuery("/runs", { ...filter, before: pageParam })),
    initialPageParam: null as number | null,
    getNextPageParam: ({ next_before }) => next_before,
    select: ({ pages }) => pages.flatMap(({ runs }) => runs),
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Runs">
      <search className="cluster">
        <SearchBox label="Search titles and ids" />
        <Filter name="verdict" label="Verdict" choices={[["", "Any verdict"], ...choicesOf(VERDICTS)]} />
        <Filter name="state" label="State" choices={[["", "Any state"], ...choicesOf(STATES)]} />
        <Filter name="cause" label="Origin" choices={[["", "Any origin"], ...Object.entries(CAUSES)]} />
        {choices && (
          <Filter
            name="repository"
            label="Repository"
            choices={[["", "Any repository"], ...repositoryChoices(choices)]}
          />
        )}
      </search>
      <div className="card">
        <Loaded query={query}>
          {(rows) =>
            rows.length > 0 ? (
              <RunTable rows={rows} />
            ) : Object.values(filter).some(Boolean) ? (
              <Empty icon={SearchX} title="No run matches">
                <Link href="/runs">Clear the filters</Link>
              </Empty>
            ) : (
              <Empty icon={SearchX} title="Nothing has run yet">
                Submit a task, or run <code>cbc verify</code> in a repository.
              </Empty>
            )
          }
        </Loaded>
        {query.hasNextPage && (
          <footer>
            <button type="button" onClick={() => void query.fetchNextPage()}>
              Show older runs
            </button>
          </footer>
        )}
      </div>
    </Page>
  );
}

function RunTable({ rows }: { rows: readonly RunRow[] }): ReactNode {
  return (
    <table className="rows">
      <thead>
        <tr>
          <th className="grow">Run</th>
          <th>Verdict</th>
          <th className="wide-only">State</th>
          <th className="widest-only">Risk</th>
          <th className="widest-only">Agent</th>
          <th className="widest-only number">Attempts</th>
          <th className="widest-only number">Cost</th>
          <th className="wide-only number">Time</th>
          <th className="wide-only number">Started</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.run_id}>
            <td className="grow">
              <Link href={runPath(row.run_id)} data-row>
                {row.title}
              </Link>
              <small>
                <code>{row.run_id}</code> · {lastName(row.repository)}
                {row.cause !== "direct" && ` · ${CAUSES[row.cause]}`}
                {row.unsafe_claims > 0 && (
                  <span className="status bad">
                    <ShieldAlert />
                    {plural(row.unsafe_claims, "unsafe claim")}
                  </span>
                )}
              </small>
            </td>
            <td>
              <VerdictBadge verdict={row.verdict} />
              <small className="narrow-only">{STATES[row.state][2]}</small>
            </td>
            <td className="wide-only">
              <StateBadge state={row.state} />
            </td>
            <td className="widest-only">{row.risk ?? NONE}</td>
            <td className="widest-only">{row.agent}</td>
            <td className="widest-only number">{row.attempts}</td>
            <td className="widest-only number">{spending(row.usage)}</td>
            <td className="wide-only number">{duration(row.seconds)}</td>
            <td className="wide-only number">
              <Ago at={row.started_at} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
