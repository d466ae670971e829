import { join } from "node:path";
import type { RunCache } from "../core/ports/judge.js";
import { type Redactor, redactFreeText } from "../core/redact.js";
import type { TestRun } from "../core/test-run.js";
import { readIfPresent, sha256, writeAtomically } from "../system/files.js";

export function fileRunCache(folder: string, redact: Redactor): RunCache {
  const fileOf = (key: string): string => join(folder, `${sha256(key)}.json`);
  return {
    async get(key) {
      try {
        return JSON.parse(readIfPresent(fileOf(key)) ?? "null") as TestRun | null;
      } catch {
        return null; // A damaged entry only costs a run.
      }
    },
    async put(key, run) {
      writeAtomically(fileOf(key), JSON.stringify({ ...redactFreeText(run, redact), log: redact(run.log) }), 0o600);
    },
  };
}
