// Runs a challenge's files on one commit. Tests that keep a file from loading are taken out, so that the rest can run.
import type { Check } from "../../core/contract.js";
import { nameOf } from "../../core/paths.js";
import { escapeRegExp } from "../../core/text.js";
import { loadFailureOf, type TestResult, type TestRun } from "../../core/verdict/test-run.js";
import { withoutMissingApi } from "../tests/edits/adapt.js";
import { type ChallengeContext, sourceOf, testFilesOf } from "./context.js";
import { missingNamesIn } from "./rules/missing-names.js";
import { nameOfTest, type Observation, observationsOf } from "./rules/observation.js";

/** A check, and those of the challenge's test files that it runs together. */
export interface Batch {
  check: Check;
  paths: readonly string[];
}

export interface Observed extends Pick<TestRun, "outcome" | "seconds"> {
  observations: Observation[];
  /** The files as they were run in the end. */
  files: Map<string, string>;
  /** Runs those once more. */
  again(): Promise<Observation[]>;
}

const MAX_ROUNDS = 6;

export async function observe(
  context: ChallengeContext,
  { check, paths }: Batch,
  commit: string,
  purpose: string,
): Promise<Observed> {
  // A test file that is not to be run could still keep these from compiling.
  const testFiles = await testFilesOf(context);
  const files = new Map([...context.files].filter(([path]) => paths.includes(path) || !testFiles.has(path)));
  const live = (): string[] => paths.filter((path) => files.has(path));
  const unloaded: Observation[] = [];
  const runOnce = async (): Promise<TestRun> => {
    const edits = [...files].map(([path, content]) => ({ path, content }));
    const withFiles = await context.repository.edit(commit, edits);
    return context.executor.runTests(check, withFiles, purpose, { files: live(), alone: true });
  };
  const read = async ({ tests }: TestRun): Promise<Observation[]> => {
    const all = live().map(async (path) => {
      const own = tests.filter(
        ({ file, kind }) => (kind === "script" ? (file ?? path) : kind === "test" && file) === path,
      );
      return observationsOf(path, own, await sourceOf(path, files.get(path)));
    });
    return (await Promise.all(all)).flat();
  };

  let run = await runOnce();
  for (let round = 1; run.outcome === "finished"; round++) {
    const stuck = filesAtFault(live(), run);
    for (const { path, failure } of stuck) {
      const { text, lost } = await withoutFault(path, files.get(path) ?? "", failure, round < MAX_ROUNDS);
      unloaded.push(...lost);
      if (text === null) files.delete(path);
      else files.set(path, text);
    }
    if (stuck.length === 0 || live().length === 0) break;
    run = await runOnce();
  }
  return {
    outcome: run.outcome,
    seconds: run.seconds,
    observations: [...unloaded, ...(await read(run))],
    files,
    again: async () => (live().length > 0 ? read(await runOnce()) : []),
  };
}

/** A compiler gives up on a whole package, so where it names some of the files, the others are not at fault. */
function filesAtFault(paths: readonly string[], run: TestRun): { path: string; failure: TestResult }[] {
  const stuck = paths.flatMap((path) => {
    const failure = loadFailureOf(run, path);
    return failure ? { path, failure } : [];
  });
  const named = stuck.filter(({ path, failure }) => failure.file === path || linesNamed(path, failure).length > 0);
  return named.length > 0 ? named : stuck;
}

function linesNamed(path: string, { message = "" }: TestResult): number[] {
  const errors = message.replace(/^(warning|note|help)\b.*(\n[ \d].*)*/gm, "");
  const places = errors.matchAll(new RegExp(`(?<![\\w.-])${escapeRegExp(nameOf(path))}:\\[?(\\d+)`, "g"));
  return [...places].map(([, line]) => Number(line));
}

/** The file without what kept it from loading, or null if no test is left; and the tests that went with that. */
async function withoutFault(
  path: string,
  text: string,
  failure: TestResult,
  mayTrim: boolean,
): Promise<{ text: string | null; lost: Observation[] }> {
  const missing = missingNamesIn(failure.message ?? "");
  const source = await sourceOf(path, text);
  const unloaded = { path, status: "unloaded", failure, missing } as const;
  if (!source?.tests.length) return { text: null, lost: [{ ...unloaded, name: nameOf(path) }] };

  const names = missing.map(({ name }) => name);
  const gap = { renamed: new Map(), missing: new Set(names), missingFiles: names };
  const trimmed = withoutMissingApi(source, gap, source.language.isCompiled ? linesNamed(path, failure) : []);
  const left = mayTrim && trimmed !== text ? ((await sourceOf(path, trimmed))?.tests.map(nameOfTest) ?? []) : [];
  const lost = source.tests
    .filter((test) => !left.includes(nameOfTest(test)))
    .map((test) => {
      const own = missing.filter(({ name }) => test.names.includes(name));
      return { ...unloaded, name: nameOfTest(test), missing: own.length > 0 ? own : missing };
    });
  return { text: left.length > 0 ? trimmed : null, lost };
}
