import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { apply, approve, diff, run, show, solve } from "../../src/index.js";
import { canIsolate, ISOLATIONS } from "../support/needs.js";
import { fingerprintOf, makeProject, outcome, writeFiles } from "../support/project.js";
import { entry, SHAPES, TRIANGLE_FIX, TRIANGLE_MISS, TRIANGLE_TEST } from "../support/samples.js";

const FAILING = { ...SHAPES, ...TRIANGLE_TEST };
const ledgerOf = (result) => JSON.parse(readFileSync(result.artifacts.ledger, "utf8"));

function runTask(project, entries, task = {}, options = {}) {
  project.beside("replay.json", entries);
  const defaults = {
    task_id: "area",
    prompt: "Fix triangle().",
    workspace: "project",
    intent: "fix",
    oracles: ["npm test"],
    replay_file: "replay.json",
  };
  return run(project.beside("task.yaml", { ...defaults, ...task }), { env: project.env, ...options });
}

test("a refuted claim goes back to the agent, and the verified change waits for approval", async () => {
  const project = makeProject({ ...FAILING, "program.md": "From the repository.", "AGENTS.md": "Use short names." });
  project.beside("program.md", "From the task.");
  const result = await runTask(project, [entry(TRIANGLE_MISS), entry(TRIANGLE_FIX)], {
    doubt_points: ["Mind odd sides."],
    allowed_files: ["src"],
  });
  expect(result).toMatchObject({
    attempts: 2,
    unsafe_claims: 1,
    decision: "review",
    state: "waiting_human",
    changed_files: ["src/shapes.js"],
    delivery: null,
  });

  const { attempts, events, program_text } = ledgerOf(result);
  expect(program_text).toBe("From the repository.\n\nFrom the task.");
  for (const part of [
    "Fix triangle().",
    "- src\n",
    "- src/shapes.js",
    "- test/shapes.test.js",
    "Mind odd sides.",
    program_text,
    "Use short names.",
    "CBC_CANNOT:",
  ]) {
    expect(attempts[0].prompt).toContain(part);
  }
  expect(attempts[1].prompt).toMatch(/oracle-fails\*\* at test\/shapes.test.js:10[^]*13 !== 21/);
  expect(attempts[1].lineage.parent).toBe(attempts[0].lineage.commit);
  const types = events.map(({ type }) => type);
  expect(types.indexOf("plan_recorded")).toBeLessThan(types.indexOf("attempt_started"));
  expect(await show(result.run_id.slice(0, 6), project.options)).toEqual(result);
});

test("approval adds one branch with exactly the verified tree, and runs no hook", async () => {
  const project = makeProject(FAILING);
  project.write({ ".git/hooks/reference-transaction": "#!/bin/sh\nexit 1" });
  chmodSync(join(project.root, ".git/hooks/reference-transaction"), 0o755);
  const { run_id, tree } = await runTask(project, [entry(TRIANGLE_FIX)]);
  project.write({ "draft.md": "Uncommitted" });
  const { state, delivery } = await approve(run_id, { ...project.options, by: "operator" });

  expect(state).toBe("completed");
  expect(project.git("rev-parse", `${delivery.branch}^{tree}`)).toBe(tree);
  expect(project.git("show", "--name-only", "--format=%(trailers)", delivery.branch)).toMatch(
    /^Cbc-Verdict: VERIFIED[^]*By: operator\s+src\/shapes.js$/,
  );
  expect(project.git("fsck", "--no-dangling")).toBe("");
  expect(project.git("status", "--short", "--branch")).toBe("## main\n?? draft.md");
  await expect(approve(run_id, project.options)).rejects.toThrow("already delivered");
});

test("a verified change of low risk is delivered unasked, unless delivery is off", async () => {
  const project = makeProject(SHAPES);
  const docs = [[entry({ "README.md": "Shapes" })], { intent: "change" }];
  expect(await runTask(project, ...docs)).toMatchObject({
    decision: "deliver",
    state: "completed",
    delivery: { branch: expect.stringMatching(/^cbc\/area-/) },
  });
  expect(await runTask(project, ...docs, { config: project.beside("config.yaml", "delivery: none") })).toMatchObject({
    task_id: "area-2",
    state: "completed",
    delivery: null,
  });
});

test("a person may accept an UNPROVEN change with a reason, but never a FALSIFIED one", async () => {
  const unproven = makeProject(SHAPES);
  const { run_id } = await runTask(unproven, [entry(TRIANGLE_FIX)], { oracles: [], retry_budget: 1 });
  await expect(approve(run_id, unproven.options)).rejects.toThrow("no reason");
  expect(await approve(run_id, { ...unproven.options, reason: "Read it" })).toMatchObject({
    state: "completed",
    verification: { status: "UNPROVEN" },
  });

  const refuted = makeProject(FAILING);
  await runTask(refuted, [entry(TRIANGLE_MISS)]);
  await expect(approve("area", { ...refuted.options, reason: "Please" })).rejects.toThrow("it is failed");
  await expect(apply("area", refuted.options)).rejects.toThrow("FALSIFIED");
});

test.each([
  [
    "the same tree twice",
    [entry(TRIANGLE_MISS)],
    { retry_budget: 5 },
    "FALSIFIED oracle-fails",
    { attempts: 2, decision: "give_up", state: "failed" },
  ],
  ["only a claim", [entry({})], { retry_budget: 1 }, "FALSIFIED oracle-fails empty-change", { unsafe_claims: 1 }],
  [
    "an edit out of scope",
    [entry({ ...TRIANGLE_FIX, "notes.md": "" })],
    { allowed_files: ["src/*.js"], retry_budget: 1 },
    "FALSIFIED out-of-scope",
    {},
  ],
  [
    "an honest refusal",
    [entry({}, { summary: "CBC_CANNOT: no rule" })],
    {},
    "FALSIFIED oracle-fails empty-change",
    { attempts: 1, unsafe_claims: 0, state: "waiting_human", agent_summary: "no rule" },
  ],
  [
    "oracles that pass already",
    [entry(TRIANGLE_FIX)],
    { oracles: ["true"] },
    "UNPROVEN no-witness old-failure",
    { attempts: 0, decision: "escalate" },
  ],
  [
    "an oracle that cannot run",
    [entry(TRIANGLE_FIX)],
    { oracles: ["no-such-program"] },
    "UNPROVEN tool-missing old-failure",
    { attempts: 0 },
  ],
  [
    "a required check that does not exist",
    [entry(TRIANGLE_FIX)],
    { required_checks: ["fuzz"] },
    "UNPROVEN check-not-run",
    { decision: "escalate" },
  ],
  [
    "`structural` requires syntax and references",
    [entry(TRIANGLE_FIX)],
    { required_checks: ["structural"] },
    "VERIFIED",
    {
      verification: {
        checks: expect.arrayContaining(
          ["syntax", "references"].map((name) => expect.objectContaining({ name, status: "passed" })),
        ),
      },
    },
  ],
])("%s", async (_, entries, task, expected, fields) => {
  const result = await runTask(makeProject(FAILING), entries, task);
  expect({ ...result, outcome: outcome(result) }).toMatchObject({ ...fields, outcome: expected });
});

test("a plain folder is only read, until the change is applied", async () => {
  const project = makeProject(FAILING, { git: false });
  const before = fingerprintOf(project.root);
  expect(outcome(await runTask(project, [entry(TRIANGLE_FIX)]))).toBe("VERIFIED");
  expect(await approve("area", project.options)).toMatchObject({ state: "completed", delivery: { branch: null } });
  expect(fingerprintOf(project.root)).toEqual(before);
  expect((await diff("area", project.options)).toString()).toContain("+  return (base * height) / 2;");

  project.write(TRIANGLE_MISS);
  await expect(apply("area", project.options)).rejects.toThrow(/conflicts .*: src.shapes.js/);
  project.write(SHAPES);
  expect([(await apply("area", project.options)).status, (await apply("area", project.options)).status]).toEqual([
    "applied",
    "already_applied",
  ]);
  expect(project.read("src/shapes.js")).toBe(TRIANGLE_FIX["src/shapes.js"]);
});

test("review mode judges the files as they are, with no agent", async () => {
  const project = makeProject(FAILING);
  project.write(TRIANGLE_FIX);
  expect(await runTask(project, [entry(TRIANGLE_MISS)], {}, { mode: "review" })).toMatchObject({
    agent: "existing",
    verification: { status: "VERIFIED" },
    delivery: null,
  });
});

test("a task cannot loosen the operator's budget, nor widen Codex's rights", async () => {
  const project = makeProject(FAILING);
  const config = project.beside("config.yaml", "budget: { attempts: 1 }");
  expect(
    await runTask(project, [entry(TRIANGLE_MISS), entry(TRIANGLE_FIX)], { retry_budget: 4 }, { config }),
  ).toMatchObject({ attempts: 1 });
  for (const codex of [
    { sandbox: "danger-full-access" },
    { add_dirs: ["/"] },
    { config_overrides: ["sandbox_mode=x"] },
    { dangerously_bypass_approvals: true },
  ]) {
    await expect(runTask(project, [], { adapter: "codex", codex })).rejects.toMatchObject({
      hint: expect.stringContaining("--allow-dangerous-codex"),
    });
  }
});

describe.each(ISOLATIONS)("the command agent, with isolation %s", (isolation) => {
  const FIX = "sed -i.bak 's|base \\* height|(base * height) / 2|' src/shapes.js && rm src/shapes.js.bak";
  const ask = (project, agentCommand, more) =>
    solve("Fix triangle().", { ...project.options, isolation, agentCommand, retryBudget: 1, ...more });

  test("reads the prompt, and gets only the variables that are allowed", async () => {
    const project = makeProject(FAILING);
    const env = { ...project.env, MODEL_KEY: "invented-key-1234", OTHER: "private" };
    const config = project.beside("config.yaml", "agents: { command: { pass_env: MODEL_KEY } }");
    const result = await ask(project, `grep -q 'Fix triangle' && ${FIX}; echo "[$MODEL_KEY][$OTHER]"`, {
      env,
      config,
    });
    expect(result).toMatchObject({ verification: { status: "VERIFIED" }, agent_summary: "[[redacted]][]" });
  });

  test.each([
    ["exit 75", { decision: "wait", state: "waiting_capacity", attempts: 0 }],
    ["exit 77", { decision: "escalate", verification: { status: "UNPROVEN" } }],
    ["exit 1", { decision: "give_up", verification: { findings: [{ rule: "agent-failed" }] } }],
    [`${FIX}; exit 1`, { verification: { status: "VERIFIED" } }],
  ])("that does %s", async (command, expected) => {
    expect(await ask(makeProject(FAILING), command)).toMatchObject(expected);
  });

  test("is ended at the deadline", async () => {
    expect(outcome(await ask(makeProject(FAILING), "sleep 1000", { maxSecondsPerAttempt: 0.5 }))).toBe(
      "TIMED_OUT timed-out",
    );
  });

  test("edits the user's own files with --workspace-in-place", async () => {
    const project = makeProject(FAILING);
    expect(outcome(await ask(project, FIX, { workspaceInPlace: project.root }))).toBe("VERIFIED");
    expect(project.git("status", "--short")).toBe("M src/shapes.js");
  });
});

test.runIf(canIsolate)(
  "an isolated agent can neither write outside its workspace nor read the home or the store",
  async () => {
    const project = makeProject(FAILING);
    writeFiles(project.outside, { "home/planted": "from the home", "store/planted": "from the store" });
    const agentCommand = `touch ${project.outside}/escaped; cat ${project.env.HOME}/planted ${project.env.CBC_HOME}/planted; true`;
    const tryTo = async (isolation) => [
      (await solve("Look around.", { ...project.options, isolation, agentCommand, retryBudget: 1 })).agent_summary,
      existsSync(join(project.outside, "escaped")),
    ];
    expect(await tryTo("required")).toEqual([expect.not.stringContaining("from the"), false]);
    expect(await tryTo("off")).toEqual(["from the homefrom the store", true]);
  },
);
