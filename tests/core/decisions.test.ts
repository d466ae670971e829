import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { finding, isBlocking } from "../../src/core/verdict/finding.js";
import { gate } from "../../src/core/verdict/gate.js";
import { isAtMost, riskOf } from "../../src/core/verdict/risk.js";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { anyChange, anyEvidence, anyFinding, anySituation, POLICY } from "./arbitraries.js";

const PASSED = { name: "unit", status: "passed", duration_seconds: 1, tests: null };
const verdictWith = (...rules) =>
  decideVerdict({ checks: [PASSED], findings: rules.map((rule) => finding(rule, "Seen.")) }, []);
const holds = (...property) => fc.check(fc.property(...property), { numRuns: 2000 }).counterexample;

describe("the verdict", () => {
  test.each([
    [[], "VERIFIED"],
    [["old-failure", "expectation-changed"], "VERIFIED"],
    [["no-witness"], "UNPROVEN"],
    [["no-witness", "timed-out"], "TIMED_OUT"],
    [["timed-out", "tool-missing", "regression"], "FALSIFIED"],
  ])("for %j is %s", (rules, status) => {
    expect(verdictWith(...rules).status).toBe(status);
  });

  test("is UNPROVEN with no evidence, or without a required check", () => {
    expect(decideVerdict({}, []).status).toBe("UNPROVEN");
    expect(decideVerdict({ checks: [PASSED] }, ["lint"]).findings).toMatchObject([
      { rule: "check-not-run", check: "lint" },
    ]);
  });

  test("is VERIFIED exactly when a check passed, none is unfinished and no finding blocks", () => {
    const earned = ({ checks, findings }) =>
      checks.some(({ status }) => status === "passed") &&
      checks.every(({ status }) => ["passed", "skipped"].includes(status)) &&
      !findings.some(isBlocking);
    expect(
      holds(anyEvidence, (evidence) => (decideVerdict(evidence, []).status === "VERIFIED") === earned(evidence)),
    ).toBeNull();
  });
});

describe("the gate", () => {
  test("lets nothing short of VERIFIED on towards delivery", () => {
    expect(
      holds(
        anySituation,
        (situation) =>
          situation.verification.status === "VERIFIED" || !["deliver", "review"].includes(gate(situation).decision),
      ),
    ).toBeNull();
  });

  test("never loosens as the risk rises", () => {
    const freedom = (situation, risk) => ["review", "deliver"].indexOf(gate({ ...situation, risk }).decision);
    expect(
      holds(
        anySituation,
        (s) => freedom(s, "low") >= freedom(s, "medium") && freedom(s, "medium") >= freedom(s, "high"),
      ),
    ).toBeNull();
  });

  test.each([
    ["deliver", [], {}],
    ["review", [], { risk: "medium" }],
    ["escalate", [], { risk: "high" }],
    ["escalate", [], { agentDeclined: true }],
    ["escalate", ["tool-missing", "no-witness"], {}],
    ["retry", ["no-witness"], {}],
    ["retry", ["timed-out"], {}],
    ["give_up", ["regression"], { exhausted: { reason: "spent" } }],
    ["wait", ["agent-failed"], { agentLacksCapacity: true }],
    ["quarantine", ["canary-passed"], { agentLacksCapacity: true }],
  ])("says %s to %j with %j", (decision, rules, more) => {
    const situation = {
      verification: verdictWith(...rules),
      risk: "low",
      agentLacksCapacity: false,
      agentDeclined: false,
      exhausted: null,
    };
    expect(gate({ ...situation, ...more }).decision).toBe(decision);
  });
});

describe("the risk", () => {
  const level = (changes, findings = [], intent = "change", policy = POLICY) =>
    riskOf({ intent, policy }, changes, decideVerdict({ checks: [PASSED], findings }, [])).level;
  const edit = (path, old_path = path) => [{ path, old_path, status: "modified", lines: 3 }];

  test("only rises with one more file or finding", () => {
    expect(
      holds(fc.array(anyChange), anyChange, anyFinding, (changes, change, found) =>
        isAtMost(level(changes), level([...changes, change], [found])),
      ),
    ).toBeNull();
  });

  test("follows what the diff touches", () => {
    expect(level(edit("README.md"))).toBe("low");
    expect(level(edit("tests/test_new.py", null))).toBe("low");
    expect(level(edit("src/a.py"))).toBe("medium");
    expect(level(edit("AGENTS.md"))).toBe("medium");
    expect(level(edit("notes.md", "src/a.py"))).toBe("medium");
    expect(level(edit("src/a.py"), [], "refactor")).toBe("low");
    expect(level(edit("src/a.py"), [], "delete")).toBe("high");
    expect(level(edit("cbc.yaml"))).toBe("high");
    expect(level(edit("ci.md", ".github/workflows/ci.yml"))).toBe("high");
    expect(level(edit("db/0001.sql"), [], "change", { ...POLICY, protected_paths: ["db"] })).toBe("high");
  });
});
