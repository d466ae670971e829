// node bench/soak/run.js [--tasks 200] [--workers 3] [--isolation off] [--seed 1]
// Works a queue with several processes while killing them at random, then checks that nothing was lost or done twice.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { events, status, submit, verifyLedger } from "../../dist/index.js";

const { values: flags } = parseArgs({
  options: {
    tasks: { type: "string", default: "200" },
    workers: { type: "string", default: "3" },
    isolation: { type: "string", default: "off" },
    seed: { type: "string", default: "1" },
  },
});
const tasks = Number(flags.tasks);
/** A kill for every so many events, on average. It does not depend on the machine's speed. */
const EVENTS_PER_KILL = 70;

let seed = Number(flags.seed);
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const scratch = mkdtempSync(join(tmpdir(), "cbc-soak-"));
const env = { PATH: process.env.PATH, HOME: scratch, CBC_HOME: join(scratch, "store") };
const repositories = ["one", "two"].map((name) => join(scratch, name));
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", ...args], {
    cwd,
    env,
    encoding: "utf8",
  });

function makeRepository(folder) {
  mkdirSync(join(folder, "tests"), { recursive: true });
  writeFileSync(join(folder, "add.sh"), "echo $(($1 - $2))\n");
  writeFileSync(join(folder, "tests/check.sh"), 'set -e\n[ "$(sh add.sh 2 3)" = 5 ]\n');
  git(folder, "init", "--quiet");
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--message=Start");
}

/** Every task is reviewed. One in four needs a second attempt, and one in ten has two candidates an attempt. */
function order(number) {
  const sign = number % 4 === 0 ? `$([ $CBC_ATTEMPT = 1 ] && echo '*' || echo +)` : "+";
  return {
    goal: `Fix addition, ${number}`,
    repository: repositories[number % 2],
    verify: ["sh tests/check.sh"],
    agentCommand: `sleep 0.05; printf 'echo $(($1 %s $2)) # ${number}\\n' "${sign}" > add.sh`,
    reviewerCommand: `echo '{"decision":"approve","summary":"It adds.","concerns":[]}'`,
    candidates: number % 10 === 0 ? 2 : 1,
    isolation: flags.isolation,
    env,
  };
}

const cbc = fileURLToPath(new URL("../../bin/cbc.js", import.meta.url));
const faults = [];
function startWorker() {
  const worker = spawn(process.execPath, [cbc, "run"], { env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  let said = "";
  worker.stderr.on("data", (chunk) => (said = (said + chunk).slice(-2000)));
  worker.ended = once(worker, "exit").then(([code]) => code !== null && code !== 130 && faults.push(said));
  return worker;
}

async function workUnderFire() {
  const workers = Array.from({ length: Number(flags.workers) }, startWorker);
  const ledger = [];
  let kills = 0;
  let due = 2 * tasks + EVENTS_PER_KILL;
  for (let open = tasks; open > 0 && faults.length === 0; await sleep(20 + random() * 60)) {
    const { counts } = await status({ env, limit: 1 });
    open = (counts.queued ?? 0) + (counts.running ?? 0);
    ledger.push(...(await events(ledger.length, { env, limit: 1e9 })));
    if (ledger.length < due) continue;
    due += random() * 2 * EVENTS_PER_KILL;
    // Half of the kills take git's processes too, as a power cut would.
    const victim = Math.floor(random() * workers.length);
    process.kill(workers[victim].pid * (random() < 0.5 ? -1 : 1), "SIGKILL");
    await workers[victim].ended;
    workers[victim] = startWorker();
    kills++;
  }
  for (const worker of workers) worker.kill("SIGTERM");
  await Promise.all(workers.map(({ ended }) => ended));
  return { kills, ledger };
}

function orphans() {
  const own = execFileSync("ps", ["axwwe", "-o", "command="], { encoding: "utf8", maxBuffer: 2 ** 28 }).split("\n");
  return own.filter((line) => line.includes("CBC_PROCESS=") && line.includes(scratch));
}

try {
  repositories.forEach(makeRepository);
  for (let number = 0; number < tasks; number++) await submit(order(number));
  const { kills, ledger } = await workUnderFire();
  assert.deepEqual(faults, [], "no worker fails by itself");

  const { tasks: rows } = await status({ env, limit: tasks });
  assert.deepEqual(
    rows.filter(({ state }) => state !== "completed"),
    [],
    "every task is completed",
  );
  const of = (type) => ledger.filter((event) => event.type === type);
  const delivered = of("change_delivered");
  assert.equal(new Set(delivered.map(({ task_id }) => task_id)).size, tasks, "none is lost");
  assert.equal(delivered.length, tasks, "none is delivered twice");
  assert.deepEqual(
    repositories
      .flatMap((folder) =>
        git(folder, "for-each-ref", "--format=%(refname:short) %(objectname) %(tree)", "refs/heads/cbc")
          .trim()
          .split("\n"),
      )
      .sort(),
    delivered.map(({ branch, commit, tree }) => `${branch} ${commit} ${tree}`).sort(),
    "the branches are those of the ledger",
  );
  const calls = [...of("agent_finished"), ...of("review_finished")].map(
    (event) => `${event.run_id} ${event.type} ${event.attempt} ${event.lane}`,
  );
  assert.equal(new Set(calls).size, calls.length, "no finished call is repeated");
  assert.equal((await verifyLedger({ env })).intact, true, "the ledger verifies");
  assert.deepEqual(orphans(), [], "no process is left");
  for (const folder of repositories) git(folder, "fsck", "--no-dangling");

  console.table({
    tasks,
    workers: Number(flags.workers),
    SIGKILLs: kills,
    "runs taken up after a crash": of("run_resumed").length,
    delivered: delivered.length,
    events: ledger.length,
  });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
