import { join } from "node:path";
import type { ChallengeCache, WrittenChallenge } from "../core/ports/challenge.js";
import type { DatedEvidence, EvidenceCache, TestRunCache } from "../core/ports/judge.js";
import type { KnownSecrets } from "../core/secrets/known.js";
import { type Redactor, redactFreeText } from "../core/secrets/redact.js";
import type { TestRun } from "../core/verdict/test-run.js";
import { readIfPresent, sha256, writeAtomically } from "../system/files.js";

function jsonFiles<T>(folder: string): {
  get(key: string): Promise<T | null>;
  put(key: string, value: T | null): Promise<void>;
} {
  const fileOf = (key: string): string => join(folder, `${sha256(key)}.json`);
  return {
    async get(key) {
      try {
        return JSON.parse(readIfPresent(fileOf(key)) ?? "null") as T | null;
      } catch {
        return null; // A damaged entry only costs a run.
      }
    },
    put: async (key, value) => writeAtomically(fileOf(key), JSON.stringify(value), 0o600),
  };
}

export function fileRunCache(folder: string, redact: Redactor, knownSecretsIn: KnownSecrets): TestRunCache {
  const files = jsonFiles<TestRun>(folder);
  return {
    ...files,
    put(key, run) {
      const hidden = { ...redactFreeText(run, redact), log: redact(run.log) };
      // Tests are paired by their names, so a secret in one cannot be hidden. Such a run is not cached.
      return files.put(key, knownSecretsIn(JSON.stringify(hidden.tests)).length > 0 ? null : hidden);
    },
  };
}

/** With `fresh` it skips reads, and still writes. */
export function fileEvidenceCache(folder: string, redact: Redactor, fresh: boolean): EvidenceCache {
  const files = jsonFiles<DatedEvidence>(folder);
  return {
    get: async (key) => (fresh ? null : files.get(key)),
    put: (key, known) => files.put(key, redactFreeText(known, redact)),
  };
}

/** `identity` is what the challenger is made of. With `fresh` it skips reads, and still writes. */
export function fileChallengeCache(folder: string, identity: string, fresh: boolean): ChallengeCache {
  const files = jsonFiles<WrittenChallenge>(folder);
  return {
    get: async (key) => (fresh ? null : files.get(identity + key)),
    put: (key, written) => files.put(identity + key, written),
  };
}
