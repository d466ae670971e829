// Takes batches of scenarios from a mailbox folder, and answers each scenario with a line of JSON.
// src/checks/behaviour/harness.ts is the other end.
const { existsSync, readFileSync, writeSync } = require("node:fs");
const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { compile } = require("./modules.cjs");
const { install } = require("./guard.cjs");
const { imitate, leaveOut } = require("./runner.cjs");
const { play } = require("./scenario.cjs");

const MAX_POLL_MS = 20;
// Taken out, so that the code sees a program that was given no arguments.
const [mailbox] = process.argv.splice(2);
const job = JSON.parse(readFileSync(join(mailbox, "job.json"), "utf8"));

function send(message) {
  const line = Buffer.from(`\n${job.marker}${JSON.stringify(message)}\n`);
  for (let sent = 0; sent < line.length; ) {
    try {
      sent += writeSync(1, line, sent);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

async function serve() {
  const load = await compile(job);
  if (job.underTest) imitate(job);
  else if (job.underTest === null) leaveOut(job);
  if (!job.trusted) install();
  send({ failures: (await load()).failures });
  for (let number = 0; ; number++) {
    const file = join(mailbox, `${number}.json`);
    for (let waits = 0; !existsSync(file); waits++) await sleep(Math.min(MAX_POLL_MS, 1 + waits / 4));
    const { scenarios, fresh, seconds, interrupt } = JSON.parse(readFileSync(file, "utf8"));
    const limit = { ms: seconds * 1000, interrupt };
    let modules = null;
    for (const scenario of scenarios) {
      if (fresh || !modules) modules = await load();
      const outcome = await play(scenario, modules, job, limit);
      // Where one input is slow, many are.
      if (!fresh && outcome.steps.at(-1)?.ending === "hung") limit.ms = seconds * 250;
      send(outcome);
    }
  }
}

// What a call leaves behind may fail long after its result was seen.
for (const event of ["unhandledRejection", "uncaughtException"]) process.on(event, () => {});

serve().catch((error) => {
  writeSync(2, `${error.stack}\n`);
  process.reallyExit(1);
});
