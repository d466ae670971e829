// A change that adds a credential, in any kind of file, waits for a person.
import { searchableFile } from "../../core/secrets/change.js";
import { credentialsOfFile } from "../../core/secrets/known.js";
import { type Finding, finding } from "../../core/verdict/finding.js";
import type { BuiltInCheck } from "../check.js";

const HINT = "Read it from the environment, or write a placeholder. If it is real and has been shared, revoke it.";

export const credentials: BuiltInCheck = {
  name: "credentials",
  stage: "tests",
  // The secrets of this machine may have changed since the tree passed.
  isNeverCached: true,
  enabled: () => true,
  async run({ repository, contract, candidate, knownSecretsIn }) {
    const findings: Finding[] = [];
    for (const { path, old_path } of candidate.changes) {
      const text = await searchableFile(repository, candidate.commit, path);
      const values = credentialsOfFile(path, text, knownSecretsIn);
      if (values.length === 0) continue;
      const before = await searchableFile(repository, contract.base, old_path);
      const old = new Set(credentialsOfFile(old_path ?? path, before, knownSecretsIn));
      const added = values.find((value) => !old.has(value));
      if (added === undefined) continue;
      const line = text.slice(0, text.indexOf(added)).split("\n").length;
      const what = knownSecretsIn(added).length > 0 ? "a secret of this machine" : "what looks like a credential";
      findings.push(finding("credential-added", `The change adds ${what}.`, { path, line, hint: HINT }));
    }
    return { findings };
  },
};
