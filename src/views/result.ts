import { sum } from "../core/collections.js";
import type { TaskState, Usage } from "../core/events.js";
import type { RunState } from "../core/fold.js";
import type { Decision } from "../core/gate.js";
import { folderOf, relativeTo } from "../core/paths.js";
import type { Risk } from "../core/risk.js";
import { totalUsage } from "../core/ruling.js";
import type { Verification } from "../core/verdict.js";

export interface Artifacts {
  ledger: string;
  patch: string;
}

/** What `--json` prints. Paths are relative to the task's workspace. */
export interface RunResult {
  contract: { kind: "cbc.run"; version: 1 };
  run_id: string;
  task_id: string;
  title: string;
  intent: string;
  agent: string;
  /** The run judged an existing change, and acted on nothing. */
  advisory: boolean;
  isolated: boolean;
  base: string;
  tree: string | null;
  attempts: number;
  changed_files: string[];
  verification: Verification;
  risk: Risk;
  /** Null until the gate has ruled on the last attempt. */
  decision: Decision | null;
  decision_reason: string | null;
  state: TaskState;
  /** The agent's last words. They are not evidence. */
  agent_summary: string | null;
  /** Attempts whose agent claimed a success that the checks refuted. */
  unsafe_claims: number;
  usage: Usage;
  resumes_at: string | null;
  approved_by: string | null;
  delivery: { commit: string; branch: string | null } | null;
  /** `counterexamples` are the files that findings attached, in any attempt. */
  artifacts: Artifacts & { counterexamples?: string[] };
}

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

export function resultOf(run: RunState, artifacts: Artifacts): RunResult {
  const { contract, attempts, delivery } = run;
  const last = attempts.at(-1);
  const local = (path: string): string => relativeTo(contract.folder, path);
  const localised = <T extends { path: string | null }>(item: T): T => ({
    ...item,
    path: item.path && local(item.path),
  });
  const attached = attachmentsOf(run, artifacts);
  const verification = last?.verification ?? UNFINISHED;
  return {
    contract: { kind: "cbc.run", version: 1 },
    run_id: run.runId,
    task_id: run.taskId,
    title: contract.title,
    intent: contract.intent,
    agent: contract.agent,
    advisory: contract.advisory,
    isolated: contract.environment.isolated,
    base: contract.base,
    tree: last?.candidate?.tree ?? null,
    attempts: attempts.filter(({ number, report }) => number > 0 && report?.outcome !== "no_capacity").length,
    changed_files: last?.candidate?.changes.map(({ path }) => local(path)) ?? [],
    verification: {
      ...verification,
      findings: verification.findings.map(localised),
      witnesses: verification.witnesses.map(localised),
    },
    risk: last?.risk ?? { level: "high", reasons: ["not judged"] },
    decision: last?.ruling?.decision ?? null,
    decision_reason: last?.ruling?.reason ?? null,
    state: run.state,
    agent_summary: last?.report?.summary || null,
    unsafe_claims: sum(attempts.map(({ unsafeClaim }) => Number(unsafeClaim === true))),
    usage: totalUsage(attempts),
    resumes_at: last?.report?.resumes_at ?? null,
    approved_by: run.approval?.by ?? null,
    delivery: delivery ? { commit: delivery.commit, branch: delivery.branch } : null,
    artifacts: attached.size > 0 ? { ...artifacts, counterexamples: [...attached.keys()] } : artifacts,
  };
}
