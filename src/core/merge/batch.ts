// Which accepted changes are verified together, under which terms, and when that is enough.
import { touchedPaths } from "../change.js";
import { unique } from "../collections.js";
import type { Check, Contract } from "../contract.js";
import { governsJudging } from "../file-kind.js";
import { EXISTING_CHANGE_AGENT } from "../forge/permission.js";
import { canonicalJson } from "../ledger/chain.js";
import type { Candidate } from "../ledger/events.js";
import type { RunState } from "../run/run-state.js";
import { filesThatDiffer, finalChangeOf, newProblemIn } from "../run/without-uncommitted.js";
import { plural } from "../text.js";
import type { Verification } from "../verdict/verdict.js";

/** A run's change, rebased onto the target and the changes before it. */
export interface Stacked {
  run: RunState;
  candidate: Candidate;
}

/** In the order given, except that a task comes after the one that it builds on. */
export function inMergeOrder(runs: readonly RunState[]): RunState[] {
  const withEarlier = (run: RunState): RunState[] => {
    const earlier = runs.find(({ taskId }) => taskId === run.contract.after?.task_id);
    return earlier ? [...withEarlier(earlier), run] : [run];
  };
  return unique(runs.flatMap(withEarlier));
}

/** Whether a verdict on a batch shows all that this change's own did. A refactor's, say, is about that change alone. */
export function mayJoinBatch({ run, candidate }: Stacked): boolean {
  const { intent, holdout } = run.contract;
  const own = finalChangeOf(run);
  if (own?.verification.status !== "VERIFIED" || run.order === null || holdout.length > 0) return false;
  const isOrdinary = (intent === "fix" || intent === "change") && !touchedPaths(candidate.changes).some(governsJudging);
  return isOrdinary && filesThatDiffer(own.candidate, candidate).length === 0;
}

/** The first changes of a stack, as many as can be judged as one and no more than `limit`. */
export function batchOf(stack: readonly Stacked[], limit: number): Stacked[] {
  const termsOf = ({ run: { contract } }: Stacked): string => {
    const { folder, environment, analysis, probing, policy, required_checks } = contract;
    return canonicalJson([folder, environment, analysis, probing, policy, required_checks]);
  };
  const end = stack.findIndex(
    (one, at) => at >= limit || !mayJoinBatch(one) || termsOf(one) !== termsOf(stack[0] ?? one),
  );
  return stack.slice(0, end === -1 ? undefined : Math.max(end, 1));
}

const isSameCheck = (a: Check, b: Check): boolean => a.command === b.command && a.cwd === b.cwd;

/** Each command once, and each under a name of its own. */
export function withChecks(checks: readonly Check[], more: readonly Check[]): Check[] {
  const all = [...checks];
  for (const check of more) {
    if (all.some((other) => isSameCheck(other, check))) continue;
    const isTaken = all.some(({ name }) => name === check.name);
    all.push(isTaken ? { ...check, name: `${check.name} (${all.length + 1})` } : check);
  }
  return all;
}

/** The oracles of these runs, as checks that a later change must not break. */
export function oraclesOf(runs: readonly RunState[]): Check[] {
  return runs
    .flatMap(({ contract }) => contract.checks.filter(({ origin }) => origin === "oracle"))
    .map((check) => ({ ...check, origin: "declared" }));
}

/** Whether each change is still the very tree that it was accepted as, under the oracles of all before it. */
export function isVerifiedAlready(batch: readonly Stacked[], merged: readonly RunState[]): boolean {
  const checks = batch.at(-1)?.run.contract.checks ?? [];
  return (
    batch.every(({ run, candidate }) => candidate.tree === run.delivery?.tree) &&
    oraclesOf([...merged, ...batch.map(({ run }) => run)]).every((oracle) =>
      checks.some((own) => isSameCheck(own, oracle)),
    )
  );
}

/** `draft` is the first run's contract, drafted anew on the target's tip. */
export function batchContract(
  draft: Contract,
  runs: readonly RunState[],
  merged: readonly RunState[],
  target: string,
): Contract {
  const contracts = [draft, ...runs.map(({ contract }) => contract)];
  const all = contracts.flatMap(({ checks }) => checks);
  const oracles = all.filter(({ origin }) => origin === "oracle");
  const { intent_is_assumed: _assumed, challenger: _challenger, forge: _forge, after: _after, ...terms } = draft;
  return {
    ...terms,
    title: `Verify ${plural(runs.length, "change")} for ${target}`,
    goal: runs.map(({ runId, contract }) => `${runId}: ${contract.title}`).join("\n"),
    intent: "change",
    allowed_files: [],
    targets: [],
    may_change_tests: unique(contracts.flatMap(({ may_change_tests }) => may_change_tests)),
    checks: withChecks([], [...oracles, ...all, ...oraclesOf(merged)]),
    budget: { ...draft.budget, seconds: null },
    agent: EXISTING_CHANGE_AGENT,
    gearbox: null,
    reviewer: null,
    remediate: false,
    advisory: true,
    delivery: "none",
  };
}

/** A batch passes if it is VERIFIED, and raises no doubt that was not accepted with one of its changes. */
export function passesTogether(verification: Verification, runs: readonly RunState[]): boolean {
  const findings = runs.flatMap((run) => finalChangeOf(run)?.verification.findings ?? []);
  return verification.status === "VERIFIED" && newProblemIn(verification, { findings }) === null;
}
