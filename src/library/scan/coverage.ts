import { statSync } from "node:fs";
import { join } from "node:path";
import { existingChangeAgent } from "../../agents/existing.js";
import { measureCoverage } from "../../checks/coverage/measure.js";
import { readText } from "../../config/text-file.js";
import type { Contract } from "../../core/contract.js";
import { type LineHits, parseCoverage } from "../../core/coverage/formats.js";
import { percentOf, placeReport } from "../../core/coverage/lines.js";
import { UsageError } from "../../core/errors.js";
import { isSource, kindOf } from "../../core/file-kind.js";
import { listed } from "../../core/text.js";
import { isMapped } from "../../core/verdict/zone.js";
import { languageOf } from "../../languages/registry.js";
import { parse } from "../../languages/syntax/parse.js";
import { statementsIn } from "../../languages/syntax/statements.js";
import { nullIfUnreadable } from "../../languages/syntax/tree.js";
import { type CoverageRecord, cacheCoverage } from "../../scan/coverage-cache.js";
import { type Blob, blobsOf, codeDigest } from "../../scan/tree.js";
import { type OpenProject, portsFor } from "../session/project.js";
import type { Session } from "../session/session.js";
import { commandsOf, knownCoverage, mapFolder } from "./map.js";

const MAX_REPORT_MIB = 256;

/** Files that were written together, as by a checkout, differ a little in their times. */
const CLOCK_SLACK_MS = 2000;

function shareOf(hits: LineHits | undefined): number | null {
  return hits && hits.size > 0 ? percentOf([...hits.values()].filter(Boolean).length, hits.size) : null;
}

async function hasStatements({ repository }: OpenProject, commit: string, path: string): Promise<boolean> {
  const language = languageOf(path);
  if (!language) return false;
  const root = await parse(language, path, (await repository.read(commit, path)) ?? "").catch(nullIfUnreadable);
  return root !== null && statementsIn(root).length > 0;
}

/** The base's coverage: from an earlier scan of the same code, or else from a run of the tests. */
export async function coverageByTests(
  session: Session,
  project: OpenProject,
  contract: Contract,
  blobs: readonly Blob[],
  onStart: () => void,
): Promise<CoverageRecord> {
  const target = { home: session.home, project, contract };
  const known = await knownCoverage(target, blobs);
  // What was lacking then may have been installed since.
  if (known?.gaps.length === 0) return known;
  if (contract.checks.length === 0)
    return { commands: [], shares: [], gaps: ["no test command was found; name one under `checks` in cbc.yaml"] };

  onStart();
  const ports = portsFor(session, project, contract, existingChangeAgent(contract.base));
  const signal = session.options.signal ?? new AbortController().signal;
  const { coverage, watches, gaps } = await measureCoverage(ports, contract.checks, contract.base, signal);
  const shares: CoverageRecord["shares"] = [];
  for (const { path } of blobs.filter((blob) => isMapped(blob.path) && watches(blob.path))) {
    const share = coverage.has(path)
      ? shareOf(coverage.get(path))
      : (await hasStatements(project, contract.base, path))
        ? 0
        : null;
    if (share !== null) shares.push([path, share]);
  }
  const record = { commands: commandsOf(contract), shares, gaps };
  cacheCoverage(mapFolder(target), codeDigest(blobs), record);
  return record;
}

/** For a proposal. Without coverage no file is GREEN, and some that should be RED are not. */
export async function measureBase(session: Session, project: OpenProject, contract: Contract): Promise<void> {
  const { onNotice } = session.options;
  const blobs = await blobsOf(project.objectStore.git, contract.base);
  const { gaps } = await coverageByTests(session, project, contract, blobs, () =>
    onNotice?.("Running the tests with coverage, since no scan of this code is known."),
  );
  for (const gap of gaps) onNotice?.(`Coverage: ${gap}.`);
}

/** Coverage from reports that the user gives. What was edited after a report was written is not taken from it. */
export async function coverageByReports(
  session: Session,
  project: OpenProject,
  contract: Contract,
  blobs: readonly Blob[],
  reports: readonly string[],
): Promise<CoverageRecord> {
  const paths = blobs.map(({ path }) => path);
  const shares = new Map<string, number>();
  const gaps: string[] = [];
  for (const file of reports) {
    const report = parseCoverage(readText(file, "coverage report", MAX_REPORT_MIB));
    if (!report) {
      throw new UsageError(
        `${file} is not a coverage report that cbc can read`,
        "Give lcov, Cobertura XML, the JSON of coverage.py or Istanbul, or a Go profile.",
      );
    }
    const placed = placeReport(report, paths, project.checkout.folder);
    if (placed.size === 0)
      throw new UsageError(`${file} names no file of this repository`, "Give a report of this project's own tests.");
    const written = statSync(file).mtimeMs + CLOCK_SLACK_MS;
    const isNewer = (path: string): boolean =>
      (statSync(join(project.checkout.root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0) > written;
    const tests = paths.filter((path) => isSource(path) && kindOf(path) === "test" && isNewer(path));
    const edited = [...placed.keys()].filter(isNewer);
    if (tests.length + edited.length > 0)
      gaps.push(`${file} is older than ${listed(tests.length > 0 ? tests : edited)}; write it again`);
    for (const [path, hits] of tests.length > 0 ? [] : placed) {
      const share = edited.includes(path) ? null : shareOf(hits);
      if (share !== null) shares.set(path, Math.max(share, shares.get(path) ?? 0));
    }
  }
  const record = { commands: [], shares: [...shares], gaps };
  cacheCoverage(mapFolder({ home: session.home, project, contract }), codeDigest(blobs), record);
  return record;
}
