import { CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { withQuery } from "../api/client.js";
import { QUEUED, useTaskCount, useTasks } from "../api/queries.js";
import { count } from "../text/format.js";
import { Card } from "./layout.js";
import { RunList, type RunListProps } from "./run-list.js";
import { Empty, Loaded } from "./states.js";

const MAX_ROWS = 8;

/** The tasks that are running, and a count of those behind them. */
export function UnderWay(links: Omit<RunListProps, "rows">): ReactNode {
  const query = useTasks({ state: "running", limit: MAX_ROWS });
  const running = useTaskCount(["running"]) ?? 0;
  const queued = useTaskCount(QUEUED) ?? 0;
  return (
    <Card title="Under way" aside={running > MAX_ROWS && <Link href="/runs?state=running">All {count(running)}</Link>}>
      <Loaded query={query}>
        {({ tasks }) =>
          tasks.length > 0 ? (
            <RunList rows={tasks} {...links} />
          ) : (
            <Empty icon={CircleDashed} title="No task is running" />
          )
        }
      </Loaded>
      {queued > 0 && (
        <footer>
          <Link href={withQuery("/runs", { state: QUEUED })}>{count(queued)} in the queue</Link>
        </footer>
      )}
    </Card>
  );
}
