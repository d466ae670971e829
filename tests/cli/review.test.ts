import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { ciDecisionOf } from "../../src/core/run/ci-decision.js";
import { approve, ci, ciArtifact, reviewArtifact, reviewWorkspace, run } from "../../src/index.js";
import { fingerprintOf, makeProject, writeFiles } from "../support/project.js";
import { entry, SHAPES, SQUARE_BROKEN, TRIANGLE_FIX, TRIANGLE_TEST } from "../support/samples.js";

const FIX = { ...TRIANGLE_FIX, ...TRIANGLE_TEST };
const PROTECTED = { "cbc.yaml": "policy: { protected_paths: [src] }\n" };

test.each([
  ["VERIFIED", "medium", "review", null, "medium", "admitted"],
  ["VERIFIED", "medium", "review", null, "low", "held"],
  ["VERIFIED", "high", "escalate", null, "high", "admitted"],
  ["VERIFIED", "high", "escalate", "a person", "low", "admitted"],
  ["VERIFIED", "low", "escalate", null, "high", "held"],
  ["VERIFIED", "low", null, null, "high", "held"],
  ["UNPROVEN", "low", "escalate", "a person", "high", "refused"],
])("%s at %s risk, decided %s and approved by %s, under a limit of %s is %s", (...row) => {
  const [verdict, risk, decision, approvedBy, limit, outcome] = row;
  expect(ciDecisionOf({ verdict, risk, decision, approvedBy }, limit).outcome).toBe(outcome);
});

test("ci exits by the gate, and adds to the job's summary", async () => {
  const project = makeProject({ ...SHAPES, ...PROTECTED });
  const summary = project.beside("summary.md", "Earlier step\n");
  project.write(FIX);
  const held = await project.cli(["ci", "--markdown"], { env: { ...project.env, GITHUB_STEP_SUMMARY: summary } });
  expect(held).toMatchObject({ code: 5, stdout: expect.stringMatching(/^## ✋ VERIFIED, and held/) });
  expect(readFileSync(summary, "utf8")).toBe(`Earlier step\n${held.stdout}\n`);
  expect((await project.cli(["ci", "--max-risk", "high"])).code).toBe(0);

  project.write(SQUARE_BROKEN);
  const refused = await project.cli(["ci", "--json", "--max-risk", "high"]);
  expect([refused.code, refused.json().ci.outcome]).toEqual([1, "refused"]);
  expect((await project.cli(["ci", "task.yaml"])).code).toBe(2);
  await expect(ci({ ...project.options, maxRisk: "any" })).rejects.toThrow("not a level of risk");
});

test("a folder is judged as the candidate of a task, and is only read", async () => {
  const inApp = Object.fromEntries(Object.entries(SHAPES).map(([path, text]) => [`app/${path}`, text]));
  const project = makeProject({ ...inApp, "other.txt": "" });
  const task = project.beside("task.yaml", {
    prompt: "Halve it",
    workspace: "project/app",
    allowed_files: ["src", "test"],
  });
  const copy = join(project.outside, "copy");
  cpSync(join(project.root, "app"), copy, { recursive: true });
  writeFiles(copy, FIX);
  const before = fingerprintOf(copy);

  const { code, json } = await project.cli(["ci", task, copy, "--json"]);
  expect([code, json().changed_files]).toEqual([0, Object.keys(FIX)]);
  expect(fingerprintOf(copy)).toEqual(before);
  writeFiles(copy, { "extra.txt": "" });
  expect((await reviewWorkspace(task, copy, project.options)).verification.findings).toMatchObject([
    { rule: "out-of-scope", path: "extra.txt" },
  ]);
});

describe("a run's ledger", () => {
  const project = makeProject({ ...SHAPES, ...PROTECTED });
  let result;
  let written;
  beforeAll(async () => {
    project.beside("replay.json", [entry(SQUARE_BROKEN), entry(FIX)]);
    const task = { prompt: "Halve it", workspace: "project", adapter: "replay", replay_file: "replay.json" };
    result = await run(project.beside("task.yaml", task), project.options);
    written = readFileSync(result.artifacts.ledger, "utf8");
  });

  test("gives the run's result with no store, and is held until a person approves", async () => {
    expect(await reviewArtifact(result.artifacts.ledger)).toEqual(result);
    const copy = project.beside("copy.json", written);
    const env = { ...project.env, CBC_HOME: "/dev/null/none" };
    expect((await project.cli(["ci-artifact", copy], { env })).code).toBe(5);
    expect((await project.cli(["review-artifact", copy], { env })).code).toBe(0);
    await approve(result.run_id, project.options);
    expect((await ciArtifact(result.artifacts.ledger)).ci.outcome).toBe("admitted");
  });

  const last = (ledger, type) => ledger.events.findLast((event) => event.type === type);
  test.each([
    ["a lowered risk", (ledger) => (last(ledger, "decision_made").risk.level = "low"), "does not match its hash"],
    ["a removed event", (ledger) => ledger.events.splice(4, 1), "does not follow"],
    ["a cut head", (ledger) => ledger.events.shift(), "does not follow"],
    ["a cut tail", (ledger) => ledger.events.pop(), "stop before the run does"],
    ["no events", (ledger) => (ledger.events = []), "stop before the run does"],
    ["an edited prompt", (ledger) => (ledger.attempts[1].prompt += " "), "prompt of attempt 2"],
    ["an edited verdict beside the events", (ledger) => (ledger.attempts[0].verdict = "VERIFIED"), '"attempts"'],
  ])("is refused with %s", async (_, tamper, problem) => {
    const ledger = JSON.parse(written);
    tamper(ledger);
    expect((await ciArtifact(project.beside("tampered.json", ledger))).problem).toContain(problem);
  });

  test("exits 1 when it is broken, and 2 when it is no ledger", async () => {
    const codeFor = async (text) => (await project.cli(["ci-artifact", project.beside("bad.json", text)])).code;
    expect([await codeFor(written.replaceAll("Halve", "Double")), await codeFor(written.slice(0, 99))]).toEqual([1, 2]);
  });
});
