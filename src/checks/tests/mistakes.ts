import type { Mistake, MistakeKind } from "../../core/backtest.js";
import type { Contract } from "../../core/contract.js";
import type { Candidate } from "../../core/ledger/events.js";
import type { Repository } from "../../core/ports/repository.js";
import { languageWith } from "../../languages/registry.js";
import type { SyntaxNode } from "../../languages/syntax/node.js";
import { guardsIn, removableFunctionsIn, textWithout } from "../../languages/syntax/removals.js";
import { splitChange } from "./split-change.js";

/** The commit with one honest mistake added, at or near its last changed statement, whether or not a test goes there. */
export async function mistakesIn(repository: Repository, contract: Contract, candidate: Candidate): Promise<Mistake[]> {
  const { changedFiles } = await splitChange({ contract, candidate, repository });
  const file = changedFiles.findLast(({ statements }) => statements.length > 0);
  const last = file?.statements.at(-1);
  if (!file || !last) return [];

  const withoutNearest = (nodes: readonly SyntaxNode[]): string | undefined => {
    const [nearest] = nodes
      .filter(({ start, end }) => !file.statements.some((changed) => start <= changed.start && changed.start < end))
      .sort((a, b) => Math.abs(a.line - last.line) - Math.abs(b.line - last.line));
    return nearest && textWithout(nearest);
  };
  const contents: [MistakeKind, string | undefined][] = [
    ["statement throws", languageWith("watcher", file.path)?.watcher.failingAt({ ...file, statements: [last] })],
    ["guard dropped", withoutNearest(guardsIn(file.root))],
    ["function dropped", withoutNearest(removableFunctionsIn(file.root))],
  ];
  const place = { path: file.path, functionName: file.places.at(-1)?.functionName ?? "" };
  const mistakes = [];
  for (const [kind, content] of contents)
    if (content)
      mistakes.push({
        kind,
        ...place,
        commit: await repository.edit(candidate.commit, [{ path: file.path, content }]),
      });
  return mistakes;
}
