import fc from "fast-check";
import { OperatorConfig } from "../../src/config/operator-config.js";
import { Task } from "../../src/config/task-file.js";
import { thresholdsFrom } from "../../src/config/zones-config.js";
import { Contract } from "../../src/core/contract.js";
import { finding, RULES } from "../../src/core/verdict/finding.js";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { analysisFrom } from "../../src/library/contract/analysis.js";
import { probingFrom } from "../../src/library/contract/probing.js";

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
  verification: anyEvidence.map((evidence) => decideVerdict(evidence, [])),
  risk: fc.constantFrom("low", "medium", "high"),
  agentLacksCapacity: fc.nat(5).map((n) => n === 3),
  agentDeclined: fc.nat(5).map((n) => n === 3),
  exhausted: fc.constantFrom(null, { reason: "spent" }),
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

const NO_SETTINGS = {
  task: Task.parse({ prompt: "A goal" }),
  folder: "",
  flags: {},
  operator: OperatorConfig.parse({}),
  repository: null,
};

/** A whole contract with no checks, as drafting would give it. */
export function contractWith({ budget, ...terms } = {}) {
  return Contract.parse({
    ...{ repository: "/project", folder: "", base: "base", base_has_uncommitted_work: false },
    ...{ title: "A task", goal: "A goal", intent: "change", agent: "builder", advisory: false, delivery: "branch" },
    ...{ allowed_files: [], targets: [], allow_protected: false, may_change_tests: [], holdout: [] },
    ...{ checks: [], required_checks: [], doubt_points: [], program_text: "", agent_instructions: "" },
    environment: { isolated: false, network: false, setup: null, build: null, carry: [] },
    analysis: analysisFrom(NO_SETTINGS).analysis,
    probing: probingFrom(NO_SETTINGS, {}).probing,
    policy: { ...POLICY, zones: thresholdsFrom({}, {}) },
    budget: { attempts: 3, seconds_per_attempt: 60, cost_usd: null, ...budget },
    ...terms,
  });
}
