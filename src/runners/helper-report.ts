// Talks to the reporters in helpers/: a request goes in as a file, and each process answers with lines of JSON.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import { jsonIn } from "../core/json.js";
import { memoised } from "../core/memoised.js";
import { leavesRoot } from "../core/paths.js";
import type { TestResult } from "../core/verdict/test-run.js";
import { isFile, namesInFolder } from "../system/files.js";
import { readReport } from "./report-file.js";
import { ENDED_EARLY, type RawResult, type RunRequest, type Session } from "./runner.js";

const Entry = z.object({
  kind: z.enum(["test", "script", "load", "exit"]).default("test"),
  status: z.enum(["started", "passed", "failed", "skipped", "xfailed"]),
  file: z.string().nullish(),
  titles: z.array(z.string()),
  line: z.int().optional().catch(undefined),
  message: z.string().optional(),
  inSetup: z.boolean().optional(),
  compared: z.array(z.string().nullable()).nullish(),
  /** It replaces the last result of this name, as after a retry. */
  replaces: z.boolean().optional(),
});
type Entry = z.infer<typeof Entry>;

/** The members of a session that a reporter in helpers/ provides. `started` tells whether any reporter did. */
export type HelperChannel = Required<Pick<Session, "env" | "results" | "hasStopped" | "isCutOff">> & {
  started(): boolean;
};

export function openChannel({ workspace, files, only, stopsAt, skip }: RunRequest): HelperChannel {
  const reports = mkdtempSync(join(workspace.scratch, "reports-"));
  const [request, stopped] = [`${reports}.json`, `${reports}.stopped`];
  const absolute = (path: string): string => join(workspace.root, path);
  const named = (tests: readonly TestResult[]): object[] =>
    tests.map(({ file, titles }) => ({ file: file && absolute(file), titles }));
  const selection = {
    files: files?.map(absolute) ?? null,
    only: only && named(only),
    stops_at: named(stopsAt),
    skip: named(skip),
  };
  writeFileSync(request, JSON.stringify({ reports, stopped, ...selection }));
  return {
    env: { CBC_TEST_REQUEST: request },
    hasStopped: () => isFile(stopped),
    isCutOff: () => namesInFolder(reports).some((name) => name.endsWith(".unfinished")),
    started: () => namesInFolder(reports).length > 0,
    results: async () =>
      namesInFolder(reports).flatMap((name) => resultsOf(entriesIn(join(reports, name)), workspace.root)),
  };
}

/** The last line of a process that was killed may be cut short. */
function* entriesIn(file: string): Iterable<Entry> {
  for (const line of readReport(file).split("\n")) {
    const { data } = Entry.safeParse(jsonIn(line));
    if (data) yield data;
  }
}

function resultsOf(entries: Iterable<Entry>, root: string): RawResult[] {
  const results: RawResult[] = [];
  const latest = new Map<string, RawResult>();
  const within = memoised((absolute: string): string | null => {
    const path = relative(root, absolute);
    return leavesRoot(path) ? null : path;
  });
  for (const { status, file: absolute, compared, replaces, ...rest } of entries) {
    const file = absolute ? within(absolute) : null;
    const name = JSON.stringify([file, rest.titles]);
    const earlier = latest.get(name);
    const result: RawResult =
      status === "started"
        ? { file, status: "failed", ...rest, crashed: true, message: ENDED_EARLY }
        : { file, status, ...rest, ...(compared ? { compared } : {}) };
    if (earlier && (earlier.crashed || replaces)) results.splice(results.lastIndexOf(earlier), 1);
    results.push(result);
    latest.set(name, result);
  }
  return results;
}
