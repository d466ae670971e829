import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useMay } from "../api/queries.js";
import { overlay } from "../shell/overlay.js";

export function NewTaskButton(): ReactNode {
  return (
    useMay("submitter") && (
      <button type="button" onClick={() => overlay.set("task")}>
        <Plus />
        Submit a task
      </button>
    )
  );
}
