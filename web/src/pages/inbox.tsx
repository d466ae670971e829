import { ArrowLeft, ArrowRight, CircleCheck } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import type { RunRow } from "../../../src/core/ledger/run-row.js";
import { withQuery } from "../api/client.js";
import { NEEDS_PERSON, useRunEvents, useTaskCount, useTasks } from "../api/queries.js";
import { NewTaskButton } from "../controls/new-task-button.js";
import { QueueControls } from "../controls/queue-controls.js";
import { useAddress } from "../parts/address.js";
import { leadingTo } from "../parts/arrival.js";
import { Card, Page } from "../parts/layout.js";
import { RunList } from "../parts/run-list.js";
import { Empty, Loaded } from "../parts/states.js";
import { UnderWay } from "../parts/under-way.js";
import { RunView } from "../run/run-view.js";
import { count } from "../text/format.js";

/** As in pages.css. On a narrower screen the list and the run take turns. */
const HAS_ROOM_FOR_BOTH = "(width >= 1100px)";

export function Inbox(): ReactNode {
  const { param, changed, change } = useAddress();
  const before = /^[1-9]\d*$/.exec(param("before"))?.[0];
  const waiting = useTasks({ state: NEEDS_PERSON, before });
  const total = useTaskCount(NEEDS_PERSON);
  const current = param("run");
  const rows = waiting.data?.tasks ?? [];
  // The choice goes in the address, so that a new arrival never takes the place of what is being read.
  useEffect(() => {
    if (!current && rows[0] && matchMedia(HAS_ROOM_FOR_BOTH).matches) change({ run: rows[0].run_id });
  });

  const linkTo = (run?: string): string => withQuery("/inbox", { run, before });
  return (
    <Page title="Inbox" aside={<QueueControls />}>
      <div className={current ? "inbox" : undefined}>
        <div className="stack inbox-list">
          <Card
            title="Needs a person"
            aside={
              before ? (
                <Link href={changed({ before: null })}>Newest</Link>
              ) : total ? (
                <small>{count(total)}</small>
              ) : null
            }
          >
            <Loaded query={waiting}>
              {({ tasks, next_before }) =>
                tasks.length > 0 ? (
                  <>
                    <RunList rows={tasks} linkTo={linkTo} current={current} />
                    {next_before && (
                      <footer>
                        <Link href={changed({ before: next_before })}>Older</Link>
                      </footer>
                    )}
                  </>
                ) : (
                  <Empty
                    icon={CircleCheck}
                    title={before ? "Nothing older is waiting" : "Nothing is waiting for you"}
                    action={<NewTaskButton />}
                  >
                    Changes that need approval, and tasks that are held, arrive here.
                  </Empty>
                )
              }
            </Loaded>
          </Card>
          <UnderWay linkTo={linkTo} current={current} />
        </div>
        {current && (
          <RunView key={current} id={current} isInset>
            <Steps {...{ rows, current, linkTo }} />
          </RunView>
        )}
      </div>
    </Page>
  );
}

function Steps({
  rows,
  current,
  linkTo,
}: {
  rows: readonly RunRow[];
  current: string;
  linkTo: (run?: string) => string;
}): ReactNode {
  // By its place in the ledger, since a run that has been decided is no longer among the rows.
  const place = useRunEvents(current).data?.events[0]?.seq ?? 0;
  const others = rows.filter(({ run_id }) => run_id !== current);
  const next = others.find(({ seq }) => seq < place) ?? others[0];
  return (
    <nav className="inbox-steps" aria-label="Inbox">
      <Link href={linkTo()}>
        <ArrowLeft /> All that wait
      </Link>
      {next && (
        <Link href={linkTo(next.run_id)} state={leadingTo("run")} aria-keyshortcuts=".">
          <span>Next: {next.title}</span> <ArrowRight />
        </Link>
      )}
    </nav>
  );
}
