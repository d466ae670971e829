import { join } from "node:path";
import type { ChallengeCache, WrittenChallenge } from "../core/ports/challenge.js";
import type { DatedEvidence, EvidenceCache, TestRunCache } from "../core/ports/judge.js";
import type { KnownSecrets } from "../core/secrets/known.js";
import { type Redactor, redactFreeText } from "../core/secrets/redact.js";
import type { TestRun } from "../core/verdict/test-run.js";
import { readIfPresent, sha256, writeAtomically } from "../system/files.js";

function jsonFiles<T>(folder: string): {
  get(hash: string): Promise<T | null>;
  put(hash: string, value: T | null): Promise<void>;
} {
  const fileOf = (hash: string): string => join(folder, `${hash}.json`);
  return {
    async get(hash) {
      try {
        return JSON.parse(readIfPresent(fileOf(hash)) ?? "null") as T | null;
      } catch {
        return null; // A damaged entry only costs a run.
      }
    },
    put: async (hash, value) => writeAtomically(fileOf(hash), JSON.stringify(value), 0o600),
  };
}

export function fileRunCache(folder: string, redact: Redactor, knownSecretsIn: KnownSecrets): TestRunCache {
  const [runs, latest] = [jsonFiles<TestRun>(folder), jsonFiles<string>(folder)];
  return {
    get: (key) => runs.get(sha256(key)),
    async put(key, run, group) {
      const hidden = { ...redactFreeText(run, redact), log: redact(run.log) };
      // Tests are paired by their names, so a secret in one cannot be hidden. Such a run is not cached.
      await runs.put(sha256(key), knownSecretsIn(JSON.stringify(hidden.tests)).length > 0 ? null : hidden);
      if (group) await latest.put(sha256(group), sha256(key));
    },
    async latestIn(group) {
      const hash = await latest.get(sha256(group));
      return hash ? runs.get(hash) : null;
    },
  };
}

/** With `fresh` it skips reads, and still writes. */
export function fileEvidenceCache(folder: string, redact: Redactor, fresh: boolean): EvidenceCache {
  const files = jsonFiles<DatedEvidence>(folder);
  return {
    get: async (key) => (fresh ? null : files.get(sha256(key))),
    put: (key, known) => files.put(sha256(key), redactFreeText(known, redact)),
  };
}

/** `identity` is what the challenger is made of. With `fresh` it skips reads, and still writes. */
export function fileChallengeCache(folder: string, identity: string, fresh: boolean): ChallengeCache {
  const files = jsonFiles<WrittenChallenge>(folder);
  return {
    get: async (key) => (fresh ? null : files.get(sha256(identity + key))),
    put: (key, written) => files.put(sha256(identity + key), written),
  };
}
