import { CircleCheck } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import type { TaskState } from "../../../src/core/ledger/events.js";
import { withQuery } from "../api/client.js";
import { useTasks } from "../api/queries.js";
import { QueueControls } from "../controls/queue-controls.js";
import { useAddress } from "../parts/address.js";
import { Card, Page } from "../parts/layout.js";
import { RunList } from "../parts/run-list.js";
import { Empty, Loaded } from "../parts/states.js";
import { RunView } from "../run/run-view.js";

export const NEEDS_PERSON: readonly TaskState[] = ["waiting_human", "quarantined"];
export const UNDER_WAY: readonly TaskState[] = ["running", "queued", "waiting_capacity"];

export function Inbox(): ReactNode {
  const { param, changed, change } = useAddress();
  const before = param("before");
  const waiting = useTasks({ state: NEEDS_PERSON, before });
  const underWay = useTasks({ state: UNDER_WAY }).data?.tasks ?? [];
  const current = param("run");
  const first = waiting.data?.tasks[0]?.run_id;
  // The choice goes in the address, so that a new arrival never takes the place of what is being read.
  useEffect(() => {
    if (!current && first) change({ run: first });
  });

  const linkTo = (run: string): string => withQuery("/inbox", { run, before });
  return (
    <Page title="Inbox" aside={<QueueControls />}>
      <div className={current ? "inbox" : undefined}>
        <div className="stack">
          <Card title="Needs a person" aside={before && <Link href={changed({ before: null })}>Newest</Link>}>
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
                  <Empty icon={CircleCheck} title="Nothing is waiting for you">
                    Changes that need approval, and tasks that are held, arrive here.
                  </Empty>
                )
              }
            </Loaded>
          </Card>
          {underWay.length > 0 && (
            <Card title="Under way">
              <RunList rows={underWay} linkTo={linkTo} current={current} />
            </Card>
          )}
        </div>
        {current && <RunView key={current} id={current} isInset />}
      </div>
    </Page>
  );
}
