import { touchedPaths } from "../../core/change.js";
import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { stemOf } from "../../core/paths.js";
import type { TestsContext } from "./context.js";
import { recordedReach } from "./reach-record.js";
import type { Leads } from "./rules/leads.js";
import { linesOnlyIn } from "./split-change.js";

export async function leadsFor(context: TestsContext, check: Check): Promise<Leads> {
  const { repository, candidate, split } = context;
  const changed = touchedPaths(candidate.changes);
  const functions = split.changedFiles.flatMap(({ places }) =>
    places.flatMap(({ functionName }) => functionName ?? []),
  );
  const [recorded, namingFunctions, namingFiles] = await Promise.all([
    recordedReach(context, check),
    repository.filesMentioning(candidate.commit, unique(functions)),
    repository.filesMentioning(candidate.commit, changed.map(stemOf)),
  ]);
  const lines = split.code.flatMap(({ before, after }) => [
    ...linesOnlyIn(before, after),
    ...linesOnlyIn(after, before),
  ]);
  return { recorded, changed, namingFunctions, namingFiles, code: [...functions, ...lines].join(" ") };
}
