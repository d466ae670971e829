import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { StoreError } from "../../src/core/errors.js";
import { events, reviewArtifact, show, status, verifyLedger } from "../../src/index.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { canIsolate, isThorough } from "../support/needs.js";
import { processesWith, startCli } from "../support/project.js";
import { APPROVE, CHECK, FIX, MISS, shellProject, until } from "../support/shell-project.js";

const SECOND_TIME_RIGHT = `if [ $CBC_ATTEMPT = 1 ]; then ${MISS}; else ${FIX}; fi`;

test("stopped after any event of a full task, the engine goes on to the same outcome", async () => {
  async function outcomeWithStopAt(count) {
    const project = shellProject();
    const { task_id } = await project.submit(SECOND_TIME_RIGHT, APPROVE);
    const seen = [];
    // As after a crash, nothing more is written.
    const onEvent = ({ type }) => {
      if (seen.length < count && seen.push(type) === count) throw new StoreError("stopped", "");
    };
    const wasStopped = await project.drain({ onEvent }).then(
      () => false,
      () => true,
    );
    await project.drain();
    const { state, attempts, tree, decision, unsafe_claims, delivery } = await show(task_id, project.options);
    const outcome = {
      ...{ state, attempts, tree, decision, unsafe_claims },
      calls: project.calls(),
      delivered: project
        .branches()
        .map((branch) => [branch === delivery.branch, project.git("rev-parse", `${branch}^{tree}`)]),
      intact: (await verifyLedger(project.options)).intact,
    };
    return { seen, wasStopped, outcome };
  }

  const whole = await outcomeWithStopAt(Number.POSITIVE_INFINITY);
  expect(whole.outcome).toMatchObject({
    state: "completed",
    attempts: 2,
    calls: ["builder 1.1", "builder 2.1", "reviewer 2.1"],
    delivered: [[true, whole.outcome.tree]],
    intact: true,
  });
  expect(whole.seen).toEqual(expect.arrayContaining(["review_finished", "delivery_started", "change_delivered"]));
  for (const [index, type] of whole.seen.entries()) {
    if (!isThorough && whole.seen.lastIndexOf(type) > index) continue;
    const { wasStopped, outcome } = await outcomeWithStopAt(index + 1);
    expect({ after: type, wasStopped, ...outcome }).toEqual({ after: type, wasStopped: true, ...whole.outcome });
  }
}, 600_000);

describe("after kill -9", () => {
  async function killedInSecondAttempt(project, start) {
    const mark = `sleep 9${Math.floor(Math.random() * 1e6)}`;
    const flag = join(project.outside, "flag");
    const { agentCommand } = project.crew(
      `if [ $CBC_ATTEMPT = 1 ]; then ${MISS}; elif [ -e ${flag} ]; then ${FIX}; else touch ${flag}; setsid ${mark} & ${mark}; fi`,
    );
    const args = await start(["--agent-command", agentCommand, "--verify", CHECK, "--isolation", "off"]);
    const { child, finished } = startCli(args, { cwd: project.root, env: project.env });
    const sleepers = () => processesWith(mark).filter((line) => line.startsWith("sleep"));
    await until(() => sleepers().length === 2);
    child.kill("SIGKILL");
    await finished;
    expect(sleepers()).toHaveLength(2);
    return { args, sleepers };
  }

  test("the next worker ends the orphans, and repeats no finished call", async () => {
    const project = shellProject();
    const { sleepers } = await killedInSecondAttempt(project, async (flags) => {
      await project.cli(["submit", "--goal", "Fix addition", ...flags]);
      return ["run", "--once"];
    });
    expect((await project.cli(["status"])).stdout).toContain("its process died");

    const [result] = await project.drain();
    expect(result).toMatchObject({ state: "waiting_human", attempts: 2, verification: { status: "VERIFIED" } });
    expect(project.calls()).toEqual(["builder 1.1", "builder 2.1", "builder 2.1"]);
    expect(sleepers()).toEqual([]);
    expect(await reviewArtifact(result.artifacts.ledger)).toMatchObject({ run_id: result.run_id });
  });

  test("the same command goes on with its own run", async () => {
    const project = shellProject();
    const { args, sleepers } = await killedInSecondAttempt(project, async (flags) => [
      "solve",
      "Fix addition",
      ...flags,
    ]);
    expect((await project.cli(args)).code).toBe(0);
    expect((await status(project.options)).tasks).toMatchObject([{ state: "waiting_human", attempts: 2 }]);
    expect(sleepers()).toEqual([]);
  });
});

test("a run that kills every worker is set aside as stuck", async () => {
  const project = shellProject();
  await project.submit(FIX);
  const onEvent = ({ type }) => {
    if (type === "check_started") throw new StoreError("stopped", "");
  };
  for (let crash = 0; crash < 5; crash++) await expect(project.drain({ onEvent })).rejects.toThrow("stopped");
  expect(await project.drain()).toMatchObject([
    { state: "waiting_human", state_reason: expect.stringContaining("stuck") },
  ]);
});

test("a damaged database gives a clear error, and is left as it is", async () => {
  const project = shellProject();
  // From another process, so that the whole ledger is in this one file when that has ended.
  await project.cli(["submit", "--goal", "Fix addition", "--agent-command", FIX, "--verify", CHECK]);
  const file = join(project.env.CBC_HOME, "ledger.db");
  const whole = readFileSync(file);
  for (const damaged of [
    Buffer.from(whole).fill(7, 0, 100),
    Buffer.from(whole).fill(7, 4096),
    whole.subarray(0, 5000),
  ]) {
    writeFileSync(file, damaged);
    const { code, stderr } = await project.cli(["run", "--once"]);
    expect({ code, stderr }).toEqual({
      code: 2,
      stderr: expect.stringMatching(/^error: the ledger .* is damaged.*\nhint: .*backup.*\n$/),
    });
    expect(readFileSync(file).equals(damaged)).toBe(true);
  }
  writeFileSync(file, whole);
  expect(await project.drain()).toMatchObject([{ verification: { status: "VERIFIED" } }]);
});

test("a locked database gives a clear error, and can still be read", async () => {
  const project = shellProject();
  await project.submit(FIX);
  const other = openDatabase(join(project.env.CBC_HOME, "ledger.db"));
  other.script("BEGIN IMMEDIATE");
  const { code, stderr } = await project.cli(["run", "--once"]);
  expect({ code, stderr }).toEqual({
    code: 2,
    stderr: expect.stringMatching(/^error: the ledger .* is locked.*\nhint: .*\n$/),
  });
  expect((await status(project.options)).tasks).toMatchObject([{ state: "queued" }]);
  other.close();
  expect(await events(0, project.options)).toHaveLength(2);
});

test.runIf(canIsolate)("a full disk gives a clear error, and the task goes on once there is room", () => {
  const project = shellProject();
  const { agentCommand } = project.crew(
    `if [ $CBC_ATTEMPT = 1 ]; then ${MISS}; else ${FIX}; [ -e $FULL.once ] || { touch $FULL.once; cat /dev/zero > $FULL; }; fi; true`.replaceAll(
      "$FULL",
      `${project.env.CBC_HOME}/filler`,
    ),
  );
  const script = `cbc() { "${process.execPath}" "${PACKAGE_ROOT}/bin/cbc.js" "$@"; }
    cbc submit --goal "Fix addition" --verify "${CHECK}" --isolation off --agent-command "$AGENT" >/dev/null
    cbc run --once 2>&1 | tail -2
    cbc pause 2>&1
    rm "$CBC_HOME/filler"
    cbc run --once 2>/dev/null | grep Fix
    cbc ledger verify >/dev/null && echo intact`;
  // The store is a small file system of its own.
  const mounts = ["--dev-bind", "/", "/", "--size", `${8 * 2 ** 20}`, "--tmpfs", project.env.CBC_HOME];
  const { stdout } = spawnSync("bwrap", [...mounts, "sh", "-c", script], {
    cwd: project.root,
    env: { ...project.env, AGENT: agentCommand },
    encoding: "utf8",
  });
  expect(stdout).toMatch(/^(error: .*\nhint: .*room.*\n){2}\w+ {2}Fix addition: waiting for you\nintact\n$/);
  expect(project.calls().filter((call) => call === "builder 1.1")).toHaveLength(1);
});
