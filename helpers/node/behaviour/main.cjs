// Takes batches of scenarios from a mailbox folder, and answers each scenario with a line of JSON.
// src/checks/behaviour/harness.ts is the other end.
const { existsSync, readFileSync, writeSync } = require("node:fs");
const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { compile } = require("./modules.cjs");
const { install } = require("./guard.cjs");
const { play } = require("./scenario.cjs");

const POLL_MS = 2;
const mailbox = process.argv[2];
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
  install();
  send({ failures: (await load()).failures });
  for (let number = 0; ; number++) {
    const file = join(mailbox, `${number}.json`);
    while (!existsSync(file)) await sleep(POLL_MS);
    const { scenarios, fresh, seconds } = JSON.parse(readFileSync(file, "utf8"));
    let modules = null;
    for (const scenario of scenarios) {
      if (fresh || !modules) modules = await load();
      send(await play(scenario, modules, job, seconds * 1000));
    }
  }
}

// What a call leaves behind may fail long after its result was seen.
for (const event of ["unhandledRejection", "uncaughtException"]) process.on(event, () => {});

serve().catch((error) => {
  writeSync(2, `${error.stack}\n`);
  process.reallyExit(1);
});
