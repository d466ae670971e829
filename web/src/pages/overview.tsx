import { Activity, CircleCheck, ListChecks, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunPage } from "../../../src/server/shapes.js";
import { useCell } from "../api/cell.js";
import { latestEvents } from "../api/live.js";
import { NEEDS_PERSON, runPath, useLive, useStatus, useTaskCount, useTasks } from "../api/queries.js";
import { NewTaskButton } from "../controls/new-task-button.js";
import { QueueControls } from "../controls/queue-controls.js";
import { VERDICTS } from "../parts/badges.js";
import { EventList } from "../parts/event-list.js";
import { Figures } from "../parts/figures.js";
import { Card, Page, Scroller } from "../parts/layout.js";
import { RunList } from "../parts/run-list.js";
import { Empty, Loaded } from "../parts/states.js";
import { UnderWay } from "../parts/under-way.js";
import { count } from "../text/format.js";

export function Overview(): ReactNode {
  const waiting = useTasks({ state: NEEDS_PERSON, limit: 4 });
  const total = useTaskCount(NEEDS_PERSON);
  const remediations = useLive<RunPage>("/runs?cause=remediation&limit=4");
  return (
    <Page title="Overview" aside={<QueueControls />}>
      <Card
        title="Needs a person"
        aside={<Link href="/inbox">{total ? `${count(total)} in the inbox` : "Open the inbox"}</Link>}
      >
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
      <Figures />
      <div className="halves">
        <div className="stack">
          <Card title="Recent verdicts" aside={<Link href="/runs">All runs</Link>}>
            <VerdictStrip />
          </Card>
          <UnderWay />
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
          <LiveEvents />
        </Card>
      </div>
    </Page>
  );
}

function LiveEvents(): ReactNode {
  const events = useCell(latestEvents);
  return (
    <Loaded query={useStatus()}>
      {({ head }) =>
        events.length > 0 ? (
          <Scroller label="The latest events" className="tail">
            <EventList events={events} namesRuns />
          </Scroller>
        ) : (
          <Empty icon={Activity} title={head > 0 ? "No recent event" : "The ledger is empty"} />
        )
      }
    </Loaded>
  );
}

function VerdictStrip(): ReactNode {
  return (
    <Loaded query={useLive<RunPage>("/runs?figure=judged&limit=36")}>
      {({ runs }) =>
        runs.length > 0 ? (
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
          <Empty icon={ListChecks} title="Nothing has been judged yet" action={<NewTaskButton />}>
            A verdict of <code>cbc verify</code> in a repository appears here too.
          </Empty>
        )
      }
    </Loaded>
  );
}
