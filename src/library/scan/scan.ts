import { entryPoints, publishedThrough } from "../../checks/references/published.js";
import { Task } from "../../config/task-file.js";
import { type AutonomyMap, countByZone, type MappedFile, reddestFirst } from "../../core/map/autonomy-map.js";
import { protectedBy } from "../../core/map/protection.js";
import { folderOf, isWithin } from "../../core/paths.js";
import { isMapped, rate } from "../../core/verdict/zone.js";
import { programOf } from "../../languages/references/program.js";
import { languageOf, languageWith } from "../../languages/registry.js";
import { nullIfUnreadable } from "../../languages/syntax/tree.js";
import { deadFunctions } from "../../scan/file-facts.js";
import { recentCommits } from "../../scan/history.js";
import { blobsOf, readTree } from "../../scan/tree.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { draftContract } from "../contract/contract.js";
import { untilStopped } from "../runs/stop-watch.js";
import { type OpenProject, openProject } from "../session/project.js";
import { type Options, withSession } from "../session/session.js";
import { coverageByReports, coverageByTests } from "./coverage.js";
import { knownCoverage, mapFolder } from "./map.js";

export interface ScanOptions extends Options {
  /** The folder of a repository to map. The default is the current one. */
  repository?: string;
  /** Coverage reports to read in place of running the tests, or false to run none and use what an earlier scan left. */
  coverage?: readonly string[] | false;
  /** Called with what a long scan is doing. */
  onProgress?: (message: string) => void;
}

/** Rates every source file, as it is now, GREEN, YELLOW or RED. */
export function scan(options: ScanOptions = {}): Promise<AutonomyMap> {
  const { coverage: reports = [], onProgress, signal } = options;
  return withSession(options, async (session) => {
    const project = await openProject(session, options.repository ?? ".");
    const base = await commitWorkingTree(project.objectStore);
    const task = Task.parse({ prompt: "Scan" });
    const contract = await draftContract(session, project, {
      task,
      overrides: {},
      folder: "",
      base,
      agent: "existing",
      advisory: true,
    });
    const target = { home: session.home, project, contract };
    const folder = mapFolder(target);
    const thresholds = contract.policy.zones;
    const blobs = await blobsOf(project.objectStore.git, base.commit);

    const coverage =
      reports === false
        ? await knownCoverage(target, blobs)
        : reports.length > 0
          ? await coverageByReports(session, project, contract, blobs, reports)
          : await untilStopped(session, "the measuring", (own) =>
              coverageByTests(own, project, contract, blobs, () => onProgress?.("Running the tests with coverage")),
            );
    if (reports !== false && base.hasUncommittedWork)
      options.onNotice?.(
        "This coverage is of your uncommitted work, so it does not count for changes to the last commit.",
      );
    const [churn, facts] = await Promise.all([
      recentCommits(project.objectStore, base.commit, thresholds.churn_days, folder),
      readTree(project.objectStore, blobs, {
        folder,
        signal,
        onProgress: (done, total) => onProgress?.(`Read ${done} of ${total} files`),
      }),
    ]);

    const shares = new Map(coverage?.shares);
    const isProtected = protectedBy(contract.policy);
    const isAsked = (path: string): boolean => isWithin(project.checkout.folder, path);
    const files = [...facts]
      .filter(([path]) => isAsked(path) && isMapped(path))
      .map(([path, { complexity, worst, lines }]): MappedFile => {
        const measures = { complexity, coverage: shares.get(path) ?? null, commits: churn && (churn.get(path) ?? 0) };
        return {
          path,
          ...rate(measures, thresholds),
          ...measures,
          lines,
          worst_function: worst,
          protected: isProtected(path),
        };
      });
    return {
      contract: { kind: "cbc.scan", version: 1 },
      commit: base.commit,
      thresholds,
      files: reddestFirst(files),
      zones: countByZone(files),
      dead_functions: await unpublished(
        project,
        base.commit,
        deadFunctions(facts).filter(({ path }) => isAsked(path)),
      ),
      not_measured: [
        ...(coverage?.gaps ?? ["the tests were not run"]).map((gap) => `Coverage: ${gap}.`),
        ...(churn
          ? []
          : [
              `History: the last ${thresholds.churn_days} days of it are not all here. In a shallow clone, run \`git fetch --unshallow\`.`,
            ]),
      ],
    };
  });
}

/** Through `export *`, a package offers a function without spelling its name. */
async function unpublished(
  { repository }: OpenProject,
  commit: string,
  candidates: AutonomyMap["dead_functions"],
): Promise<AutonomyMap["dead_functions"]> {
  if (!candidates.some(({ path }) => languageWith("references", path))) return candidates;
  const sources = {
    files: new Set(await repository.files(commit)),
    read: (path: string) => repository.read(commit, path),
  };
  const program = programOf(sources);
  const entries = await entryPoints(sources);
  const dead: AutonomyMap["dead_functions"] = [];
  for (const candidate of candidates) {
    const { path: file, name } = candidate;
    const near = entries.filter((entry) => languageOf(entry) === languageOf(file) && isWithin(folderOf(entry), file));
    const isOffered = async (): Promise<boolean> =>
      (await publishedThrough(program, near, { file, name, owner: null })) !== null;
    // Where a file on the way cannot be read, the function is not known to be dead.
    if (near.length === 0 || (await isOffered().catch(nullIfUnreadable)) === false) dead.push(candidate);
  }
  return dead;
}
