// The lines of a summary that say where a run stands, and what a person can do about it.
import { unique } from "../core/collections.js";
import { waitsOnPullRequest } from "../core/forge/waiting.js";
import { commandFor, type TaskControl } from "../core/run/controls.js";
import { firstLine, listed, plural } from "../core/text.js";
import { blockedPathReason } from "../core/verdict/gate.js";
import { saysRisk } from "./evidence-text.js";
import { describeMergeStatus, describeOverlaps, mergeCommand } from "./merge.js";
import type { RunResult } from "./result.js";
import { describeDecision, describeState, explainZones } from "./state-text.js";
import { capitalised, dollars, minuteOf, shortId } from "./style.js";
import { describeTime } from "./time-spent.js";

const SLOW_SECONDS = 20;
const PURPOSES: Record<TaskControl, string> = {
  approve: "accept it",
  revise: "ask for changes, and keep the rest",
  resume: "put it back in the queue now",
  release: "queue a new run of it",
  goal: "start afresh, with another goal",
  reject: "end the task",
  rollback: "discard its branch and workspace",
  stop: "end its agents, and set it aside",
};

const MERGE_PURPOSES = {
  ready: "bring it into your branch",
  behind: "rebase it, verify it again and merge it",
  conflicting: "have the agent redo what conflicts, and merge it",
};

/** Below the headlines, it leaves out what they have said. */
export function facts(result: RunResult, hasHeadlines: boolean): string[][] {
  const { run_id, attempts, unsafe_claims, changed_files, risk, decision, decision_reason, usage, advisory } = result;
  const tokens = usage.input_tokens + usage.output_tokens;
  const effort = [
    ...(advisory ? [] : [plural(attempts, "attempt")]),
    ...(unsafe_claims > 0 ? [`${plural(unsafe_claims, "claim")} of success refuted`] : []),
    ...(tokens > 0 ? [plural(tokens, "token")] : []),
    ...(usage.cost_usd === null ? [] : [`${dollars(usage.cost_usd)}${usage.notional ? " (notional)" : ""}`]),
  ];
  const isRiskSaid = hasHeadlines && saysRisk(result);
  const isDecisionSaid = hasHeadlines && result.evidence.why.startsWith(capitalised(decision_reason ?? ""));
  const state_reason = result.state_reason === result.verification.summary ? null : result.state_reason;
  // Nothing acts on the decision about a change that was only judged, and an approval overtakes it.
  const isDecisionInForce = !advisory && result.approved_by === null;
  return [
    ["Run", [run_id, ...effort].join(", ")],
    ...(result.time.seconds >= SLOW_SECONDS ? [["Time", describeTime(result.time)]] : []),
    ...(result.tree === null ? [] : [["Changed", listed(changed_files, 6) || "nothing"]]),
    ...(result.verification.status === "VERIFIED" && decision ? riskRows(risk, isRiskSaid) : []),
    ...(decision && isDecisionInForce && !isDecisionSaid
      ? [["Decision", describeDecision(decision, decision_reason ?? "")]]
      : []),
    ...(result.tree && result.controls.includes("approve") ? [["Tree", shortId(result.tree)]] : []),
    ...(result.remediation ? [["Remediation", result.remediation.replaceAll("_", " ")]] : []),
    ...result.actions.map(({ action, by, reason }) => [
      capitalised(action),
      `by ${by}${reason && `: ${firstLine(reason)}`}`,
    ]),
    ...(result.delivery?.branch ? [["Branch", result.delivery.branch]] : []),
    ...(isOnlyInStore(result) ? [["Commit", `${shortId(result.delivery?.commit ?? "")}, kept in the store`]] : []),
    ...(result.pull_request ? [["Pull request", result.pull_request.url]] : []),
    ...(result.after ? [["After", result.after]] : []),
    ...(result.merge ? [["Merge", describeMergeStatus(result.merge)]] : []),
    ...(result.overlaps.length > 0 ? [["Overlaps", describeOverlaps(result.overlaps)]] : []),
    ...(advisory ? [] : [["State", stateOf({ ...result, state_reason })]]),
  ];
}

function riskRows({ level, reasons }: RunResult["risk"], areReasonsSaid: boolean): string[][] {
  if (areReasonsSaid) return [["Risk", level]];
  return [["Risk", `${level}: ${listed(reasons, 4)}`], ...explainZones(reasons).map((meaning) => ["", meaning])];
}

/** A person approved it before it was rebased, and now needs to read only what differs. */
export function isSecondLook({ last_read_run_id, revision, controls }: RunResult): boolean {
  return last_read_run_id !== null && revision === null && controls.includes("approve");
}

/** A worker delivered it in its own clone, and pushed nothing. */
function isOnlyInStore({ delivery, pull_request }: RunResult): boolean {
  return delivery?.in_store === true && delivery.branch === null && pull_request === null;
}

/** What became of a change that was just approved, and the command that takes it further. */
export function afterApproval(result: RunResult): [fate: string, next: string] {
  const { run_id, next_run_id, state, delivery, pull_request } = result;
  if (result.approved_by === null && result.cause === "restore")
    return [
      `Not approved: the earlier change does not verify as it did. It is ${stateOf(result)}.`,
      `cbc show ${run_id}`,
    ];
  if (result.merge?.state === "merged") return [`Approved, and ${describeMergeStatus(result.merge)}.`, "cbc status"];
  if (state !== "completed" || pull_request) {
    const offered = pull_request ? `, and offered as ${pull_request.url}` : "";
    const isDue = (state === "queued" && result.after === null) || state === "waiting_capacity";
    return [`Approved${offered}. It is ${stateOf(result)}.`, isDue ? "cbc run" : `cbc show ${next_run_id ?? run_id}`];
  }
  if (delivery?.branch) return [`Approved, and delivered to the branch ${delivery.branch}.`, mergeCommand(result)];
  return isOnlyInStore(result)
    ? ["Approved. Its commit is in the store.", `cbc apply ${run_id} --branch`]
    : ["Approved. No branch was made.", `cbc apply ${run_id}`];
}

/** Those that can be merged get one command, so that they are verified together. */
export function nextAfterApprovals(results: readonly RunResult[]): string[] {
  const toMerge = results.filter((result) => afterApproval(result)[1] === mergeCommand(result));
  const others = results.filter((result) => !toMerge.includes(result)).map((result) => afterApproval(result)[1]);
  return unique([...(toMerge.length > 0 ? [mergeCommand(...toMerge)] : []), ...others]);
}

export function stateOf({ state, state_reason, decision_reason, resumes_at, next_run_id }: RunResult): string {
  const why = state_reason && state_reason !== decision_reason ? `: ${state_reason}` : "";
  const until = resumes_at ? ` until ${minuteOf(resumes_at)}` : "";
  const words = waitsOnPullRequest(state, state_reason) ? "waiting" : `${describeState(state)}${until}`;
  return `${words}${next_run_id ? `, in its later run ${next_run_id}` : why}`;
}

export function nextCommands(result: RunResult): string[][] {
  const { run_id, state, delivery, advisory, changed_files, verification, controls, next_run_id } = result;
  const diff = isSecondLook(result)
    ? [`cbc diff ${run_id} --since-review`, "read what differs from the change that was approved"]
    : [`cbc diff ${run_id}`, "read the change"];
  const read = changed_files.length > 0 ? [diff] : [];
  const fitsFiles =
    result.merge?.state !== "conflicting" && !result.merge?.after && (result.after === null || delivery);
  const apply = fitsFiles ? [[`cbc apply ${run_id}`, "put it in your files"]] : [];
  const logs = [`cbc show ${run_id} --logs`, "read what the agent and the checks printed"];
  const reason = verification.status === "UNPROVEN" ? ' --reason "…"' : "";
  const offered = (...wanted: TaskControl[]): string[][] =>
    controls
      .filter((control) => wanted.includes(control))
      .map((control) => [commandFor(control, run_id) + (control === "approve" ? reason : ""), PURPOSES[control]]);
  const isVerified = verification.status === "VERIFIED";

  if (advisory && next_run_id) return [[`cbc show ${next_run_id}`, "see its remediation"]];
  if (advisory && read.length > 0)
    return isVerified ? read : [[`cbc show ${run_id} --logs`, "read what the checks printed"]];
  if (advisory) return [];
  if (result.at_origin) return read;
  if (result.merge?.state === "merged") return [...read, ...offered("reject")];
  const goBack =
    next_run_id && controls.includes("approve")
      ? [[`cbc approve ${run_id}`, "go back to this change, and accept it"]]
      : [];
  if (state === "queued" || state === "waiting_capacity")
    return [
      ...(result.after ? [[`cbc show ${result.after}`, "see the task that it builds on"]] : []),
      ["cbc run", "work the queue"],
      ...goBack,
      ...offered("revise", "resume", "reject"),
    ];
  if (next_run_id) return [[`cbc show ${next_run_id}`, "see the later run"], ...goBack];
  if (state === "running") return [...offered("stop"), ["cbc run", "go on with it, if its process has died"]];
  if (state === "completed" && isOnlyInStore(result))
    return [...read, [`cbc apply ${run_id} --branch`, "make a branch of it in your checkout"], ...apply];
  if (state === "completed" && result.merge?.obstacle)
    return [...read, [mergeCommand(result), "merge it, once nothing is in the way"], ...offered("revise")];
  if (state === "completed")
    return delivery?.branch
      ? [[mergeCommand(result), MERGE_PURPOSES[result.merge?.state ?? "ready"]], ...apply, ...offered("revise")]
      : [...read, ...apply];
  const earlier = result.revision
    ? [[`cbc show ${result.revision.of_run_id}`, "see the change before this revision, or go back to it"]]
    : [];
  const keepable = controls.includes("approve") ? (result.challenge?.keepable ?? 0) : 0;
  const keep = [
    `cbc approve ${run_id} --keep-tests`,
    `accept it, with the ${plural(keepable, "challenge test")} that it passes`,
  ];
  if (state === "waiting_human" && isVerified)
    return [
      ...read,
      ...offered("approve"),
      ...(keepable > 0 ? [keep] : []),
      ...offered("revise", "resume", "reject"),
      ...earlier,
      ...apply,
    ];
  const isSetUp =
    read.length === 0 && result.decision === "escalate" && !blockedPathReason(verification) && !result.agent_summary;
  const look = isSetUp ? [["cbc doctor", "check the set-up"]] : result.attempts > 0 ? [logs] : [];
  return [...read, ...look, ...offered("approve", "revise", "resume", "release", "goal", "reject"), ...earlier];
}
