// Every status has a shape and a word of its own. Colour only repeats them.
import {
  Ban,
  Check,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  GitPullRequest,
  Hand,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  Minus,
  OctagonX,
  ShieldAlert,
  Timer,
  TriangleAlert,
  Unplug,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { waitsOnPullRequest } from "../../../src/core/forge/waiting.js";
import type { TaskState } from "../../../src/core/ledger/events.js";
import type { CheckSummary, Verdict } from "../../../src/core/verdict/verdict.js";
import type { Zone } from "../../../src/core/verdict/zone.js";
import type { RunResult } from "../../../src/views/result.js";
import { useIsAbandoned } from "../api/queries.js";
import { NONE } from "../text/format.js";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";
export type Look = readonly [tone: Tone, Icon: LucideIcon, label: string];

export const VERDICTS: Record<Verdict, Look> = {
  VERIFIED: ["good", Check, "VERIFIED"],
  FALSIFIED: ["bad", X, "FALSIFIED"],
  TIMED_OUT: ["warn", Timer, "TIMED OUT"],
  UNPROVEN: ["warn", CircleHelp, "UNPROVEN"],
};

export const STATES: Record<TaskState, Look> = {
  queued: ["plain", CircleDashed, "Queued"],
  running: ["busy", LoaderCircle, "Running"],
  waiting_capacity: ["plain", Hourglass, "Waiting for capacity"],
  waiting_human: ["warn", Hand, "Needs a person"],
  quarantined: ["bad", ShieldAlert, "Quarantined"],
  completed: ["plain", Check, "Completed"],
  failed: ["plain", X, "Failed"],
  cancelled: ["plain", Ban, "Cancelled"],
};

export const CHECKS: Record<CheckSummary["status"], Look> = {
  passed: ["good", Check, "passed"],
  warned: ["warn", TriangleAlert, "warned"],
  failed: ["bad", X, "failed"],
  timed_out: ["warn", Timer, "timed out"],
  not_run: ["warn", CircleHelp, "not run"],
  skipped: ["plain", Minus, "skipped"],
};

export const ZONES: Record<Zone, Look> = {
  GREEN: ["good", CircleCheck, "GREEN"],
  YELLOW: ["warn", TriangleAlert, "YELLOW"],
  RED: ["bad", OctagonX, "RED"],
};

/** `quiet` leaves the fill out. */
export function Badge({ look: [tone, Icon, label], quiet }: { look: Look; quiet?: boolean }): ReactNode {
  return (
    <span className={`${quiet ? "status" : "badge"} ${tone}`}>
      <Icon className={Icon === LoaderCircle ? "spin" : undefined} />
      {label}
    </span>
  );
}

export function VerdictBadge({ verdict }: { verdict: Verdict | null | undefined }): ReactNode {
  return verdict ? <Badge look={VERDICTS[verdict]} /> : <span className="muted">{NONE}</span>;
}

const ABANDONED: Look = ["warn", Unplug, "Its process died"];

/** Its state is that of a wait for capacity, since a worker looks at it again later. */
const OFFERED: Look = ["plain", GitPullRequest, "Pull request open"];

export function StateBadge({
  run,
  reason,
}: {
  run: Pick<RunResult, "state" | "task_id">;
  reason: string | null;
}): ReactNode {
  const look = waitsOnPullRequest(run.state, reason) ? OFFERED : STATES[run.state];
  return <Badge look={useIsAbandoned(run) ? ABANDONED : look} quiet />;
}
