import { join, resolve } from "node:path";
import { readText } from "../../config/text-file.js";
import { UsageError } from "../../core/errors.js";
import { type CiDecision, ciDecisionOf } from "../../core/run/ci-decision.js";
import { fold } from "../../core/run/fold.js";
import { addsCredential, challengeFailuresIn } from "../../core/verdict/finding.js";
import { RiskLevel } from "../../core/verdict/risk.js";
import { isFile, isFolder, realPath, sha256 } from "../../system/files.js";
import { audit, LedgerFile } from "../../views/ledger-audit.js";
import { type RunResult, resultOf } from "../../views/result.js";
import { commitWithFolder } from "../../workspaces/starting-point.js";
import { namedFor } from "../contract/agent-choice.js";
import { withForgeApproval } from "../forge/approval.js";
import { ciJobIn } from "../forge/ci-job.js";
import { openProject } from "../session/project.js";
import { withSession } from "../session/session.js";
import { startingPoint } from "./preparation.js";
import { readTask, run } from "./run.js";
import { type VerifyOptions, verifyChange, verifyExistingChange } from "./verify.js";

export type ReviewOptions = Omit<VerifyOptions, "repository" | "head" | "remediate" | "goal">;

export interface GateOptions {
  /** The highest risk that passes without a person. The default is medium, since a pull request has its own review. */
  maxRisk?: RiskLevel;
}

export type CiResult = RunResult & { ci: CiDecision };

/** A `run_ledger.json` that is not as it was written. Nothing is taken from it. */
export interface BrokenLedger {
  ledger: string;
  problem: string;
}

/** `verify`, and whether CI should let the change through. */
export async function ci(options: VerifyOptions & GateOptions = {}): Promise<CiResult> {
  const result = await gated(options, () => verifyChange(withGoalOfPullRequest(options), false));
  return result.ci.outcome === "held" ? gated(options, () => withForgeApproval(result, options)) : result;
}

/** Anyone may write a description, so it goes to an agent only where the job's own flags name one. */
function withGoalOfPullRequest(options: VerifyOptions): VerifyOptions {
  const { goal, challenger, challengerCommand, env = process.env } = options;
  const isAsked = goal === undefined && (challenger ?? challengerCommand) !== undefined;
  if (!isAsked || !(env.GITHUB_EVENT_PATH || env.GITLAB_CI)) return options;
  const description = ciJobIn(env)?.description ?? null;
  if (description !== null) return { ...options, goal: description };
  options.onNotice?.("This job is for no pull request, so there is no goal, and the challenger is not called.");
  return { ...options, challenger: "none" };
}

/** Judges a folder as the candidate of a task: as what an agent made of that task's workspace. */
export async function reviewWorkspace(
  taskFile: string,
  folder: string,
  options: ReviewOptions = {},
): Promise<RunResult> {
  if (!isFolder(folder))
    throw new UsageError(`${resolve(folder)} is not a folder`, "Give the folder that holds the change.");
  const task = readTask(taskFile);
  if (realPath(folder) === realPath(task.workspace)) return run(taskFile, { ...options, mode: "review" });

  return withSession(options, async (session) => {
    const project = await openProject(session, task.workspace);
    const { checkout, objectStore } = project;
    const base = await startingPoint(project, options.base);
    const { commit, leftOut } = await commitWithFolder(objectStore, base.commit, realPath(folder));
    options.onNotice?.(`Comparing ${join(checkout.root, checkout.folder)} with ${resolve(folder)}`);
    const challenger = namedFor("challenger", session, options) ?? undefined;
    return verifyExistingChange(
      session,
      project,
      { task, overrides: options, challenger, folder: checkout.folder, base: { ...base, leftOut } },
      commit,
    );
  });
}

export function ciWorkspace(
  taskFile: string,
  folder: string,
  options: ReviewOptions & GateOptions = {},
): Promise<CiResult> {
  return gated(options, () => reviewWorkspace(taskFile, folder, options));
}

/** Checks a `run_ledger.json`, and reports what its events say. It runs nothing, and needs no store. */
export async function reviewArtifact(path: string): Promise<RunResult | BrokenLedger> {
  const ledger = resolve(path);
  const found = audit(readLedger(ledger), sha256);
  if ("problem" in found) return { ledger, problem: found.problem };
  const [patch, attestation] = [resolve(ledger, "../change.patch"), resolve(ledger, "../attestation.json")];
  return resultOf(fold(found.events), { ledger, patch, ...(isFile(attestation) && { attestation }) });
}

export async function ciArtifact(path: string, options: GateOptions = {}): Promise<CiResult | BrokenLedger> {
  const result = await reviewArtifact(path);
  return "problem" in result ? result : gated(options, async () => result);
}

async function gated({ maxRisk = "medium" }: GateOptions, judge: () => Promise<RunResult>): Promise<CiResult> {
  if (!RiskLevel.safeParse(maxRisk).success)
    throw new UsageError(`"${maxRisk}" is not a level of risk`, `Use one of: ${RiskLevel.options.join(", ")}.`);
  const result = await judge();
  const { verification, risk, decision, approved_by: approvedBy } = result;
  const standing = { verdict: verification.status, risk: risk.level, decision, approvedBy };
  const holds = {
    addsCredential: addsCredential(verification),
    failsChallenge: challengeFailuresIn(verification).length > 0,
  };
  return { ...result, ci: ciDecisionOf({ ...standing, ...holds }, maxRisk) };
}

function readLedger(path: string): LedgerFile {
  const text = readText(path, "ledger");
  try {
    return LedgerFile.parse(JSON.parse(text));
  } catch {
    throw new UsageError(
      `${path} is not a whole run_ledger.json`,
      "Give the file that a result names as `artifacts.ledger`.",
    );
  }
}
