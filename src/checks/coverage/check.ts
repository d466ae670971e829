import { sum } from "../../core/collections.js";
import { percentOf, type RunnableStatement } from "../../core/coverage/lines.js";
import { listed, plural } from "../../core/text.js";
import { finding } from "../../core/verdict/finding.js";
import { languageOf } from "../../languages/registry.js";
import { parse } from "../../languages/syntax/parse.js";
import { statementsIn } from "../../languages/syntax/statements.js";
import { type ChangedLines, changedLinesCheck } from "../changed-lines.js";
import { type CheckContext, isRequired, type StepResult } from "../check.js";
import { measureCoverage } from "./measure.js";
import { changedStatements, lineRanges } from "./rules/statements.js";

const check = "coverage";

/** Which of the changed statements the tests run. */
export const coverage = changedLinesCheck(check, "min_changed_coverage", measureChanges);

async function measureChanges(context: CheckContext, changed: readonly ChangedLines[]): Promise<StepResult> {
  const { contract, candidate, signal } = context;
  const files: (ChangedLines & { statements: RunnableStatement[] })[] = [];
  for (const file of changed) {
    const language = languageOf(file.path);
    const statements = language ? statementsIn(await parse(language, file.path, file.text)) : [];
    const hasAny = !language || changedStatements(undefined, statements, file.lines).size > 0;
    if (hasAny) files.push({ ...file, statements });
  }
  if (files.length === 0) return { status: "passed", log: "No statement of shipped code changed.\n" };

  const {
    coverage: lineHits,
    watches,
    gaps,
    log,
  } = await measureCoverage(context, contract.checks, candidate.commit, signal);
  const unwatched = files.filter(({ path }) => !watches(path)).map(({ path }) => path);
  const measured = files
    .filter(({ path }) => watches(path))
    .map(({ path, statements, lines }) => {
      const hits = changedStatements(lineHits.get(path), statements, lines);
      return { path, total: hits.size, missed: [...hits].filter(([, isHit]) => !isHit).map(([line]) => line) };
    });
  const total = sum(measured.map((file) => file.total));
  const run = total - sum(measured.map(({ missed }) => missed.length));
  const share = `The tests run ${run} of ${plural(total, "changed statement")} (${percentOf(run, total)}%)`;
  const minimum = contract.analysis.min_changed_coverage;
  const isTooLow = minimum !== null && 100 * run < minimum * total;

  const findings = measured
    .filter(({ missed }) => missed.length > 0)
    .map(({ path, missed }) =>
      finding(
        "line-not-covered",
        `No test runs ${missed.length === 1 ? "line" : "lines"} ${lineRanges(missed)} of ${path}. ${share}.`,
        {
          check,
          path,
          line: Math.min(...missed),
          ...(isTooLow && {
            effect: "falsifies",
            hint: `The policy asks for ${minimum}%. Add tests that reach these lines.`,
          }),
        },
      ),
    );
  const gap = `${listed(unwatched)}: ${gaps.join("; ") || "no check measures these files"}.`;
  const isLacking = unwatched.length > 0 && isRequired(contract, check);
  if (isLacking)
    findings.push(finding("check-not-run", `Coverage is required, and was not measured for ${gap}`, { check }));
  return {
    status: isTooLow
      ? "failed"
      : isLacking
        ? "not_run"
        : measured.length === 0
          ? "skipped"
          : run < total
            ? "warned"
            : "passed",
    findings,
    not_checked: unwatched.length > 0 ? [`Coverage of ${gap}`] : [],
    log: `${log}\n${share}.\n`,
  };
}
