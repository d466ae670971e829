import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { joinPath, nameOf } from "../core/paths.js";
import { quote, rewriteCommands } from "../system/process/shell.js";
import { javascriptRunner } from "./javascript.js";
import { someTestMatches } from "./package-scripts.js";
import { comparedIn } from "./plain-values.js";
import { readReport } from "./report-file.js";
import { type JunitCase, parseJunit } from "./reports/junit.js";
import type { RawResult, Runner } from "./runner.js";

const SIDES = /Expected: (.+)\nReceived: (.+)/;
const OWN_FLAGS = /\s--(bail(=\d+)?|reporter(-outfile)?[= ]\S+)(?=\s|$)/g;

const recognises = (words: readonly string[]): boolean =>
  words.some((word, at) => nameOf(word) === "bun" && words[at + 1] === "test");

export const bun: Runner = javascriptRunner({
  name: "bun test",
  image: "oven/bun:1",
  recognises,
  settingsFiles: ["bunfig.toml"],
  isUnwatched: true,
  sharesProcess: () => true,
  coverage: undefined,
  testImports: ['import { it } from "bun:test";'],
  detect: async (project) =>
    (await someTestMatches(project, "", /\.[cm]?[jt]sx?$/, /["']bun:test["']/))
      ? [{ command: "bun test", cwd: "" }]
      : [],

  async prepare({ command, workspace, check }) {
    const folder = mkdtempSync(join(workspace.scratch, "bun-"));
    const reports: string[] = [];
    return {
      command: rewriteCommands(command, recognises, (text) => {
        const report = join(folder, `${reports.length}.xml`);
        reports.push(report);
        return text
          .replace(OWN_FLAGS, "")
          .replace(/\bbun\s+test\b/, () => `bun test --reporter=junit --reporter-outfile=${quote(report)}`);
      }),
      env: {},
      results: async () =>
        reports.flatMap((report) => parseJunit(readReport(report))?.cases ?? []).map((one) => resultOf(one, check.cwd)),
    };
  },
});

function resultOf({ suites, name, file: own, line, outcome, message }: JunitCase, cwd: string): RawResult {
  const file = own === undefined ? null : joinPath(cwd, own);
  const place = { file, line, titles: [...suites.slice(1), name] };
  if (outcome === "passed" || outcome === "skipped") return { kind: "test", status: outcome, ...place };
  const failure = {
    status: "failed",
    message: message.trim().replace(/\n+(Expected: .*)\n(Received: )/, ": $1, $2"),
  } as const;
  if (name === "(unhandled error)") return { kind: "load", file, titles: [], ...failure };
  // A hook that fails is reported in place of the tests behind it.
  if (name === "(unnamed)") return { kind: "test", file, titles: suites.slice(1), inSetup: true, ...failure };
  return { kind: "test", ...place, ...failure, ...comparedIn(message, [SIDES]) };
}
