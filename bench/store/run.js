// node bench/store/run.js [RUNS] [VERIFIED_RUNS]
// Compares a store of RUNS runs with one of 100: lists and one run over HTTP, and `cbc status`. On the way it compares
// the peak memory of `ledger verify` at VERIFIED_RUNS and at a quarter of that, and at the end it has 200 SSE clients
// follow the large store while another process writes.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { pause, resume } from "../../dist/index.js";
import { cloner } from "./clone.js";

const [runs = 100_000, verifiedRuns = Math.min(runs, 3000)] = process.argv.slice(2).map(Number);
const [SMALL, CLIENTS, NEW_EVENTS] = [100, 200, 400];
const REAL_RUNS = [
  ["greeting"],
  ["shipping_quote"],
  ["backup_names", "--retry-budget", "1"],
  ["page_count", "--mode", "baseline"],
];

const inPackage = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cbc-bench-"));
const [small, large, peak] = ["small", "large", "peak"].map((name) => join(scratch, name));
const envOf = (home) => ({
  PATH: process.env.PATH,
  HOME: scratch,
  CBC_HOME: home,
  CBC_API_TOKEN: "for-the-bench",
  PEAK: peak,
});
const commandOf = (args) => ["--require", inPackage("bench/peak.cjs"), inPackage("bin/cbc.js"), ...args, "--json"];
const servers = [];

async function cbc(home, ...args) {
  try {
    return JSON.parse((await promisify(execFile)(process.execPath, commandOf(args), { env: envOf(home) })).stdout);
  } catch (error) {
    if (error.stdout.includes("FALSIFIED")) return null;
    throw new Error(`cbc ${args.join(" ")}: ${error.stdout}${error.stderr}`);
  }
}

async function serve(home) {
  const { tasks } = await cbc(small, "status");
  const projects = [...new Set(tasks.map(({ repository }) => repository))].flatMap((path) => ["--repository", path]);
  const child = spawn(process.execPath, commandOf(["serve", "--port", "0", "--no-work", ...projects]), {
    env: envOf(home),
    cwd: scratch,
  });
  servers.push(child);
  const { url } = JSON.parse(String(await once(child.stdout, "data")));
  return async (path) => {
    const response = await fetch(url + path, { headers: { authorization: "Bearer for-the-bench" } });
    if (!response.ok) throw new Error(await response.text());
    return response;
  };
}

/** The two stores take turns, so that a busy moment slows both. */
async function compared(rounds, act) {
  const times = [[], []];
  for (let round = 0; round < rounds; round++)
    for (const [which, taken] of times.entries()) {
      const start = performance.now();
      await act(which);
      taken.push(performance.now() - start);
    }
  const [few, many] = times.map((taken) => taken.sort((a, b) => a - b)[rounds >> 1]);
  const rounded = (value) => Number(value.toFixed(2));
  return { [`ms at ${SMALL}`]: rounded(few), [`ms at ${runs}`]: rounded(many), ratio: rounded(many / few) };
}

/** Whether a stream gives exactly the events from `first` to `last`. Every tenth client stalls for a second first. */
async function isWhole(response, first, last, client) {
  if (client % 10 === 0) await sleep(1000);
  let [next, rest] = [first, ""];
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("id: ") && Number(line.slice(4)) !== next++) return false;
    if (next > last) return next === last + 1;
  }
  return false;
}

try {
  for (const [name, ...flags] of REAL_RUNS) {
    cpSync(inPackage(`examples/${name}`), join(scratch, name), { recursive: true });
    await cbc(small, "run", join(scratch, name, "task.yaml"), "--agent", "replay", ...flags);
  }
  for (const part of ["ledger.db", "blobs", "signing"])
    cpSync(join(small, part), join(large, part), { recursive: true });
  cloner(small)(SMALL);
  const grow = cloner(large);

  for (const size of [verifiedRuns / 4, verifiedRuns]) {
    const stored = grow(size);
    await cbc(large, "ledger", "rekey");
    const { intact, events } = await cbc(large, "ledger", "verify");
    const megabytes = Math.round(Number(readFileSync(peak, "utf8")) / 1024);
    console.log(`ledger verify: ${stored.runs} runs, ${events} events, intact: ${intact}, ${megabytes} MB at the peak`);
  }
  const { events: head, ...stored } = grow(runs);
  console.log(`the large store: ${stored.runs} runs, ${head} events`);

  const calls = [await serve(small), await serve(large)];
  const read = async (which, path) => (await calls[which](path)).json();
  const newest = await Promise.all([0, 1].map(async (which) => (await read(which, "/runs")).runs[0]));
  const request = (pathOf, rounds = 61) => compared(rounds, (which) => read(which, pathOf(newest[which])));
  console.table({
    "list 20 runs": await request(() => "/runs?limit=20"),
    "list, from the middle": await request(({ seq }) => `/runs?limit=20&before=${seq >> 1}`),
    "list, by verdict": await request(() => "/runs?limit=20&verdict=FALSIFIED"),
    "list tasks that wait": await request(() => "/tasks?limit=20&state=waiting_human&state=quarantined"),
    "one run": await request(({ run_id }) => `/runs/${run_id}`),
    figures: await request(() => "/figures"),
    "cbc status": await compared(7, (which) => cbc([small, large][which], "status")),
    "search with no match": await request(() => "/runs?q=nowhere", 3),
  });

  const streams = await Promise.all(Array.from({ length: CLIENTS }, () => calls[1](`/events?after=${head}`)));
  const outcomes = Promise.all(streams.map((stream, client) => isWhole(stream, head + 1, head + NEW_EVENTS, client)));
  for (let written = 0; written < NEW_EVENTS; written++) {
    await (written % 2 === 0 ? pause : resume)({ env: envOf(large) });
    await sleep(0);
  }
  const whole = (await outcomes).filter(Boolean).length;
  console.log(`${whole} of ${CLIENTS} SSE clients got each of ${NEW_EVENTS} events once, and in order`);
  process.exitCode = whole === CLIENTS ? 0 : 1;
} finally {
  await Promise.all(servers.map((child) => child.kill() && once(child, "exit")));
  rmSync(scratch, { recursive: true, force: true });
}
