import type { CiDecision } from "../core/run/ci-decision.js";
import { firstLine, printable } from "../core/text.js";
import { isBlocking, placeOf } from "../core/verdict/finding.js";
import { textOf } from "./annotations.js";
import type { RunResult } from "./result.js";

interface Case {
  group: string;
  name: string;
  outcome: "passed" | "failure" | "skipped";
  text: string;
  seconds?: number;
  file?: string | null;
}

/** The verdict, each check and each finding that blocks, as test cases. Some case fails unless the change may pass. */
export function junitOf({ verification }: RunResult, admission?: CiDecision): string {
  const { status, summary, checks, findings } = verification;
  const failsUnless = (passes: boolean): Case["outcome"] => (passes ? "passed" : "failure");
  const gate = (own: CiDecision): Case => ({
    group: "verdict",
    name: "gate",
    outcome: failsUnless(own.outcome === "admitted"),
    text: own.reason,
  });
  const cases: Case[] = [
    { group: "verdict", name: "verdict", outcome: failsUnless(status === "VERIFIED"), text: `${status}: ${summary}` },
    ...(admission ? [gate(admission)] : []),
    ...checks.map(
      (check): Case => ({
        group: "checks",
        name: check.name,
        outcome: check.status === "skipped" ? "skipped" : failsUnless(["passed", "warned"].includes(check.status)),
        text: check.status.replace("_", " "),
        seconds: check.duration_seconds,
      }),
    ),
    ...findings.filter(isBlocking).map(
      (finding): Case => ({
        group: "findings",
        name: [finding.rule, finding.test, placeOf(finding)].filter(Boolean).join(" "),
        outcome: "failure",
        text: textOf(finding),
        file: finding.path,
      }),
    ),
  ];
  const count = (wanted: Case["outcome"]): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="cbc" tests="${cases.length}" failures="${count("failure")}" errors="0" skipped="${count("skipped")}">`,
    ...cases.map((own) => `    ${elementOf(own)}`),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function elementOf({ group, name, outcome, text, seconds = 0, file }: Case): string {
  const start = `<testcase classname="cbc.${group}" name="${xml(name)}" time="${seconds}"${file ? ` file="${xml(file)}"` : ""}`;
  return outcome === "passed"
    ? `${start}/>`
    : `${start}><${outcome} message="${xml(firstLine(text))}">${xml(text)}</${outcome}></testcase>`;
}

/** XML has no way at all to write half of a surrogate pair, or the last two code points. */
function xml(text: string): string {
  return printable(text)
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"]/g, (character) => `&#${character.codePointAt(0)};`);
}
