import type { Contract } from "../core/contract.js";
import type { Candidate } from "../core/ledger/events.js";
import type { JudgeRequest, TestRunCache } from "../core/ports/judge.js";
import type { Repository } from "../core/ports/repository.js";
import type { Workspaces } from "../core/ports/workspace.js";
import type { KnownSecrets } from "../core/secrets/known.js";
import type { Rule } from "../core/verdict/finding.js";
import type { CheckSummary, Evidence } from "../core/verdict/verdict.js";
import type { LanguageWith } from "../languages/language.js";
import type { Capability } from "./capabilities.js";
import type { TestExecutor } from "./test-executor.js";

/** In order. Every check of a stage runs; a later stage runs only while nothing blocks the change. */
export const STAGES = ["tests", "lint", "generated inputs", "coverage", "mutation"] as const;

/** One kind of evidence about a candidate. To add one, write a folder beside this file, and a line in `registry.ts`. */
export interface BuiltInCheck {
  name: string;
  stage: (typeof STAGES)[number];
  /** When it starts, if not in its turn. One that needs a spare core to run beside the tests otherwise goes last in its stage. */
  starts?: "beside the tests" | "on a spare core" | "last";
  /** Its answer depends on this machine, so it runs even where the tree's earlier pass is reused. */
  isNeverCached?: boolean;
  enabled(contract: Contract): boolean;
  /**
   * It lists what it could not check, and never reports a pass for what it did not run. When `signal` aborts, it ends
   * what it started before it rejects.
   */
  run(context: CheckContext): Promise<CheckResult>;
  /** The rules whose findings, from any check, its own evidence makes needless. */
  supersedes?(evidence: Evidence): Rule[];
}

export interface CheckResult extends Evidence {
  /** Work that shows as a check in the verdict. The judge runs each, times it and records it in the ledger. */
  steps?: CheckStep[];
}

export interface CheckStep {
  /** The check's own name, unless another is given. */
  name?: string;
  /** What it looks at, for the ledger and the terminal. */
  purpose: string;
  run(): Promise<StepResult>;
}

export interface StepResult extends Omit<Evidence, "checks"> {
  status: CheckSummary["status"];
  /** For whoever reads the ledger. The findings' messages, unless it is given. */
  log?: string;
}

/** Everything that a check works with while one candidate is judged. */
export interface CheckContext extends JudgeRequest {
  candidate: Candidate;
  repository: Repository;
  workspaces: Workspaces;
  executor: TestExecutor;
  cache: TestRunCache;
  knownSecretsIn: KnownSecrets;
  readBlob(id: string): Promise<string>;
  /** Null where the file's language lacks the capability. The judge then lists that file under "not checked". */
  languageWith<C extends Capability>(capability: C, path: string): LanguageWith<C> | null;
}

/** Whether a built-in check must pass. A declared check of the same name takes its place. */
export function isRequired({ required_checks, checks }: Contract, name: string): boolean {
  return required_checks.includes(name) && !checks.some((check) => check.name === name);
}
