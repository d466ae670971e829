// node scripts/set-up.js --fleet && node bench/fleet/run.js [--workers 8] [--wait 15] [--rounds 3]
// Tasks a minute of one worker and of many, on Postgres and Temporal, with agents that only wait.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { events, pause, resume, submit, verifyLedger } from "../../dist/index.js";
import { startTemporal, startWorker } from "../../tests/fleet/processes.js";
import { freePort, startPostgres } from "../../tests/support/postgres.js";

const { values: flags } = parseArgs({
  options: {
    workers: { type: "string", default: "8" },
    wait: { type: "string", default: "15" },
    rounds: { type: "string", default: "3" },
  },
});
const [wait, rounds] = [Number(flags.wait), Number(flags.rounds)];

const scratch = mkdtempSync(join(tmpdir(), "cbc-fleet-"));
const repository = join(scratch, "project");
const bare = { PATH: process.env.PATH, HOME: scratch };

function makeRepository() {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", ...args], {
      cwd: repository,
      env: bare,
    });
  mkdirSync(join(repository, "tests"), { recursive: true });
  writeFileSync(join(repository, "add.sh"), "echo $(($1 - $2))\n");
  writeFileSync(join(repository, "tests/check.sh"), 'set -e\n[ "$(sh add.sh 2 3)" = 5 ]\n');
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");
}

const order = (number, seconds) => ({
  goal: `Fix addition, ${number}`,
  repository,
  verify: ["sh tests/check.sh"],
  agentCommand: `sleep ${seconds}; echo 'echo $(($1 + $2)) # ${number}' > add.sh`,
  reviewerCommand: `echo '{"decision":"approve","summary":"It adds.","concerns":[]}'`,
});

const busyMs = () => cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
const megabytesOf = ({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`])) / 1024;

/** When each of the first `count` tasks came to rest, and how much CPU the machine had used by then. */
async function completions(count, options) {
  const ends = [];
  for (let after = 0; ends.length < count; await setTimeout(250)) {
    for (const { seq, type, state, at, reason } of await events(after, options)) {
      after = seq;
      if (type !== "run_settled" && type !== "run_suspended") continue;
      assert.equal(state, "completed", reason);
      ends.push({ atMs: Date.parse(at), cpuMs: busyMs() });
    }
  }
  return ends.slice(0, count);
}

/**
 * The first round warms the workers up and, with waits of different lengths, puts them out of step, as real agents do.
 * A last one keeps all of them busy to the end. Neither is counted.
 */
async function measure(size, postgres, temporal) {
  const folder = join(scratch, `fleet-of-${size}`);
  const config = join(scratch, `fleet-of-${size}.yaml`);
  const settings = { isolation: "off", temporal: { address: temporal.address, task_queue: `of-${size}` } };
  writeFileSync(config, JSON.stringify(settings));
  const env = { ...bare, CBC_STORE: await postgres.newDatabase(), CBC_HOME: join(folder, "laptop") };
  const options = { env, config };

  await pause(options);
  for (let number = 0; number < size * (rounds + 2); number++)
    await submit({ ...order(number, wait * Math.min(1, number / size)), ...options });
  const workers = await Promise.all(
    Array.from({ length: size }, (_, number) => startWorker(join(folder, `${number}`), config, env)),
  );
  await resume(options);
  const ends = await completions(size * (rounds + 1), options);
  const megabytes = Math.max(...workers.map(megabytesOf));
  await Promise.all(workers.map((worker) => worker.signal("SIGTERM")));
  assert.equal((await verifyLedger(options)).intact, true, "the ledger verifies");

  const [first, last, tasks] = [ends[size - 1], ends.at(-1), size * rounds];
  const seconds = (last.atMs - first.atMs) / 1000;
  return { size, tasks, seconds, cpuSeconds: (last.cpuMs - first.cpuMs) / 1000, megabytes };
}

const port = await freePort();
const [postgres, temporal] = await Promise.all([startPostgres({ fsync: true }), startTemporal(scratch, port)]);
try {
  makeRepository();
  const results = [await measure(1, postgres, temporal), await measure(Number(flags.workers), postgres, temporal)];
  const rateOf = ({ tasks, seconds }) => (60 * tasks) / seconds;
  const rounded = (figure) => Number(figure.toFixed(2));
  console.table(
    results.map((result) => ({
      workers: result.size,
      "tasks counted": result.tasks,
      "tasks a minute": rounded(rateOf(result)),
      "times one worker": rounded(rateOf(result) / rateOf(results[0])),
      "s a task, beyond the wait": rounded(result.seconds / rounds - wait),
      "CPU s a task, whole machine": rounded(result.cpuSeconds / result.tasks),
      "MB a worker": Math.round(result.megabytes),
    })),
  );
} finally {
  await Promise.all([postgres.stop(), temporal.stop()]);
  rmSync(scratch, { recursive: true, force: true });
}
