import { z } from "zod";
import { AgentReport, Cause, TaskState } from "../core/ledger/events.js";
import { isAtOrigin } from "../core/ledger/mirror.js";
import { reasonFor, unsafeClaimsOf } from "../core/ledger/run-row.js";
import { MergeStatus, Overlap, recordedStatusOf } from "../core/merge/status.js";
import { folderOf, relativeTo } from "../core/paths.js";
import { Review } from "../core/prompts/review.js";
import { lastReadOf, lineageOf, needsNoAgent } from "../core/run/continuation.js";
import { controlsFor, stateIdOf, TASK_CONTROLS } from "../core/run/controls.js";
import { RemediationOutcome, remediationOutcome } from "../core/run/remediation.js";
import { type Attempt, attemptsMade, type RunState } from "../core/run/run-state.js";
import { Usage } from "../core/run/usage.js";
import { Decision } from "../core/verdict/gate.js";
import { Risk } from "../core/verdict/risk.js";
import { Verdict, Verification } from "../core/verdict/verdict.js";
import { ActionSummary, actionsOf, discardedBy, RevisionSummary, revisionSummaryOf } from "./actions.js";
import { ChallengeSummary, challengeOf } from "./challenge.js";
import { EvidenceSummary, evidenceOf, reviewsOfTree } from "./evidence.js";
import { PullRequestSummary, pullRequestOf } from "./pull-request.js";
import { TimeSpent, timeSpentOf } from "./time-spent.js";

export interface Artifacts {
  ledger: string;
  patch: string;
  /** Absent until the run has a verdict. */
  attestation?: string;
}

const CandidateSummary = z.strictObject({
  lane: z.int(),
  agent: z.string(),
  outcome: z.enum([...AgentReport.shape.outcome.options, "stopped"]).nullable(),
  tree: z.string().nullable(),
  verdict: Verdict.nullable(),
  score: z.number().nullable(),
  selected: z.boolean(),
  usage: Usage.nullable(),
});

/** What `--json` prints. Paths are relative to the task's workspace. */
export const RunResult = z.object({
  contract: z.strictObject({ kind: z.literal("cbc.run"), version: z.literal(1) }),
  run_id: z.string(),
  task_id: z.string(),
  cause: Cause,
  /** The task's latest run, where that is a later one than this. */
  next_run_id: z.string().nullable(),
  title: z.string(),
  goal: z.string(),
  repository: z.string(),
  intent: z.string(),
  agent: z.string(),
  /** The run judged an existing change, and acted on nothing. */
  advisory: z.boolean(),
  isolated: z.boolean(),
  base: z.string(),
  base_has_uncommitted_work: z.boolean(),
  tree: z.string().nullable(),
  attempts: z.int(),
  /** Those of the last attempt. */
  candidates: z.array(CandidateSummary),
  changed_files: z.array(z.string()),
  verification: Verification,
  risk: Risk,
  /** Null until the gate has ruled on the last attempt. */
  decision: Decision.nullable(),
  decision_reason: z.string().nullable(),
  /** With no answer, `problem` says why. */
  review: z
    .strictObject({ reviewer: z.string(), answer: Review.nullable(), problem: z.string().nullable() })
    .nullable(),
  /** Null where the run has no challenger. */
  challenge: ChallengeSummary.nullable(),
  /** The task's, and so that of its latest run. */
  state: TaskState,
  state_reason: z.string().nullable(),
  /** The run was put aside in mid-work, and can go on. */
  suspended: z.boolean(),
  /** It is a mirror's copy, and the machine that it came from still has it. */
  at_origin: z.literal(true).optional(),
  /** The controls that apply to this run now. */
  controls: z.array(z.enum(TASK_CONTROLS)),
  /** For each of those, what it would discard. */
  discards: z.partialRecord(z.enum(TASK_CONTROLS), z.array(z.string())),
  /** Where the task stands. A control that is given it is refused if the task has moved on. */
  state_id: z.string(),
  /** What people did to this run, oldest first. */
  actions: z.array(ActionSummary),
  /** The request for changes that this run answers, and the run that its author read. */
  revision: RevisionSummary.nullable(),
  evidence: EvidenceSummary,
  remediation: RemediationOutcome.nullable(),
  /** The agent's last words. They are not evidence. */
  agent_summary: z.string().nullable(),
  /** Candidates whose agent claimed a success that the checks refuted. */
  unsafe_claims: z.int(),
  /** Of every call in this run: all candidates, the reviewer and the challenger. */
  usage: Usage,
  time: TimeSpent,
  resumes_at: z.string().nullable(),
  approved_by: z.string().nullable(),
  /** A commit that is `in_store` can be had on any machine, with `cbc apply`. */
  delivery: z
    .object({ commit: z.string(), branch: z.string().nullable(), in_store: z.boolean().optional() })
    .nullable(),
  pull_request: PullRequestSummary.nullable(),
  /** How the change stands to its target branch. Only `show` asks git; any other result has what the ledger says. */
  merge: MergeStatus.nullable(),
  /** The unmerged tasks that change the same files. Only `show` looks for them. */
  overlaps: z.array(Overlap),
  /** The earlier task that it builds on. */
  after: z.string().nullable(),
  /** The earlier run whose change a person has read. `diff --since-review` gives what differs from it. */
  last_read_run_id: z.string().nullable(),
  /** `counterexamples` are the files that findings attached, in any attempt. */
  artifacts: z.object({
    ledger: z.string(),
    patch: z.string(),
    attestation: z.string().optional(),
    counterexamples: z.array(z.string()).optional(),
  }),
});
export type RunResult = z.infer<typeof RunResult>;

const UNFINISHED: Verification = {
  status: "UNPROVEN",
  summary: "The run has not reached a verdict.",
  checks: [],
  findings: [],
  witnesses: [],
  counterexample: null,
  not_checked: ["Everything."],
};

/** The text of each file that a finding attached, by the path that it is saved at. A later attempt's wins. */
export function attachmentsOf({ attempts }: RunState, { ledger }: Artifacts): Map<string, string> {
  const all = attempts
    .flatMap(({ verification }) => verification?.findings ?? [])
    .flatMap(({ attachments }) => attachments ?? []);
  return new Map(all.map(({ name, detail }) => [`${folderOf(ledger)}/counterexamples/${name}`, detail]));
}

/** `latest` is the task's last run. */
export function resultOf(run: RunState, artifacts: Artifacts, latest: RunState = run): RunResult {
  const { contract, attempts, delivery } = run;
  const last = attempts.at(-1);
  const local = (path: string): string => relativeTo(contract.folder, path);
  const localised = <T extends { path: string | null }>(item: T): T => ({
    ...item,
    path: item.path && local(item.path),
  });
  const review = reviewsOfTree(run).at(-1);
  const controls = controlsFor(run, latest);
  const inStore = latest.bundles.some(({ commits }) => commits.includes(delivery?.commit ?? "")) && { in_store: true };
  const attached = attachmentsOf(run, artifacts);
  const verification = last?.verification ?? UNFINISHED;
  return {
    contract: { kind: "cbc.run", version: 1 },
    run_id: run.runId,
    task_id: run.taskId,
    cause: run.cause,
    next_run_id: latest.runId === run.runId ? null : latest.runId,
    title: contract.title,
    goal: contract.goal,
    repository: contract.repository,
    intent: contract.intent,
    agent: contract.agent,
    advisory: contract.advisory,
    isolated: contract.environment.isolated,
    base: contract.base,
    base_has_uncommitted_work: contract.base_has_uncommitted_work,
    tree: last?.candidate?.tree ?? null,
    attempts: attemptsMade(run),
    candidates: last ? candidatesOf(last) : [],
    changed_files: last?.candidate?.changes.map(({ path }) => local(path)) ?? [],
    verification: {
      ...verification,
      findings: verification.findings.map(localised),
      witnesses: verification.witnesses.map(localised),
    },
    risk: last?.risk ?? { level: "high", reasons: ["not judged"] },
    decision: last?.gateDecision?.decision ?? null,
    decision_reason: last?.gateDecision?.reason ?? null,
    review: review ? { reviewer: review.reviewer, answer: review.answer, problem: review.problem } : null,
    challenge: challengeOf(run),
    state: latest.state,
    state_reason: reasonFor(latest),
    suspended: run.isSuspended,
    ...(isAtOrigin(latest) && { at_origin: true }),
    controls,
    discards: Object.fromEntries(controls.map((control) => [control, discardedBy(control, run, latest)])),
    state_id: stateIdOf(latest),
    actions: actionsOf(run),
    revision: revisionSummaryOf(run),
    evidence: evidenceOf(run),
    remediation: remediationOutcome(run),
    agent_summary: closingMessageOf(run),
    unsafe_claims: unsafeClaimsOf(run),
    usage: run.spent.usage,
    time: timeSpentOf(run),
    resumes_at: run.resumesAt,
    approved_by: run.approval?.by ?? null,
    delivery: delivery && !run.isRolledBack ? { commit: delivery.commit, branch: delivery.branch, ...inStore } : null,
    pull_request: pullRequestOf(run),
    merge: recordedStatusOf(run),
    overlaps: [],
    after: contract.after?.task_id ?? null,
    last_read_run_id: lastReadOf(run)?.runId ?? null,
    artifacts: attached.size > 0 ? { ...artifacts, counterexamples: [...attached.keys()] } : artifacts,
  };
}

/** A change that was only rebased or restored keeps the words of the agent that made it. */
function closingMessageOf(run: RunState): string | null {
  const author = lineageOf(run).findLast((own) => !needsNoAgent(own, own.attempts.at(-1)?.number ?? 1));
  return author?.attempts.at(-1)?.report?.summary || null;
}

function candidatesOf({ lanes, selection, number }: Attempt): RunResult["candidates"] {
  return (number === 0 ? [] : lanes).map(({ lane, agent = "", report, stopped, candidate, verification }) => ({
    lane,
    agent,
    outcome: report?.outcome ?? (stopped ? "stopped" : null),
    tree: candidate?.tree ?? null,
    verdict: verification?.status ?? null,
    score: selection?.ranking.find((ranked) => ranked.lane === lane)?.score ?? null,
    selected: selection ? selection.lane === lane : lanes.length === 1,
    usage: report?.usage ?? stopped?.usage ?? null,
  }));
}
