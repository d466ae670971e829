import { unique } from "../core/collections.js";
import { levelOf, textOf } from "./annotations.js";
import type { RunResult } from "./result.js";

/** Code scanning drops a result that has no place, so one about the whole change is put on a file of it. */
export function sarifOf({ verification, changed_files, run_id, risk, tree }: RunResult, version: string): string {
  const rules = unique(verification.findings.map(({ rule }) => rule));
  const results = verification.findings.map((finding) => {
    const path = finding.path ?? changed_files[0];
    const physicalLocation = {
      artifactLocation: { uri: path?.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" },
      region: { startLine: Math.max(1, (finding.path && finding.line) || 1) },
    };
    return {
      ruleId: finding.rule,
      ruleIndex: rules.indexOf(finding.rule),
      level: levelOf(finding),
      // In a message, square brackets make a link.
      message: { text: textOf(finding).replace(/[[\]\\]/g, "\\$&") },
      locations: path === undefined ? [] : [{ physicalLocation }],
    };
  });
  const run = {
    tool: { driver: { name: "cbc", version, rules: rules.map((id) => ({ id })) } },
    results,
    properties: { run_id, tree, verdict: verification.status, risk: risk.level, not_checked: verification.not_checked },
  };
  return `${JSON.stringify({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, null, 2)}\n`;
}
