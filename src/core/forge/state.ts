// The part of `fold` that follows a change on its way through a pull request.
import type { Cause, FactOf, LedgerEvent } from "../ledger/events.js";
import type { Arming, Observation, PullRequestLink } from "./facts.js";

export interface ForgeState {
  /** These three pass from one of a task's runs to the next. */
  pull: PullRequestLink | null;
  /** Every commit that the task has pushed, or may have. */
  pushed: readonly string[];
  mayBeArmed: boolean;

  /** What this run pushes. */
  commit: string | null;
  /** When the pull request got that commit. */
  offeredAt: string | null;
  /** When the forge was first asked, or a person last said to go on. */
  since: string | null;
  arming: Arming | null;
  wasRerun: boolean;
  end: FactOf<"pull_request_merged" | "pull_request_closed"> | null;

  /** These three are forgotten when the run is taken up again. This one also whenever we change something. */
  observation: Observation | null;
  rebased: FactOf<"change_rebased"> | null;
  /** Why there is no point in asking the forge again at once. */
  pause: { reason: string; until: string | null } | null;
}

const STALE = { observation: null, rebased: null, pause: null };

const KEEP_PULL: readonly Cause[] = ["rebase", "remediation", "revision", "restore"];

/** A person who starts a task again may have closed its pull request, so that is looked for anew. */
export function initialForgeState(cause: Cause, before: ForgeState | undefined): ForgeState {
  return {
    pull: KEEP_PULL.includes(cause) && before && !before.end ? before.pull : null,
    pushed: before?.pushed ?? [],
    mayBeArmed: before?.mayBeArmed ?? false,
    commit: null,
    offeredAt: null,
    since: null,
    arming: null,
    wasRerun: false,
    end: null,
    ...STALE,
  };
}

export function forgeStateAfter(landing: ForgeState, event: LedgerEvent): ForgeState {
  const changes = changedBy(landing, event);
  return changes ? { ...landing, ...changes } : landing;
}

function changedBy({ pushed, since }: ForgeState, event: LedgerEvent): Partial<ForgeState> | null {
  switch (event.type) {
    case "run_resumed":
      return STALE;
    case "approval_granted":
    case "task_resumed":
      return { ...STALE, since: null };
    case "forge_observed":
      return { observation: event.observation, since: since ?? event.at };
    case "forge_deferred":
      return { pause: { reason: event.reason, until: event.retry_at }, since: since ?? event.at };
    case "change_rebased":
      return { rebased: event };
    case "forge_call_started":
      if (event.action === "arm") return { mayBeArmed: true };
      return event.commit ? { commit: event.commit, pushed: [...new Set([...pushed, event.commit])] } : null;
    case "pull_request_offered":
      return { pull: event.pull, offeredAt: event.at, observation: null };
    case "auto_merge_answered":
      return { arming: event.arming, mayBeArmed: event.arming.outcome === "armed" };
    case "auto_merge_disarmed":
      return { arming: null, mayBeArmed: false, observation: null };
    case "ci_rerun":
      return { wasRerun: true, pause: { reason: "its CI failed, and runs once more", until: null } };
    case "forge_call_finished":
      return { observation: null };
    case "pull_request_merged":
    case "pull_request_closed":
      return { end: event, mayBeArmed: false };
    default:
      return null;
  }
}
