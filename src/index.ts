// The library: a function for each command, what the user docs name, and the types of their options and results.
export type { HookedAgent } from "./agents/hooks/dialects.js";
export type { Backtest, BacktestedCommit } from "./core/backtest.js";
export type { Intent } from "./core/contract.js";
export { UsageError } from "./core/errors.js";
export type { ExperimentResults } from "./core/experiment.js";
export type { Statement } from "./core/ledger/attestation.js";
export type { LedgerEvent, TaskState } from "./core/ledger/events.js";
export type { AutonomyMap, MappedFile } from "./core/map/autonomy-map.js";
export type { Review } from "./core/prompts/review.js";
export type { QueueState } from "./core/queue/queue.js";
export type { CiDecision } from "./core/run/ci-decision.js";
export type { TaskControl } from "./core/run/controls.js";
export type { Usage } from "./core/run/usage.js";
export type { Finding, Rule } from "./core/verdict/finding.js";
export type { Decision } from "./core/verdict/gate.js";
export type { Risk, RiskLevel } from "./core/verdict/risk.js";
export type { CheckSummary, Verdict, Verification } from "./core/verdict/verdict.js";
export type { Rating, Zone } from "./core/verdict/zone.js";
export type { HookChange } from "./delivery/git-hook.js";
export { type BacktestOptions, backtest } from "./library/experiments/backtest.js";
export { type Compared, type CompareOptions, compare } from "./library/experiments/compare.js";
export { attestation } from "./library/ledger/attestation.js";
export { exportLedger } from "./library/ledger/export.js";
export { type GcOptions, type GcResult, gc } from "./library/ledger/gc.js";
export { type KeyOptions, type LedgerKey, ledgerKey, rekeyLedger } from "./library/ledger/keys.js";
export { type LedgerOptions, type LedgerReport, verifyLedger } from "./library/ledger/ledger.js";
export { type ReportOptions, report, type WrittenReport, writeReport } from "./library/ledger/report.js";
export { type AttestOptions, verifyAttestation } from "./library/ledger/verify-attestation.js";
export { type MergeOptions, merge } from "./library/merge/merge.js";
export { type DiffOptions, diff } from "./library/queries/diff.js";
export { events, type Log, logs, show, status } from "./library/queries/queries.js";
export { trends } from "./library/queries/trends.js";
export {
  type ApproveOptions,
  approve,
  goal,
  type ReleaseOptions,
  type ReviseOptions,
  reject,
  release,
  resumeTask,
  revise,
  rollback,
  stopTask,
  type TaskControlOptions,
} from "./library/queue/controls.js";
export { type Worked, type WorkOptions, work } from "./library/queue/queue.js";
export { pause, type QueueReport, resume, stop } from "./library/queue/queue-controls.js";
export { type SubmitOptions, submit } from "./library/queue/submit.js";
export { type Applied, type ApplyOptions, apply } from "./library/runs/apply.js";
export { type ProposeOptions, propose } from "./library/runs/propose.js";
export {
  type BrokenLedger,
  type CiResult,
  ci,
  ciArtifact,
  ciWorkspace,
  type GateOptions,
  type ReviewOptions,
  reviewArtifact,
  reviewWorkspace,
} from "./library/runs/review.js";
export { type RunOptions, run, type SolveOptions, solve } from "./library/runs/run.js";
export { type VerifyOptions, verify } from "./library/runs/verify.js";
export { type ScanOptions, scan } from "./library/scan/scan.js";
export type { ControlOptions } from "./library/session/person.js";
export type { Options } from "./library/session/session.js";
export { type DoctorItem, doctor } from "./library/setup/doctor.js";
export { type HookOptions, installPrePushHook, uninstallPrePushHook } from "./library/setup/git-hook.js";
export { type Initialised, type InitOptions, init } from "./library/setup/init.js";
export { installStopHook, type StopHookOptions, uninstallStopHook } from "./library/setup/stop-hook.js";
export { type Dispatched, type DispatchOptions, dispatch } from "./library/team/actions-dispatcher.js";
export { type JobOptions, workTask } from "./library/team/actions-job.js";
export { type Mirrored, type MirrorOptions, mirror } from "./library/team/mirror.js";
export { addToken, listTokens, type NamedToken, revokeToken } from "./library/team/tokens.js";
export type { DsseEnvelope } from "./system/crypto/dsse.js";
export type { AttestationReport } from "./views/attestation.js";
export { markdownOf } from "./views/markdown.js";
export type { MergeReport } from "./views/merge.js";
export type { RunResult } from "./views/result.js";
export type { RunLedger } from "./views/run-ledger.js";
export type { Status } from "./views/status.js";
export type { Trends } from "./views/trends.js";
