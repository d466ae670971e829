import { unique } from "../../core/collections.js";
import { isNamedAsTest, isSource } from "../../core/file-kind.js";
import { nameOf, stemOf } from "../../core/paths.js";
import type { ChallengeRequest } from "../../core/ports/challenge.js";
import { readSource, type Source } from "../../languages/outline/outline.js";
import { UnreadableSourceError } from "../../languages/syntax/tree.js";
import type { CheckContext } from "../check.js";
import type { NameSources } from "./rules/counting.js";
import { mentions } from "./rules/missing-names.js";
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
  const isUsedByOther = (path: string): boolean =>
    [...files].some(([other, text]) => other !== path && mentions(text, stemOf(path)));
  const holdsTests = (path: string, source: Source | null): boolean => {
    if (!source) return isSource(path) && isNamedAsTest(path);
    const mayBeScript = source.language.interpreter && (isNamedAsTest(path) || /challenge/i.test(nameOf(path)));
    return source.tests.length > 0 || (mayBeScript === true && !isUsedByOther(path));
  };
  return new Map(all.filter(([path, source]) => holdsTests(path, source)));
}

export async function nameSourcesFor(
  { contract, repository, files }: ChallengeContext,
  observations: readonly Observation[],
): Promise<NameSources> {
  const inBase = new Set<string>();
  for (const name of unique(observations.flatMap(({ missing }) => missing.map((one) => one.name))))
    if ((await repository.filesMentioning(contract.base, [name])).length > 0) inBase.add(name);
  const modules = new Set((await repository.files(contract.base)).flatMap((path) => path.split("/").map(stemOf)));
  return { goal: contract.goal, files, inBase, modules };
}
