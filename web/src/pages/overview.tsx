import { Activity, CircleCheck, CircleDashed, ListChecks, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { plural } from "../../../src/core/text.js";
import type { Figures, RunPage } from "../../../src/server/shapes.js";
import { useCell } from "../api/cell.js";
import { latestEvents } from "../api/live.js";
import { runPath, useLive, useTasks } from "../api/queries.js";
import { QueueControls } from "../controls/queue-controls.js";
import { useAddress } from "../parts/address.js";
import { VERDICTS } from "../parts/badges.js";
import { EventList } from "../parts/event-list.js";
import { Filter } from "../parts/fields.js";
import { Card, Page, Scroller } from "../parts/layout.js";
import { RunList } from "../parts/run-list.js";
import { Empty, Loaded } from "../parts/states.js";
import { count, dollars, duration, NONE, percent, tokens } from "../text/format.js";
import { NEEDS_PERSON, UNDER_WAY } from "./inbox.js";

const PERIODS = [
  ["1", "Today (UTC)"],
  ["", "Last 7 days"],
  ["30", "Last 30 days"],
] as const;

export function Overview(): ReactNode {
  const waiting = useTasks({ state: NEEDS_PERSON, limit: 4 });
  const underWay = useTasks({ state: UNDER_WAY, limit: 4 });
  const remediations = useLive<RunPage>("/runs?cause=remediation&limit=4");
  const events = useCell(latestEvents);
  return (
    <Page title="Overview" aside={<QueueControls />}>
      <Card title="Needs a person" aside={<Link href="/inbox">Open the inbox</Link>}>
        <Loaded query={waiting}>
          {({ tasks }) =>
            tasks.length > 0 ? (
              <RunList rows={tasks} linkTo={(id) => `/inbox?run=${id}`} />
            ) : (
              <Empty icon={CircleCheck} title="Nothing is waiting for you" />
            )
          }
        </Loaded>
      </Card>
      <Card title="Figures" aside={<Filter name="days" label="Period" choices={PERIODS} />}>
        <Totals />
      </Card>
      <div className="halves">
        <div className="stack">
          <Card title="Recent verdicts" aside={<Link href="/runs">All runs</Link>}>
            <VerdictStrip />
          </Card>
          <Card title="Under way">
            <Loaded query={underWay}>
              {({ tasks }) =>
                tasks.length > 0 ? (
                  <RunList rows={tasks} />
                ) : (
                  <Empty icon={CircleDashed} title="No task is queued or running" />
                )
              }
            </Loaded>
          </Card>
          <Card title="Remediation" aside={<Link href="/runs?cause=remediation">All of them</Link>}>
            <Loaded query={remediations}>
              {({ runs }) =>
                runs.length > 0 ? (
                  <RunList rows={runs} />
                ) : (
                  <Empty icon={Wrench} title="No remediation so far">
                    With <code>remediate: true</code>, a task that is refuted to the end gets one more run.
                  </Empty>
                )
              }
            </Loaded>
          </Card>
        </div>
        <Card title="Live events" aside={<Link href="/ledger">The ledger</Link>}>
          {events.length > 0 ? (
            <Scroller label="The latest events" className="tail">
              <EventList events={events} namesRuns />
            </Scroller>
          ) : (
            <Empty icon={Activity} title="The ledger is empty" />
          )}
        </Card>
      </div>
    </Page>
  );
}

function Totals(): ReactNode {
  const query = useLive<Figures>(`/figures?days=${Number(useAddress().param("days")) || 7}`);
  return (
    <Loaded query={query}>
      {({
        total: {
          runs,
          judged,
          verified,
          unsafe_claims,
          seconds,
          cost_usd,
          notional_cost_usd,
          unpriced_tokens,
          ...total
        },
      }) => (
        <div className="figures">
          <Figure name="Verified" value={judged > 0 ? percent(verified / judged) : NONE} to="/runs?verdict=VERIFIED">
            {count(verified)} of {plural(judged, "judged run")}
          </Figure>
          <Figure name="Unsafe claims caught" value={count(unsafe_claims)} to="/runs">
            Successes claimed, and refuted
          </Figure>
          <Figure name="Cost" value={dollars(cost_usd)} to="/runs">
            {tokens(total.tokens)}
            {unpriced_tokens > 0 && `; ${tokens(unpriced_tokens)} have no price`}
            {notional_cost_usd > 0 && `; ${dollars(notional_cost_usd)} on subscriptions`}
          </Figure>
          <Figure name="Time per run" value={runs > 0 ? duration(seconds / runs) : NONE} to="/runs">
            {duration(seconds)} at work in all
          </Figure>
        </div>
      )}
    </Loaded>
  );
}

function Figure({
  name,
  value,
  to,
  children,
}: {
  name: string;
  value: string;
  to: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Link href={to}>
      <span>{name}</span>
      <strong>{value}</strong>
      <small>{children}</small>
    </Link>
  );
}

function VerdictStrip(): ReactNode {
  return (
    <Loaded query={useLive<RunPage>("/runs?limit=36")}>
      {({ runs }) =>
        runs.some(({ verdict }) => verdict) ? (
          <ol className="strip">
            {runs.map(({ run_id, title, verdict }) => {
              if (!verdict) return null;
              const [tone, Icon, label] = VERDICTS[verdict];
              return (
                <li key={run_id}>
                  <Link
                    href={runPath(run_id)}
                    className={tone}
                    title={`${label}: ${title}`}
                    aria-label={`${label}: ${title}`}
                  >
                    <Icon />
                  </Link>
                </li>
              );
            })}
          </ol>
        ) : (
          <Empty icon={ListChecks} title="Nothing has been judged yet">
            Submit a task, or run <code>cbc verify</code> in a repository.
          </Empty>
        )
      }
    </Loaded>
  );
}
