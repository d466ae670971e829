// The files in which `ci` and the reviews can leave their answer for other tools.
import { resolve } from "node:path";
import type { Command } from "commander";
import { messageOf, UsageError } from "../core/errors.js";
import type { CiDecision, RunResult } from "../index.js";
import { VERSION } from "../system/installation.js";

interface Report {
  what: string;
  text: (result: RunResult, admission?: CiDecision) => Promise<string>;
}

const REPORTS = {
  result: { what: "what --json prints", text: async (result) => `${JSON.stringify(result, null, 2)}\n` },
  sarif: {
    what: "the findings as SARIF",
    text: async (result) => (await import("../views/sarif.js")).sarifOf(result, VERSION),
  },
  junit: {
    what: "a JUnit XML report",
    text: async (...answer) => (await import("../views/junit.js")).junitOf(...answer),
  },
  codequality: {
    what: "the findings as a code quality report for GitLab",
    async text(result) {
      const [views, { sha256 }] = await Promise.all([import("../views/code-quality.js"), import("../system/files.js")]);
      return views.codeQualityOf(result, sha256);
    },
  },
  annotations: {
    what: "workflow commands that annotate the lines",
    text: async (...answer) => (await import("../views/annotations.js")).annotationsOf(...answer),
  },
} satisfies Record<string, Report>;

export type ReportFlags = Partial<Record<keyof typeof REPORTS, string>>;

export function reportFlags(command: Command): Command {
  for (const [name, { what }] of Object.entries(REPORTS)) command.option(`--${name} <file>`, `also write ${what}`);
  return command;
}

export async function writeReports(flags: ReportFlags, result: RunResult, admission?: CiDecision): Promise<void> {
  for (const [name, report] of Object.entries<Report>(REPORTS)) {
    const file = flags[name as keyof ReportFlags];
    if (file === undefined) continue;
    const text = await report.text(result, admission);
    try {
      const { writeAtomically } = await import("../system/files.js");
      writeAtomically(resolve(file), text);
    } catch (error) {
      throw new UsageError(
        `--${name} cannot be written: ${messageOf(error)}`,
        "Name a file in a folder that you may write to.",
      );
    }
  }
}
