import { appendFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { messageOf } from "../core/errors.js";
import { printable } from "../core/text.js";
import type { BrokenLedger, CiResult, RunResult } from "../index.js";
import { EXIT, exitCodeOf } from "./exit-codes.js";
import { type ReportFlags, reportFlags, writeReports } from "./report-files.js";
import type { Terminal } from "./terminal.js";

export interface ReviewFlags extends ReportFlags {
  markdown?: boolean;
  maxRisk?: "low" | "medium" | "high";
}

export function outputFlags(command: Command): Command {
  return reportFlags(command).addOption(
    new Option("--markdown", "print a summary for a pull request").conflicts(["json", "stream"]),
  );
}

export function maxRiskFlag(command: Command): Command {
  return command.addOption(
    new Option("--max-risk <level>", "hold a verified change whose risk is higher (default: medium)").choices([
      "low",
      "medium",
      "high",
    ]),
  );
}

/** Prints the answer of `ci` or a review, adds it to the job's summary on GitHub, and gives the exit code. */
export async function conclude(
  result: RunResult | CiResult | BrokenLedger,
  flags: ReviewFlags,
  terminal: Terminal,
): Promise<number> {
  const [views, { summaryOf }] = await Promise.all([import("../views/markdown.js"), import("../views/summary.js")]);
  const admission = "ci" in result ? result.ci : undefined;
  const markdown =
    "problem" in result ? views.brokenLedgerMarkdown(result.problem) : views.markdownOf(result, admission);
  addToJobSummary(markdown, terminal);
  if (!("problem" in result)) await writeReports(flags, result, admission);
  if (flags.markdown) process.stdout.write(markdown);
  else
    terminal.answer(result, (paint) => {
      if ("problem" in result) return `${printable(result.ledger)} is broken: ${result.problem}.\n`;
      const gate = admission ? `\n${paint("bold", "CI")}  ${admission.outcome}: ${printable(admission.reason)}\n` : "";
      return summaryOf(result, paint, { withNext: false }) + gate;
    });
  if ("problem" in result) return EXIT.refuted;
  return exitCodeOf(result) || (admission?.outcome === "held" ? EXIT.held : EXIT.done);
}

function addToJobSummary(markdown: string, terminal: Terminal): void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  try {
    if (file) appendFileSync(file, `${markdown}\n`);
  } catch (error) {
    // The verdict matters more than its summary.
    terminal.progress({ text: printable(`The job's summary could not be written: ${messageOf(error)}`) });
  }
}
