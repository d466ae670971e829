import { CircleDashed, Pause, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "../../../src/core/text.js";
import { capitalised } from "../../../src/views/style.js";
import { useStatus } from "../api/queries.js";
import { Notice } from "../parts/states.js";
import { QueueButton } from "./queue-controls.js";

/** Why a queued task would not start. With `beforeSubmitting`, it is said even while none is queued. */
export function QueueNotices({ beforeSubmitting = false }: { beforeSubmitting?: boolean }): ReactNode {
  const { data } = useStatus();
  if (!data) return null;
  const { queue, worker, counts, abandoned } = data;
  const waiting = (counts.queued ?? 0) + (counts.waiting_capacity ?? 0) + abandoned.length;
  return (
    <>
      {queue.state !== "open" && (
        <Notice
          tone="warn"
          icon={Pause}
          title={`The queue is ${queue.state}.`}
          action={!beforeSubmitting && <QueueButton control="resume" />}
        >
          {`By ${queue.by}${queue.reason ? `: ${queue.reason}` : ""}. No task starts until it is resumed.`}
        </Notice>
      )}
      {worker.state === "failing" && (
        <Notice tone="bad" icon={TriangleAlert} title="This server cannot work the queue.">
          {`${capitalised(worker.problem ?? "")}. It keeps trying.`}
        </Notice>
      )}
      {worker.state === "off" && (beforeSubmitting || waiting > 0) && (
        <Notice tone="warn" icon={CircleDashed} title="This server does not work the queue.">
          {`${beforeSubmitting ? "It" : plural(waiting, "task")} will wait until \`cbc run\`, or another server, works it.`}
        </Notice>
      )}
    </>
  );
}
