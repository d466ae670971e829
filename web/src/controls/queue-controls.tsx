import { OctagonX, Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { post } from "../api/client.js";
import { useMay, useStatus } from "../api/queries.js";
import { FormDialog } from "../parts/form-dialog.js";
import { Signature } from "./signature.js";

const CONTROLS = {
  pause: { verb: "Pause queue", Icon: Pause, effect: "No further task is started. Those at work go on to their end." },
  resume: { verb: "Resume queue", Icon: Play, effect: "Tasks that wait are started again, oldest first." },
  stop: {
    verb: "Stop everything",
    Icon: OctagonX,
    effect:
      "The queue is paused, and every running agent, check and measuring of coverage is ended. Their tasks go on once it is resumed.",
  },
};

export function QueueButton({ control }: { control: keyof typeof CONTROLS }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const { verb, Icon, effect } = CONTROLS[control];
  if (!useMay("approver")) return null;
  return (
    <>
      <button type="button" onClick={() => setAsking(true)}>
        <Icon />
        {verb}
      </button>
      {isAsking && (
        <FormDialog
          title={verb}
          verb={verb}
          draftKey={`${control} the queue`}
          isDestructive={control === "stop"}
          send={(fields) => post(`/queue/${control}`, fields)}
          onClose={() => setAsking(false)}
        >
          <p className="muted">{effect}</p>
          <Signature />
        </FormDialog>
      )}
    </>
  );
}

/** The way to resume is in the notice that every page then has. */
export function QueueControls(): ReactNode {
  const state = useStatus().data?.queue.state;
  return (
    <>
      {state === "open" && <QueueButton control="pause" />}
      {state && state !== "stopped" && <QueueButton control="stop" />}
    </>
  );
}
