import { groupBy, unique } from "../../core/collections.js";
import { isSource, kindOf } from "../../core/file-kind.js";
import { listed } from "../../core/text.js";
import { blocks, type Finding, finding } from "../../core/verdict/finding.js";
import type { DanglingReference } from "../../languages/references/reader.js";
import { languageWith, namesOfLanguagesWith } from "../../languages/registry.js";
import type { Inspection } from "../check.js";
import { isRequired, observedStep } from "../step.js";
import { qualifiedNameOf } from "./rules/removals.js";
import { type Deletion, searchReferences } from "./search.js";

const check = "references";
const MAX_FINDINGS = 50;

export const inspectReferences: Inspection = async (context) => {
  const { contract, candidate, repository } = context;
  if (!isRequired(contract, check) || candidate.changes.length === 0) return {};
  return observedStep(context, check, "uses of what was removed", async () => {
    const deletion = await searchReferences(repository, contract.base, candidate.commit, candidate.changes);
    const unread = candidate.changes
      .flatMap(({ old_path }) => old_path ?? [])
      .filter((path) => isSource(path) && kindOf(path) === "shipped" && !languageWith("references", path));
    const findings = [...stillReferenced(deletion.references), ...exposures(deletion), ...unreadable(unread)];
    const removed = deletion.removals.filter(({ kind }) => kind !== "import");
    return {
      status: findings.some(({ effect }) => effect === "falsifies")
        ? "failed"
        : findings.some(blocks)
          ? "not_run"
          : "passed",
      findings,
      not_checked: [
        ...(unread.length > 0
          ? [
              `References to what was removed from ${listed(unread)}: only ${namesOfLanguagesWith("references")} are searched.`,
            ]
          : []),
        removed.length > 0
          ? "Uses outside this repository."
          : "No definition was removed, so only uses of removed files and imports were sought.",
      ],
      log: removed.map((removal) => `removed: ${removal.file}::${qualifiedNameOf(removal)}\n`).join(""),
    };
  });
};

function stillReferenced(references: readonly DanglingReference[]): Finding[] {
  const certainFirst = references.toSorted((a, b) => Number(a.doubt !== null) - Number(b.doubt !== null));
  const places = [...groupBy(certainFirst, ({ path, line }) => `${path}:${line}`).values()];
  return places.slice(0, MAX_FINDINGS).flatMap((here) => {
    const [first] = here;
    if (!first) return [];
    const { path, line, doubt } = first;
    const subjects = listed(unique(here.filter((other) => other.doubt === doubt).map(({ subject }) => subject)));
    return doubt === null
      ? finding("still-referenced", `${subjects} was removed, but is still used here.`, {
          check,
          path,
          line,
          hint: "Remove this use as well, or keep the definition.",
        })
      : finding("still-referenced", `${subjects} was removed, and may still be used here: ${doubt}.`, {
          check,
          path,
          line,
          effect: "unproven_author",
          hint: "Remove or spell out this use, or keep the definition. A person who knows that it is unused can accept the change.",
        });
  });
}

function exposures({ published, removals }: Deletion): Finding[] {
  const registered = removals.filter((removal) => removal.registered && kindOf(removal.file) === "shipped");
  return [
    ...published.map(({ removal, publisher }) => ({
      removal,
      why: `${publisher} offered it to code outside this repository`,
    })),
    ...registered.map((removal) => ({ removal, why: "its decorator may have handed it to a framework" })),
  ].map(({ removal, why }) =>
    finding("published-name-removed", `${qualifiedNameOf(removal)} was removed, and ${why}.`, {
      check,
      path: removal.file,
    }),
  );
}

function unreadable(paths: readonly string[]): Finding[] {
  return paths.slice(0, 1).map((path) =>
    finding("check-not-run", `References cannot be searched in the language of ${listed(paths)}.`, {
      check,
      path,
      hint: 'Use --intent change, or declare a check named "references" in cbc.yaml, such as a build of everything.',
    }),
  );
}
