// What the changed files hold and who uses them, where their paths alone would mislead.

import { touchedPaths } from "../../core/change.js";
import { unique } from "../../core/collections.js";
import { unmatchedProtection } from "../../core/map/protection.js";
import { ancestry, folderOf, joinPath } from "../../core/paths.js";
import { type Finding, finding } from "../../core/verdict/finding.js";
import type { BuiltInCheck, CheckContext } from "../check.js";
import { documentsInUse } from "./documents.js";
import { addedConflictMarker } from "./rules/conflict-markers.js";
import { runAtInstall } from "./rules/install-scripts.js";

export const content: BuiltInCheck = {
  name: "content",
  stage: "tests",
  enabled: () => true,
  async run(context) {
    const { repository, contract, candidate } = context;
    const files = await repository.files(candidate.commit);
    return {
      findings: [
        ...(await conflicts(context)),
        ...[...(await documentsInUse(context))].map(([path, [reader]]) =>
          finding("document-in-use", `${path} is more than documentation: ${reader} reads it.`, { path }),
        ),
        ...(await installScripts(context, files)),
      ],
      not_checked: unmatchedProtection(contract.policy, [...files, ...touchedPaths(candidate.changes)]),
    };
  },
};

async function conflicts({ repository, contract, candidate }: CheckContext): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { path, old_path } of candidate.changes) {
    const bytes = await repository.bytes(candidate.commit, path);
    if (!bytes || bytes.includes(0) || !(bytes.includes("<<<<<<<") || bytes.includes(">>>>>>>"))) continue;
    const before = old_path === null ? null : await repository.read(contract.base, old_path);
    const line = addedConflictMarker(before ?? "", bytes.toString());
    if (line === null) continue;
    const hint = "Resolve the conflict. If the marker is meant as an example, indent it.";
    findings.push(finding("conflict-marker", `${path} has a merge conflict marker.`, { path, line, hint }));
  }
  return findings;
}

async function installScripts({ repository, candidate }: CheckContext, files: readonly string[]): Promise<Finding[]> {
  const changed = new Set(touchedPaths(candidate.changes));
  const above = new Set(
    [...changed].flatMap((path) => ancestry(folderOf(path))).map((at) => joinPath(at, "package.json")),
  );
  const findings: Finding[] = [];
  for (const manifest of files.filter((path) => above.has(path))) {
    const named = runAtInstall(manifest, (await repository.read(candidate.commit, manifest)) ?? "");
    for (const path of unique(named).filter((one) => changed.has(one)))
      findings.push(finding("install-script", `${manifest} runs ${path} at install time.`, { path }));
  }
  return findings;
}
