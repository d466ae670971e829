import type { AnalysisName } from "../../core/analysis.js";
import { kindOf } from "../../core/file-kind.js";
import { listed } from "../../core/text.js";
import { finding } from "../../core/verdict/finding.js";
import { type CheckSummary, type Evidence, mergeEvidence } from "../../core/verdict/verdict.js";
import { projectAt } from "../../runners/detect.js";
import { type BuiltInCheck, type CheckContext, isRequired } from "../check.js";
import { compareJob, type LintResult } from "./compare.js";
import { jobsOf, type LintJob, wholeJobsOf } from "./jobs.js";
import { FRAMEWORKS, TOOLS } from "./tools.js";
import { changedInTypesAlone } from "./types-alone.js";

const FRAMEWORK = "framework";
const WORST_FIRST: readonly CheckSummary["status"][] = [
  "failed",
  "timed_out",
  "not_run",
  "warned",
  "passed",
  "skipped",
];

/** The project's linters, type checkers and frameworks, side by side. */
export const lint: BuiltInCheck = {
  name: "lint",
  stage: "lint",
  starts: "on a spare core",
  enabled: () => true,
  async run(context) {
    const [linted = [], types = [], own = []] = await allOf([
      compareAll(context, "lint"),
      compareAll(context, "typecheck"),
      askFrameworks(context),
    ]);
    const shipped = context.candidate.changes.filter(({ path }) => kindOf(path) === "shipped");
    const typesAlone = await changedInTypesAlone(context, shipped);
    const unchecked = typesAlone.filter((path) => !types.some((job) => job.covers(path)));
    // Where no test can exercise any of the change, the type checker is its test.
    const isOnlyCheck = shipped.length > 0 && typesAlone.length === shipped.length;
    return mergeEvidence([
      evidenceOf(context, "lint", linted),
      evidenceOf(context, "typecheck", isOnlyCheck ? types.map(asRequired) : types),
      own.length > 0 ? summaryOf(FRAMEWORK, own) : {},
      {
        not_checked:
          unchecked.length > 0 ? [`${listed(unchecked)}: only types changed, and no type checker read them.`] : [],
      },
    ]);
  },
};

function asRequired(result: LintResult): LintResult {
  if (result.status !== "warned") return result;
  const findings = result.findings.map((found) =>
    found.rule === "new-diagnostic" ? { ...found, effect: "falsifies" as const } : found,
  );
  return { ...result, status: "failed", findings };
}

/** The command that a task gives for coverage or mutation. It is judged as a linter's is: by what fails that did not. */
export async function judgeCommand(context: CheckContext, name: AnalysisName): Promise<Evidence> {
  return context.contract.analysis[name].command === null
    ? {}
    : evidenceOf(context, name, await compareAll(context, name));
}

async function compareAll(context: CheckContext, name: AnalysisName): Promise<LintResult[]> {
  const required = isRequired(context.contract, name);
  return allOf((await jobsFor(context, name)).map((job) => compareJob(context, job, name, required)));
}

/** A change to tests or documents alone cannot break what a framework checks. */
async function askFrameworks(context: CheckContext): Promise<LintResult[]> {
  const { contract, candidate, repository } = context;
  const changes = candidate.changes.filter(
    ({ path }) => !["test", "docs"].includes(kindOf(path)) && !path.startsWith("."),
  );
  const base = await projectAt(repository, contract.base);
  const tools = FRAMEWORKS.filter(({ kind }) => contract.analysis[kind].enabled);
  const jobs = (await Promise.all(tools.map((tool) => jobsOf(tool, base, changes)))).flat();
  return allOf(jobs.map((job) => compareJob(context, job, FRAMEWORK, false)));
}

async function jobsFor({ contract, candidate, repository }: CheckContext, name: AnalysisName): Promise<LintJob[]> {
  const { enabled, command, cwd } = contract.analysis[name];
  if (!enabled) return [];
  if (command !== null) return [{ name, cwd, tool: null, command: async () => command }];
  const base = await projectAt(repository, contract.base);
  const tools = TOOLS.filter(({ kind }) => kind === name);
  const jobs = (await Promise.all(tools.map((tool) => jobsOf(tool, base, candidate.changes)))).flat();
  // A required check must run, even on a change that touches none of its files.
  if (jobs.length > 0 || !isRequired(contract, name)) return jobs;
  return (await Promise.all(tools.map((tool) => wholeJobsOf(tool, base, contract.folder)))).flat();
}

function evidenceOf({ contract }: CheckContext, name: AnalysisName, results: readonly LintResult[]): Evidence {
  if (results.length === 0) {
    const absence = finding(
      "check-not-run",
      `The check "${name}" is required, but the project has settings for no such tool.`,
      {
        check: name,
        hint: `Give the command as \`${name}\` in cbc.yaml, or stop requiring it.`,
      },
    );
    return { findings: isRequired(contract, name) ? [absence] : [] };
  }
  return summaryOf(name, results);
}

function summaryOf(name: string, results: readonly LintResult[]): Evidence {
  const status = WORST_FIRST.find((candidate) => results.some((result) => result.status === candidate)) ?? "skipped";
  const duration_seconds = Math.max(...results.map(({ seconds }) => seconds));
  return { ...mergeEvidence(results), checks: [{ name, status, duration_seconds, tests: null }] };
}

/** As `Promise.all`, but it rejects only once all have ended, so that nothing still runs or records after it. */
async function allOf<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
