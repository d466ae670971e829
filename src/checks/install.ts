// Before any check runs, each side of a change gets the packages that it asks for.
import { touchedPaths } from "../core/change.js";
import { isLockfile, kindOf } from "../core/file-kind.js";
import { type InstallProblem, SetupError, type Workspaces } from "../core/ports/workspace.js";
import { excerpt, listed, printable } from "../core/text.js";
import { type Finding, finding } from "../core/verdict/finding.js";
import type { Evidence } from "../core/verdict/verdict.js";
import type { CheckContext } from "./check.js";
import { documentsInUse } from "./content/documents.js";

const NAME = "dependencies";
const MAX_DETAIL_CHARS = 3000;
const MAX_NAMED = 20;
const WHAT_BASE_HAS: Readonly<Record<InstallProblem["kind"], string>> = {
  base: "the change's packages and not its own",
  drift: "your checkout's packages and not its own",
  script: "a package whose install script failed",
};

export interface OwnPackages {
  /** Null where the candidate's packages could not be installed, so that none of its code may be judged by running. */
  workspaces: Workspaces | null;
  /** What follows, given the findings of the checks. */
  evidence(findings: readonly Finding[]): Evidence;
}

export async function installPackages({
  workspaces,
  repository,
  candidate,
  contract,
  observer,
  signal,
}: Pick<
  CheckContext,
  "workspaces" | "repository" | "candidate" | "contract" | "observer" | "signal"
>): Promise<OwnPackages> {
  const touched = touchedPaths(candidate.changes);
  const { added, unread, install } = await workspaces.packagesOf(candidate.commit, touched, contract.checks);
  const names = added.map(({ name, version }) => (version ? `${name} ${version}` : name));
  const message = `The change brings in ${listed(names, MAX_NAMED)}.`;
  const notes = added.slice(0, 1).map(({ file }) => finding("dependency-added", printable(message), { path: file }));
  const not_checked = unread
    .filter(isLockfile)
    .map((path) => `The versions in the changed ${path}: cbc.yaml has no \`setup\` to install them.`);
  if (!install) return { workspaces, evidence: () => ({ findings: notes, not_checked }) };

  await observer.started(NAME, "install");
  const start = performance.now();
  const result = await install(signal).catch((error: unknown) => {
    if (error instanceof SetupError) return error;
    throw error;
  });
  const failure = result instanceof SetupError ? result : null;
  const duration_seconds = Math.round(performance.now() - start) / 1000;
  const summary = { name: NAME, status: failure ? "not_run" : "passed", duration_seconds, tests: null } as const;
  await observer.finished(summary, "install", { log: printable(failure?.log ?? ""), cached: false });
  if (result instanceof SetupError)
    return { workspaces: null, evidence: () => ({ findings: [setupFailed(result.message, result), ...notes] }) };

  const doubts = result.problems.map((problem) =>
    setupFailed(`Tests also fail on the base, which has ${WHAT_BASE_HAS[problem.kind]}: ${problem.message}`, problem),
  );
  const gaps = result.problems
    .filter(({ kind }) => kind === "drift")
    .map((drift) => `That the tests pass with this tree's packages, and not only your checkout's: ${drift.message}.`);
  const isOnlyDocs =
    touched.length > 0 &&
    touched.every((path) => kindOf(path) === "docs") &&
    (await documentsInUse({ repository, candidate })).size === 0;
  // A test that fails for want of the right packages could hide a fault of the change. A page has none, unless it is the test.
  const mayHideFault = ({ rule, path }: Finding): boolean =>
    (rule === "old-failure" || rule === "no-tests") && (!isOnlyDocs || touched.includes(path ?? ""));
  return {
    workspaces: result.workspaces,
    evidence: (findings) => ({
      findings: [...(findings.some(mayHideFault) ? doubts : []), ...notes],
      not_checked: [...not_checked, ...gaps.map(printable)],
    }),
  };
}

function setupFailed(message: string, { hint, log }: Pick<SetupError, "hint" | "log">): Finding {
  const detail = excerpt(printable(log), MAX_DETAIL_CHARS) || undefined;
  return finding("setup-failed", printable(message).replace(/\.?$/, "."), { hint, detail });
}
