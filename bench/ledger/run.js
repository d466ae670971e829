// node bench/ledger/run.js [RUNS]
// Appends the events of one real run again and again. It compares an append with and without the key, and the peak
// memory of `ledger verify` on RUNS runs and on a quarter of them.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

const runs = Number(process.argv[2] ?? 4000);
const TIMED_RUNS = 40;
const ENVELOPE = ["seq", "at", "task_id", "run_id", "prev_hash", "prev_task_hash", "hash"];

const inPackage = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cbc-bench-"));
const [signed, unsigned, peak] = ["signed", "unsigned", "peak"].map((name) => join(scratch, name));

function cbc(...args) {
  const env = { PATH: process.env.PATH, HOME: scratch, CBC_HOME: signed, PEAK: peak };
  const node = ["--require", inPackage("bench/peak.cjs"), inPackage("bin/cbc.js")];
  return JSON.parse(execFileSync(process.execPath, [...node, ...args, "--json"], { env, stdio: "pipe" }));
}

/** The store is no part of the library's interface, so it is built apart. */
async function storeOpener() {
  const outfile = join(scratch, "store.mjs");
  const entryPoints = [inPackage("src/store/sqlite/store.ts")];
  symlinkSync(inPackage("node_modules"), join(scratch, "node_modules"));
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  const { openSqliteStore } = await import(pathToFileURL(outfile).href);
  return (home) => openSqliteStore(home, (text) => text);
}

try {
  cpSync(inPackage("examples/greeting"), join(scratch, "greeting"), { recursive: true });
  cbc("run", join(scratch, "greeting/task.yaml"), "--agent", "replay");
  const open = await storeOpener();
  const [store, keyless] = [open(signed), open(unsigned)];
  await keyless.signer.key();
  rmSync(join(unsigned, "signing/key.pem"));
  const facts = (await store.eventsAfter(0, 1000)).map((event) =>
    Object.fromEntries(Object.entries(event).filter(([key]) => !ENVELOPE.includes(key))),
  );

  const times = new Map([store, keyless].map((own) => [own, []]));
  for (let run = 1; run <= TIMED_RUNS; run++)
    for (const [own, taken] of times)
      for (const fact of facts) {
        const start = performance.now();
        await own.append({ task_id: `task-${run}`, run_id: `run-${run}` }, [fact]);
        taken.push(performance.now() - start);
      }
  const [withKey, without] = [...times.values()].map((taken) => taken.sort((a, b) => a - b)[taken.length >> 1]);
  console.log(`median append: ${withKey.toFixed(3)} ms signed, ${without.toFixed(3)} ms without the key`);

  let stored = TIMED_RUNS + 1;
  for (const size of [runs / 4, runs]) {
    for (; stored < size; stored++) await store.begin(`task-${stored}`, `run-${stored}`, facts);
    const start = performance.now();
    const { events } = cbc("ledger", "verify");
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    const megabytes = Math.round(Number(readFileSync(peak, "utf8")) / 1024);
    console.log(`ledger verify: ${stored} runs, ${events} events, ${seconds} s, ${megabytes} MB at the peak`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
