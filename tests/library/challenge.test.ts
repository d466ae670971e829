import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  approve,
  attestation,
  ci,
  markdownOf,
  reject,
  release,
  report,
  reviewArtifact,
  solve,
  verify,
  verifyLedger,
} from "../../src/index.js";
import { withSession } from "../../src/library/session/session.js";
import { ISOLATIONS } from "../support/needs.js";
import { outcome, startCli } from "../support/project.js";
import { APPROVE, adding, CHECK, FIX, MISS, shellProject, until } from "../support/shell-project.js";

const GOAL = "add.sh must add any two whole numbers";
/** Right for the project's own test, and wrong for a negative number. */
const NARROW = adding("${1#-} + $2");
const testing = (name, given, wanted) => `echo '[ "$(sh add.sh ${given})" = ${wanted} ]' > tests/challenge_${name}.sh`;
const CHALLENGE = `${testing("negative", "-1 3", 2)}; ${testing("zero", "4 0", 4)}`;
const WRONG_CHALLENGE = `${testing("wrong", "1 1", 11)}; ${testing("zero", "4 0", 4)}`;
const inTurn = (...scripts) =>
  `case $CBC_ATTEMPT in ${scripts.map((script, at) => `${at + 1 < scripts.length ? at + 1 : "*"}) ${script};;`).join(" ")} esac`;

const crewOf = (project, builder, challenger, reviewer = APPROVE) => ({
  ...project.crew(builder, reviewer),
  challengerCommand: project.crew(challenger).agentCommand,
});
const solving = (project, ...crew) => solve(GOAL, crewOf(project, ...crew));
const timesCalled = (project, role) => project.calls().filter((call) => call.startsWith(role)).length;

test("a failure goes back to the builder, and the challenger, who works beside it, is asked once", async () => {
  const project = shellProject({}, { "AGENTS.md": "Keep it POSIX.\n" });
  const afterBuilder = `until grep -q builder ${project.outside}/calls; do sleep 0.05; done`;
  const result = await solving(project, inTurn(NARROW, FIX), `${afterBuilder}; ${CHALLENGE}; ${FIX}`);
  expect(result).toMatchObject({
    state: "completed",
    attempts: 2,
    unsafe_claims: 0,
    changed_files: ["add.sh"],
    challenge: {
      tests: [
        { name: "challenge_negative.sh", kind: "goal", passed: true },
        { name: "challenge_zero.sh", kind: "keep", passed: true },
      ],
      dropped: [{ path: "add.sh", reason: "it is not a test file" }],
    },
  });
  expect(project.calls().sort()).toEqual(["builder 1.1", "builder 2.1", "challenger 0.1", "reviewer 2.1"]);
  expect(project.promptOf("challenger 0.1")).toMatch(/any two whole[^]*sibling[^]*tests\/check.sh[^]*Keep it POSIX/);
  expect(project.promptOf("builder 2.1")).toMatch(/challenge-fails[^]*add.sh -1 3[^]*CBC_DISPUTE/);
  expect(await verifyLedger(project.options)).toMatchObject({ intact: true });
  expect(await reviewArtifact(result.artifacts.ledger)).toMatchObject({ challenge: result.challenge });
});

test("a disputed test waits for a person, who can add the tests that pass", async () => {
  const project = shellProject();
  const dispute = "echo 'CBC_DISPUTE: challenge_wrong.sh: one and one are two'";
  const result = await solving(project, inTurn(FIX, dispute), WRONG_CHALLENGE);
  expect(outcome(result)).toBe("VERIFIED challenge-fails");
  expect(result).toMatchObject({ state: "waiting_human", attempts: 2, delivery: null, review: null });
  expect(result.decision_reason).toContain("which the agent disputes");
  for (const view of [markdownOf(result), await report(result.run_id, project.options)])
    expect(view).toMatch(/add.sh 1 1[^]*disputes it[^]*one and one are two/);

  const approved = await approve(result.run_id, { ...project.options, keepTests: true });
  expect(approved).toMatchObject({
    state: "completed",
    attempts: 2,
    changed_files: ["add.sh", "tests/challenge_zero.sh"],
    challenge: { kept: 1, keepable: 0 },
  });
  expect(project.git("rev-parse", `${approved.delivery.branch}^{tree}`)).toBe(approved.tree);
  const { payload } = await attestation(result.run_id, project.options);
  expect(JSON.parse(atob(payload)).subject[0].digest.gitTree).toBe(approved.tree);
});

test("where retries end worse, the earlier verified tree waits, and a later run asks no challenger again", async () => {
  const project = shellProject({ remediate: true, diagnose_after: 0 });
  const result = await solving(project, inTurn(FIX, MISS, "echo 'echo 11' > add.sh"), WRONG_CHALLENGE);
  expect(outcome(result)).toBe("VERIFIED challenge-fails");
  expect(result).toMatchObject({ state: "waiting_human", attempts: 3, next_run_id: null });
  expect(result.decision_reason).toMatch(/^attempt 1 is verified but fails 1 challenge test, and attempt 3 ended/);
  expect(readFileSync(result.artifacts.patch, "utf8")).toContain("+echo $(($1 + $2))");

  await reject(result.run_id, project.options);
  await release(result.run_id, project.options);
  expect(await project.drain()).toMatchObject([{ state: "waiting_human", challenge: { call: null } }]);
  expect(timesCalled(project, "challenger")).toBe(1);
});

test("an interrupt in a retry keeps the verified tree, which a person can then approve", async () => {
  const project = shellProject();
  const stop = new AbortController();
  const onEvent = ({ type, attempt }) => type === "attempt_started" && attempt === 2 && stop.abort();
  const options = { ...crewOf(project, inTurn(FIX, "sleep 60"), WRONG_CHALLENGE), onEvent, signal: stop.signal };
  const result = await solve(GOAL, options);
  expect(result).toMatchObject({ state: "waiting_human", verification: { status: "VERIFIED" } });
  expect(await approve(result.run_id, project.options)).toMatchObject({ state: "completed", tree: result.tree });
});

test("the gearbox prefers the candidate that passes more, and the first VERIFIED one does not end the others", async () => {
  const project = shellProject();
  const later = `until grep -q challenge-run ${project.outside}/calls; do sleep 0.05; done; echo '# Adds.' > notes.sh`;
  const onEvent = ({ type }) => type === "challenge_run" && project.beside("calls", "challenge-run\n");
  const crew = crewOf(project, `if [ $CBC_LANE = 1 ]; then ${NARROW}; else ${later}; ${FIX}; fi`, CHALLENGE);
  expect(await solve(GOAL, { ...crew, candidates: 2, firstVerified: true, onEvent })).toMatchObject({
    attempts: 1,
    candidates: [{ verdict: "VERIFIED" }, { verdict: "VERIFIED", selected: true }],
  });
});

test.each([
  ["has no capacity", "exit 75", "no capacity"],
  ["cannot be started", "no-such-program", "could not be run"],
  ["passes its own deadline", "sleep 60", "timed out", { challenge_seconds: 1 }],
  ["writes nothing usable", "echo 'exit 0' > tests/data.txt", "none is usable"],
])("a challenger that %s is listed as not checked", async (_, challenger, why, budget = {}) => {
  const result = await solving(shellProject({ budget }), FIX, challenger);
  expect(result).toMatchObject({ state: "completed", challenge: { problem: expect.stringContaining(why) } });
  expect(result.verification.not_checked.at(-1)).toContain(why);
});

test("a kill calls the challenger again only if it was at work", async () => {
  const project = shellProject();
  const [first, second] = ["first", "second"].map((name) => `${project.outside}/${name}`);
  const hangOnce = (flag) => `[ -e ${flag} ] || { touch ${flag}; sleep 60; }`;
  const crew = crewOf(project, inTurn(NARROW, `${hangOnce(second)}; ${FIX}`), `${hangOnce(first)}; ${CHALLENGE}`);
  const args = [
    ...["solve", GOAL, "--verify", CHECK, "--isolation", "off", "--json", "--reviewer", "none"],
    ...["--agent-command", crew.agentCommand, "--challenger-command", crew.challengerCommand],
  ];
  for (const flag of [first, second]) {
    const { child, finished } = startCli(args, { cwd: project.root, env: project.env });
    await until(() => existsSync(flag));
    child.kill("SIGKILL");
    await finished;
  }
  expect((await project.cli(args)).json()).toMatchObject({ attempts: 2, challenge: { keepable: 2 } });
  expect(timesCalled(project, "challenger")).toBe(2);
});

test.each(ISOLATIONS)("nothing of the change reaches the challenger, with isolation %s", async (isolation) => {
  const project = shellProject({ checks: CHECK });
  const base = project.git("rev-parse", "HEAD");
  project.commit({ "add.sh": "echo $((${1#-} + $2)) # committed-mark\n" });
  project.write({ "notes.txt": "uncommitted-mark\n" });
  const everything =
    "{ cat; env; git log --all -p; git cat-file --batch-all-objects --batch; grep -r '' . --exclude-dir=.git; }";
  // Written in place, the file would be among those that grep reads, and grow past the limit.
  const challengerCommand = `${everything} | tr -cd '[:print:]\\n' > $TMPDIR/seen; mv $TMPDIR/seen tests/seen.txt; ${CHALLENGE}`;
  const result = await verify({ ...project.options, isolation, base, goal: GOAL, challengerCommand });
  expect(outcome(result)).toMatch(/^VERIFIED challenge-fails/);

  const { events } = JSON.parse(readFileSync(result.artifacts.ledger, "utf8"));
  const { blob } = events.find(({ files }) => files).files.find(({ path }) => path === "tests/seen.txt");
  const seen = await withSession(project.options, ({ store }) => store.getBlob(blob));
  expect(seen).toMatch(new RegExp(`${GOAL}[^]*CBC_ROLE=challenger[^]*${base} commit[^]*\\$1 - \\$2`));
  expect(seen).not.toContain("committed-mark");
});

test("verify calls only a challenger that is named, and once for a goal and a base; CI holds a failure at any limit", async () => {
  const project = shellProject({ checks: CHECK });
  project.write({ "add.sh": "echo $((${1#-} + $2))\n" });
  const { challengerCommand } = crewOf(project, "", CHALLENGE);
  const options = { ...project.options, goal: GOAL };
  expect(await verify(options)).toMatchObject({ goal: GOAL, challenge: null });
  await expect(verify({ ...project.options, challengerCommand })).rejects.toThrow("needs a goal");

  expect(await ci({ ...options, challengerCommand, maxRisk: "high" })).toMatchObject({
    verification: { status: "VERIFIED" },
    ci: { outcome: "held" },
  });
  project.write({ "add.sh": "echo $(($1 + $2))\n" });
  expect(await ci({ ...options, challengerCommand })).toMatchObject({ ci: { outcome: "admitted" } });
  expect(timesCalled(project, "challenger")).toBe(1);

  const pull_request = { number: 1, head: { sha: "abc" }, title: "Add negative numbers", body: "They were wrong." };
  const env = { ...project.env, GITHUB_EVENT_PATH: project.beside("event.json", { pull_request }) };
  await ci({ ...project.options, env, challengerCommand });
  expect(project.promptOf("challenger 0.1")).toContain("Add negative numbers\n\nThey were wrong.");
});
