// A run as an editor draws it: its attempts, their checks, and each verdict with its findings.
import { groupBy, unique } from "../../core/collections.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { fold } from "../../core/run/fold.js";
import type { Attempt, Lane, RunState } from "../../core/run/run-state.js";
import { firstLine } from "../../core/text.js";
import { type Finding, isBlocking, placeOf } from "../../core/verdict/finding.js";
import type { CheckSummary, Verification } from "../../core/verdict/verdict.js";
import { checkOutcome, describePurpose } from "../../views/check-outcome.js";
import { seconds } from "../../views/style.js";
import type { NodeStatus, TreeNode } from "./protocol.js";

type CheckEvent = Extract<LedgerEvent, { type: "check_started" | "check_finished" }>;

interface TreeContext {
  run: RunState;
  checks: CheckEvent[];
  /** What an unfinished thing looks like: a run that was interrupted is not at work. */
  pending: NodeStatus;
  uriOf(path: string): string;
}

const OUTCOMES: Record<CheckSummary["status"], NodeStatus> = {
  passed: "passed",
  warned: "warned",
  failed: "failed",
  timed_out: "warned",
  not_run: "warned",
  skipped: "idle",
};

export function runTree(events: readonly LedgerEvent[], uriOf: TreeContext["uriOf"]): TreeNode {
  const run = fold(events);
  const { runId, contract, state, attempts, baseline } = run;
  const checks = events.filter((event) => event.type === "check_started" || event.type === "check_finished");
  const scene: TreeContext = { run, checks, pending: state === "running" ? "running" : "idle", uriOf };
  const last = attempts.at(-1);
  const verdict = last?.verification?.status;
  const before = checkNodes(scene, `${runId}/base`, 0, 1, baseline?.checks);
  const baselineNode: TreeNode = {
    id: `${runId}/base`,
    kind: "step",
    label: "Baseline",
    description: "the files before the change",
    outcome: baseline ? "idle" : scene.pending,
    children: before,
  };
  const standing = contract.advisory && verdict ? null : state.replace("_", " ");
  return {
    id: runId,
    kind: "run",
    label: contract.title,
    description: [verdict, standing].filter(Boolean).join(", "),
    outcome: state === "running" ? "running" : (verdict ?? "idle"),
    tooltip: [`Run ${runId}`, run.reason ?? last?.gateDecision?.reason].filter(Boolean).join("\n"),
    isApplicable: !contract.advisory && verdict === "VERIFIED" && ["completed", "waiting_human"].includes(state),
    children: [...(before.length > 0 ? [baselineNode] : []), ...attempts.map((own) => attemptNode(scene, own))],
  };
}

function attemptNode(scene: TreeContext, attempt: Attempt): TreeNode {
  const { number, lanes, selection, risk, verification } = attempt;
  const id = `${scene.run.runId}/${number}`;
  const candidate = (lane: Lane): TreeNode => ({
    id: `${id}/${lane.lane}`,
    kind: "candidate",
    label: `Candidate ${lane.lane}`,
    description: [lane.agent, selection?.lane === lane.lane && "selected"].filter(Boolean).join(", "),
    outcome: lane.verification?.status ?? (lane.stopped ? "idle" : scene.pending),
    tooltip: lane.report?.summary,
    children: laneNodes(scene, `${id}/${lane.lane}`, number, lane),
  });
  const agent = scene.run.contract.advisory || lanes.length > 1 ? null : attempt.agent;
  return {
    id,
    kind: "attempt",
    label: number === 0 ? "Before any attempt" : `Attempt ${number}`,
    description: [agent, verification?.status === "VERIFIED" && risk && `${risk.level} risk`]
      .filter(Boolean)
      .join(", "),
    outcome: verification?.status ?? scene.pending,
    tooltip: attempt.report?.summary,
    children: lanes.length > 1 ? lanes.map(candidate) : lanes.flatMap((lane) => laneNodes(scene, id, number, lane)),
  };
}

function laneNodes(scene: TreeContext, id: string, attempt: number, { lane, verification }: Lane): TreeNode[] {
  return [
    ...(attempt === 0 ? [] : checkNodes(scene, id, attempt, lane, verification?.checks)),
    ...(verification ? [verdictNode(scene, `${id}/verdict`, verification)] : []),
  ];
}

/** A check runs several times, and some of those runs are meant to fail. Only its summary says how it went. */
function checkNodes(
  scene: TreeContext,
  id: string,
  attempt: number,
  lane: number,
  summaries?: CheckSummary[],
): TreeNode[] {
  const own = scene.checks.filter((event) => event.attempt === attempt && (event.lane ?? 1) === lane);
  const byName = groupBy(own, ({ name }) => name);
  const needed = (summaries ?? []).filter(({ status }) => status !== "skipped");
  return unique([...byName.keys(), ...needed.map(({ name }) => name)]).map((name) => {
    const summary = summaries?.find((check) => check.name === name);
    const events = byName.get(name) ?? [];
    return {
      id: `${id}/check/${name}`,
      kind: "check",
      label: name,
      description: summary ? resultOf(summary) : describePurpose(events.at(-1)?.purpose ?? ""),
      outcome: summary ? OUTCOMES[summary.status] : summaries ? "idle" : scene.pending,
      children: events
        .filter((event) => event.type === "check_finished")
        .map((event) => ({
          id: `${id}/step/${event.seq}`,
          kind: "step",
          label: describePurpose(event.purpose),
          description: resultOf(event, event.purpose),
          outcome: "idle",
          children: [],
        })),
    };
  });
}

function resultOf(check: CheckSummary, purpose?: string): string {
  return `${checkOutcome(check, purpose)}, ${seconds(check.duration_seconds)}`;
}

function verdictNode(
  { uriOf }: TreeContext,
  id: string,
  { status, summary, findings, not_checked }: Verification,
): TreeNode {
  const findingNode = (finding: Finding, index: number): TreeNode => ({
    id: `${id}/${index}`,
    kind: "finding",
    label: finding.rule,
    description: firstLine(finding.message),
    outcome: isBlocking(finding) ? "failed" : finding.effect === "note" ? "idle" : "warned",
    tooltip: [placeOf(finding), finding.message, finding.hint].filter(Boolean).join("\n"),
    place: finding.path === null ? undefined : { uri: uriOf(finding.path), line: (finding.line ?? 1) - 1 },
    children: [],
  });
  return {
    id,
    kind: "verdict",
    label: status,
    description: firstLine(summary),
    outcome: status,
    tooltip: [summary, ...not_checked.map((gap) => `Not checked: ${gap}`)].join("\n"),
    children: findings.map(findingNode),
  };
}
