import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { joinPath, matcher, nameOf } from "../../core/paths.js";
import { readReport } from "../report-file.js";
import type { Project, RawResult, RunRequest, Session } from "../runner.js";
import { resultsOfCases } from "./cases.js";
import { type JunitCase, parseJunit } from "./junit.js";
import { TapReader } from "./tap.js";

/** Gives the results of the JUnit report at this path. */
type CaseReader = (cases: readonly JunitCase[], path: string) => RawResult[];

const NO_REPORTS_HERE = /^(\.git|node_modules|site-packages|vendor)$/;

/** Watches for the reports that a command writes from now on: those that its check declares, or else any. */
export function watchReports(
  request: RunRequest,
  readCases: CaseReader = (cases) => resultsOfCases(cases, request),
): { onLine: Session["onLine"]; results(): Promise<RawResult[]> } {
  const { check, project, workspace } = request;
  const isDeclared = check.reports.length > 0;
  const isReport = isDeclared ? matcher(check.reports) : (path: string): boolean => path.endsWith(".xml");
  const stamps = (): [string, string][] =>
    filesBelow(workspace.hostRoot, "")
      .filter(isReport)
      .map((path) => [path, String(lstatSync(join(workspace.hostRoot, path), { bigint: true }).mtimeNs)]);
  const before = new Map(stamps());
  const printed = new TapReader();

  return {
    onLine: (line) => printed.readLine(line),
    async results() {
      const written: RawResult[][] = [];
      for (const [path] of stamps().filter(([file, stamp]) => before.get(file) !== stamp)) {
        const text = readReport(join(workspace.hostRoot, path));
        if (!(await isCommitted(project, path, text))) written.push(resultsIn(path, text, readCases));
      }
      const results = written.flat();
      return results.length === 0 && !isDeclared && printed.isTap ? printed.results() : results;
    },
  };
}

/** Links are not followed: a command has written here. */
function filesBelow(root: string, folder: string): string[] {
  return entriesOf(join(root, folder)).flatMap((entry) => {
    const path = joinPath(folder, entry.name);
    if (entry.isDirectory()) return NO_REPORTS_HERE.test(entry.name) ? [] : filesBelow(root, path);
    return entry.isFile() ? [path] : [];
  });
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => a.name.localeCompare(b.name));
  } catch {
    return []; // A test has made it unreadable.
  }
}

/** A build may touch a committed report, or copy one that is a test's fixture. */
async function isCommitted(project: Project, path: string, text: string): Promise<boolean> {
  const namesakes = project.files.filter((file) => nameOf(file) === nameOf(path));
  return (await Promise.all(namesakes.map((file) => project.read(file)))).includes(text);
}

function resultsIn(path: string, text: string, readCases: CaseReader): RawResult[] {
  if (!text.trimStart().startsWith("<")) {
    const tap = new TapReader();
    for (const line of text.split(/\r?\n/)) tap.readLine(line);
    return tap.isTap ? tap.results() : [];
  }
  const { cases = [], isWhole = true } = parseJunit(text) ?? {};
  const cut: RawResult = { kind: "exit", status: "failed", file: null, titles: [], message: `${path} is cut short.` };
  return [...readCases(cases, path), ...(isWhole ? [] : [cut])];
}
