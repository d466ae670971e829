import { unique } from "../../core/collections.js";
import { memoised } from "../../core/memoised.js";
import type { Repository } from "../../core/ports/repository.js";
import { escapeRegExp } from "../../core/text.js";
import { programOf } from "../../languages/references/program.js";
import { entryPoints, publishedThrough } from "./published.js";
import type { Snapshot } from "./rules/comparison.js";

export type Files = Pick<Repository, "files" | "read" | "filesMentioning">;

export async function snapshotOf(repository: Files, commit: string): Promise<Snapshot> {
  const sources = {
    files: new Set(await repository.files(commit)),
    read: (path: string) => repository.read(commit, path),
  };
  const program = programOf(sources);
  const entries = memoised(() => entryPoints(sources));
  const filesWithWord = wordSearch(repository, commit);
  return {
    ...sources,
    ...program,
    filesWith: async (words) =>
      unique(
        (await Promise.all(words.filter((word) => /^[^\n]+$/.test(word)).map((word) => filesWithWord(word)))).flat(),
      ),
    publisherOf: async (definition) => publishedThrough(program, await entries(), definition),
  };
}

/** Words that are asked for together cost one search of the repository. */
function wordSearch(repository: Files, commit: string): (word: string) => Promise<string[]> {
  let batch: { words: string[]; files: Promise<[path: string, text: string][]> } | undefined;
  const search = async (words: string[]): Promise<[string, string][]> => {
    await Promise.resolve();
    batch = undefined;
    const paths = await repository.filesMentioning(commit, words);
    return Promise.all(paths.map(async (path) => [path, (await repository.read(commit, path)) ?? ""]));
  };
  return memoised(async (word: string) => {
    const words: string[] = [];
    batch ??= { words, files: search(words) };
    batch.words.push(word);
    const whole = new RegExp(`(?<!\\w)${escapeRegExp(word)}(?!\\w)`);
    return (await batch.files).flatMap(([path, text]) => (text.includes(word) && whole.test(text) ? [path] : []));
  });
}
