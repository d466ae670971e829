import type { AnalysisName } from "../../core/analysis.js";
import { kindOf } from "../../core/file-kind.js";
import { listed } from "../../core/text.js";
import { finding } from "../../core/verdict/finding.js";
import { type CheckSummary, type Evidence, mergeEvidence } from "../../core/verdict/verdict.js";
import { projectAt } from "../../runners/detect.js";
import type { Inquiry, Inspection } from "../check.js";
import { allOf, isRequired } from "../step.js";
import { type Comparison, compareJob } from "./compare.js";
import { type Job, jobsOf, wholeJobsOf } from "./jobs.js";
import { TOOLS } from "./tools.js";
import { changedInTypesAlone } from "./types-alone.js";

const GRAVEST_FIRST: readonly CheckSummary["status"][] = [
  "failed",
  "timed_out",
  "not_run",
  "warned",
  "passed",
  "skipped",
];

/** The project's linters and type checkers, side by side. */
export const inspectDiagnostics: Inspection = async (inquiry) => {
  const [lint = [], types = []] = await allOf([compareAll(inquiry, "lint"), compareAll(inquiry, "typecheck")]);
  const shipped = inquiry.candidate.changes.filter(({ path }) => kindOf(path) === "shipped");
  const typesAlone = await changedInTypesAlone(inquiry, shipped);
  const unchecked = typesAlone.filter((path) => !types.some((job) => job.covers(path)));
  // Where no test can exercise any of the change, the type checker is its test.
  const isOnlyCheck = shipped.length > 0 && typesAlone.length === shipped.length;
  return mergeEvidence([
    evidenceOf(inquiry, "lint", lint),
    evidenceOf(inquiry, "typecheck", isOnlyCheck ? types.map(binding) : types),
    {
      not_checked:
        unchecked.length > 0 ? [`${listed(unchecked)}: only types changed, and no type checker read them.`] : [],
    },
  ]);
};

function binding(comparison: Comparison): Comparison {
  if (comparison.status !== "warned") return comparison;
  const findings = comparison.findings.map((found) =>
    found.rule === "new-diagnostic" ? { ...found, effect: "falsifies" as const } : found,
  );
  return { ...comparison, status: "failed", findings };
}

/** The command that a task gives for coverage or mutation. It is judged as a linter's is: by what fails that did not. */
export async function judgeCommand(inquiry: Inquiry, name: AnalysisName): Promise<Evidence> {
  return inquiry.contract.analysis[name].command === null
    ? {}
    : evidenceOf(inquiry, name, await compareAll(inquiry, name));
}

async function compareAll(inquiry: Inquiry, name: AnalysisName): Promise<Comparison[]> {
  const required = isRequired(inquiry.contract, name);
  return allOf((await jobsFor(inquiry, name)).map((job) => compareJob(inquiry, job, name, required)));
}

async function jobsFor({ contract, candidate, repository }: Inquiry, name: AnalysisName): Promise<Job[]> {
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

function evidenceOf({ contract }: Inquiry, name: AnalysisName, comparisons: readonly Comparison[]): Evidence {
  const status = GRAVEST_FIRST.find((candidate) => comparisons.some((comparison) => comparison.status === candidate));
  if (status === undefined) {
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
  const duration_seconds = Math.max(...comparisons.map(({ seconds }) => seconds));
  return { ...mergeEvidence(comparisons), checks: [{ name, status, duration_seconds, tests: null }] };
}
