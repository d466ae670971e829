import fc from "fast-check";
import { finding, RULES } from "../../src/core/finding.js";
import { verdictOn } from "../../src/core/verdict.js";

export const anyFinding = fc.constantFrom(...Object.keys(RULES)).map((rule) => finding(rule, "Seen."));

const anyCheck = fc.record({
  name: fc.constantFrom("unit", "lint"),
  status: fc.oneof(
    { weight: 6, arbitrary: fc.constant("passed") },
    fc.constantFrom("failed", "timed_out", "not_run", "skipped"),
  ),
  duration_seconds: fc.constant(1),
  tests: fc.constant(null),
});

export const anyEvidence = fc.record({
  checks: fc.array(anyCheck, { maxLength: 3 }),
  findings: fc.oneof(fc.constant([]), fc.array(anyFinding, { maxLength: 3 })),
});

export const anySituation = fc.record({
  verification: anyEvidence.map((evidence) => verdictOn(evidence, [])),
  risk: fc.constantFrom("low", "medium", "high"),
  agentLacksCapacity: fc.nat(5).map((n) => n === 3),
  agentDeclined: fc.nat(5).map((n) => n === 3),
  exhausted: fc.constantFrom(null, "spent"),
});

export const anyChange = fc
  .record({
    path: fc.constantFrom("README.md", "src/a.py", "tests/test_a.py", "package.json", ".github/workflows/ci.yml"),
    added: fc.boolean(),
    lines: fc.nat(300),
  })
  .map(({ path, added, lines }) => ({
    path,
    old_path: added ? null : path,
    status: added ? "added" : "modified",
    lines,
  }));

export const POLICY = { protected_paths: [], large_diff_lines: 400 };
