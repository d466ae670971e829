import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { SearchX, ShieldAlert, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useSearchParams } from "wouter";
import type { RunRow } from "../../../src/core/ledger/run-row.js";
import { plural } from "../../../src/core/text.js";
import type { RunPage } from "../../../src/server/shapes.js";
import { get, original, withQuery } from "../api/client.js";
import { LIVE, runPath, useChoices } from "../api/queries.js";
import { repositoryChoices } from "../controls/new-task.js";
import { NewTaskButton } from "../controls/new-task-button.js";
import { useAddress } from "../parts/address.js";
import { Badge, type Look, STATES, StateBadge, VERDICTS, VerdictBadge } from "../parts/badges.js";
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
  revision: "Revision",
  restore: "Went back",
};

const choicesOf = (looks: Record<string, Look>): Choice[] =>
  Object.entries(looks).map(([value, [, , label]]) => [value, label]);

/** The figures of the overview, each of which links here. */
const FIGURES = {
  verified: "Verified",
  judged: "Judged",
  unsafe_claims: "With an unsafe claim",
  cost_usd: "With a cost",
  tokens: "With tokens used",
};

const keysOf = <T extends object>(table: T): (keyof T & string)[] => Object.keys(table) as (keyof T & string)[];

const TYPING_PAUSE_MS = 200;

/** A search may read the whole store, so it waits for a pause in the typing. */
function useSettled(typed: string): string {
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}

export function Runs(): ReactNode {
  const { param, oneOf, changed } = useAddress();
  const [params] = useSearchParams();
  const choices = useChoices().data;
  const states = keysOf(STATES).filter((state) => params.getAll("state").includes(state));
  const figure = oneOf("figure", keysOf(FIGURES));
  const since = figure && /^\d{4}-\d\d-\d\d$/.exec(param("since"))?.[0];
  const filter = {
    q: useSettled(param("q")),
    state: states.length > 0 ? states : undefined,
    verdict: oneOf("verdict", keysOf(VERDICTS)),
    cause: oneOf("cause", keysOf(CAUSES)),
    repository: original(param("repository")),
    figure,
    since,
  };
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
        <SearchBox label="Search goals, branches and ids" />
        <Filter name="verdict" label="Verdict" choices={[["", "Any verdict"], ...choicesOf(VERDICTS)]} />
        {states.length > 1 ? (
          <Chip href={changed({ state: null })}>{states.map((state) => STATES[state][2]).join(" or ")}</Chip>
        ) : (
          <Filter name="state" label="State" choices={[["", "Any state"], ...choicesOf(STATES)]} />
        )}
        <Filter name="cause" label="Origin" choices={[["", "Any origin"], ...Object.entries(CAUSES)]} />
        {choices && (
          <Filter
            name="repository"
            label="Repository"
            choices={[["", "Any repository"], ...repositoryChoices(choices)]}
          />
        )}
        {figure && (
          <Chip href={changed({ figure: null, since: null })}>
            {FIGURES[figure]}
            {since && `, since ${since} (UTC)`}
          </Chip>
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
              <Empty icon={SearchX} title="Nothing has run yet" action={<NewTaskButton />}>
                A run of <code>cbc verify</code> in a repository appears here too.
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

/** A filter that a link has set, and that no menu can show. Following it takes the filter off. */
function Chip({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className="button chip" title="Remove this filter">
      {children}
      <X />
    </Link>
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
              </small>
            </td>
            <td>
              <VerdictBadge verdict={row.verdict} />
              {row.unsafe_claims > 0 && (
                <small>
                  <Badge look={["bad", ShieldAlert, plural(row.unsafe_claims, "unsafe claim")]} quiet />
                </small>
              )}
              <small className="narrow-only">
                <StateBadge run={row} reason={row.reason} />
              </small>
            </td>
            <td className="wide-only">
              <StateBadge run={row} reason={row.reason} />
            </td>
            <td className="widest-only">{row.risk ?? NONE}</td>
            <td className="widest-only short" title={row.agent}>
              {row.agent}
            </td>
            <td className="widest-only number">{row.attempts}</td>
            <td className="widest-only number">{row.attempts > 0 ? spending(row.usage) : NONE}</td>
            <td className="wide-only number">{row.seconds > 0 ? duration(row.seconds) : NONE}</td>
            <td className="wide-only number">
              <Ago at={row.started_at} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
