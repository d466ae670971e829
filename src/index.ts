export type { HookedAgent } from "./agents/hook-settings.js";
export type { Admission } from "./core/admission.js";
export type { Statement } from "./core/attestation.js";
export type { Backtest, BacktestedCommit } from "./core/backtest.js";
export type { Comparison } from "./core/comparison.js";
export type { Contract, Intent } from "./core/contract.js";
export type { TaskControl } from "./core/controls.js";
export type { StopAnswer } from "./core/conversation.js";
export { UsageError } from "./core/errors.js";
export type { LedgerEvent, TaskState } from "./core/events.js";
export type { Finding, Rule } from "./core/finding.js";
export type { Decision } from "./core/gate.js";
export type { AutonomyMap, MappedFile } from "./core/map/autonomy-map.js";
export type { QueueState } from "./core/queue.js";
export type { Review } from "./core/review.js";
export type { Risk, RiskLevel } from "./core/risk.js";
export type { RunRow, Tally } from "./core/run-row.js";
export type { Usage } from "./core/usage.js";
export type { CheckSummary, Verdict, Verification } from "./core/verdict.js";
export type { Rating, Zone } from "./core/zone.js";
export type { HookChange } from "./delivery/git-hook.js";
export { type Dispatched, type DispatchOptions, dispatch } from "./library/actions-dispatcher.js";
export { type JobOptions, workTask } from "./library/actions-job.js";
export { type Applied, type ApplyOptions, apply } from "./library/apply.js";
export { attestation } from "./library/attestation.js";
export { type BacktestOptions, backtest } from "./library/backtest.js";
export { benchmarks, type Compared, type CompareOptions, compare } from "./library/compare.js";
export {
  type ApproveOptions,
  approve,
  goal,
  type ReleaseOptions,
  reject,
  release,
  resumeTask,
  rollback,
  stopTask,
} from "./library/controls.js";
export {
  type ConversationOptions,
  conversationPrompted,
  conversationStarted,
  conversationStopping,
  type StopOptions,
} from "./library/conversation.js";
export { type Diagnosis, doctor } from "./library/doctor.js";
export { type Figures, figures } from "./library/figures.js";
export { follow, ledgerHead } from "./library/follow.js";
export { type GcOptions, gc, type Swept } from "./library/gc.js";
export { type HookOptions, installPrePushHook, uninstallPrePushHook } from "./library/git-hook.js";
export { type Initialised, type InitOptions, init } from "./library/init.js";
export { type KeyOptions, type LedgerKey, ledgerKey, rekeyLedger } from "./library/keys.js";
export { type LedgerOptions, type LedgerReport, verifyLedger } from "./library/ledger.js";
export { exportLedger } from "./library/ledger-export.js";
export { type Mirrored, type MirrorOptions, mirror } from "./library/mirror.js";
export { namedAgents } from "./library/named-agents.js";
export type { ControlOptions } from "./library/person.js";
export { type ProposeOptions, propose } from "./library/propose.js";
export { type Diverted, divertPush, type PushOptions } from "./library/push.js";
export {
  diff,
  events,
  type ListOptions,
  type Log,
  logs,
  runs,
  show,
  status,
} from "./library/queries.js";
export { type Worked, type WorkOptions, work } from "./library/queue.js";
export { pause, type QueueReport, resume, stop } from "./library/queue-controls.js";
export { type ReportOptions, report, type WrittenReport, writeReport } from "./library/report.js";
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
} from "./library/review.js";
export { type RunOptions, run, type SolveOptions, solve } from "./library/run.js";
export { runEvents, runText } from "./library/run-record.js";
export { type ScanOptions, scan } from "./library/scan.js";
export { jsonSchemas } from "./library/schemas.js";
export type { Options } from "./library/session.js";
export { installStopHook, type StopHookOptions, uninstallStopHook } from "./library/stop-hook.js";
export { type SubmitOptions, submit } from "./library/submit.js";
export { type FileSymbol, symbols } from "./library/symbols.js";
export { addToken, holderOfToken, listTokens, type NamedToken, revokeToken } from "./library/tokens.js";
export { trends } from "./library/trends.js";
export { type VerifyOptions, verify } from "./library/verify.js";
export { type AttestOptions, verifyAttestation } from "./library/verify-attestation.js";
export { type Vitals, vitals } from "./library/vitals.js";
export {
  type ChangedLine,
  defaultBase,
  filesDiffering,
  firstChangedLines,
  projectRoot,
} from "./library/working-files.js";
export type { DsseEnvelope } from "./system/dsse.js";
export type { AttestationReport } from "./views/attestation.js";
export { markdownOf } from "./views/markdown.js";
export type { RunResult } from "./views/result.js";
export type { RunLedger } from "./views/run-ledger.js";
export type { Status } from "./views/status.js";
export type { Trends } from "./views/trends.js";
