import { instructsAgent } from "../../core/agent-files.js";
import { touchedPaths } from "../../core/change.js";
import { unique } from "../../core/collections.js";
import { isSource, kindOf } from "../../core/file-kind.js";
import { ancestry, folderOf } from "../../core/paths.js";
import type { CheckContext } from "../check.js";
import { mayReadDocuments, namesFor, pathsNamedIn, readsDocument } from "./rules/readers.js";

/** The changed files that look like documentation but are inputs, each with the files that read it. */
export async function documentsInUse({
  repository,
  candidate,
}: Pick<CheckContext, "repository" | "candidate">): Promise<Map<string, string[]>> {
  const readersOf = new Map<string, string[]>();
  const documents = touchedPaths(candidate.changes).filter((path) => kindOf(path) === "docs");
  if (documents.length === 0) return readersOf;
  const files = await repository.files(candidate.commit);
  const mentioning = new Set(await repository.filesMentioning(candidate.commit, unique(documents.flatMap(namesFor))));
  const folders = new Set(documents.map(folderOf));
  const codeFolders = new Set(unique(files.filter(isSource).map(folderOf)).flatMap(ancestry));
  const readers = files
    .filter((path) => mentioning.has(path) || folders.has(folderOf(path)) || instructsAgent(path))
    .filter(mayReadDocuments);

  for (const reader of readers) {
    const named = unique(pathsNamedIn(reader, (await repository.read(candidate.commit, reader)) ?? ""));
    for (const path of documents)
      if (readsDocument({ path: reader, named }, path, codeFolders))
        readersOf.set(path, [...(readersOf.get(path) ?? []), reader]);
  }
  return readersOf;
}
