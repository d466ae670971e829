import { levelOf, textOf } from "./annotations.js";
import type { RunResult } from "./result.js";

const SEVERITIES = { error: "blocker", warning: "major", note: "info" } as const;

/** GitLab's code quality report. It drops a finding that has no place, so one about the whole change is put on a file of it. */
export function codeQualityOf({ verification, changed_files }: RunResult, hash: (text: string) => string): string {
  const issues = verification.findings.map((finding) => {
    const { rule, path, line, test, message } = finding;
    return {
      description: textOf(finding),
      check_name: `cbc/${rule}`,
      // GitLab shows one finding for each fingerprint.
      fingerprint: hash(JSON.stringify([rule, path, line, test, message])),
      severity: SEVERITIES[levelOf(finding)],
      location: { path: path ?? changed_files[0] ?? ".", lines: { begin: Math.max(1, (path && line) || 1) } },
    };
  });
  return `${JSON.stringify(issues, null, 2)}\n`;
}
