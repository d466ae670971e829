import { unique } from "../../core/collections.js";
import { isNamedAsTest } from "../../core/file-kind.js";
import type { ChallengeRequest } from "../../core/ports/challenge.js";
import { readSource, type Source } from "../../languages/outline/outline.js";
import { languageOf } from "../../languages/registry.js";
import { UnreadableSourceError } from "../../languages/syntax/tree.js";
import type { CheckContext } from "../check.js";
import type { NameSources } from "./rules/counting.js";
import type { Observation } from "./rules/observation.js";

export type ChallengeContext = ChallengeRequest &
  Pick<CheckContext, "repository" | "workspaces" | "cache" | "executor">;

export function sourceOf(path: string, text: string | null = null): Promise<Source | null> {
  return readSource(path, text ?? "").catch((error: unknown) => {
    if (error instanceof UnreadableSourceError) return null;
    throw error;
  });
}

/** The challenge's files that hold tests. The others are their helpers and data. */
export async function testFilesOf({ files }: ChallengeContext): Promise<Map<string, Source | null>> {
  const all = await Promise.all([...files].map(async ([path, text]) => [path, await sourceOf(path, text)] as const));
  const isScript = (path: string): boolean => isNamedAsTest(path) || /challenge[^/]*$/i.test(path);
  return new Map(all.filter(([path, source]) => source?.tests.length || (languageOf(path) && isScript(path))));
}

export async function nameSourcesFor(
  { contract, repository, files }: ChallengeContext,
  observations: readonly Observation[],
): Promise<NameSources> {
  const inBase = new Set<string>();
  for (const name of unique(observations.flatMap(({ missing }) => missing.map((one) => one.name))))
    if ((await repository.filesMentioning(contract.base, [name])).length > 0) inBase.add(name);
  return { goal: contract.goal, files, inBase };
}
