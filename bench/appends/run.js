// node bench/appends/run.js [SECONDS]
// Writer processes append the events of one real run again and again to a PostgreSQL with fsync on, and then insert the
// same texts as plain rows. It gives the writes a second of each, with 1, 4 and 8 writers.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { query, startPostgres } from "../../tests/support/postgres.js";

const seconds = Number(process.argv[2] ?? 6);
const WRITERS = [1, 4, 8];
const ENVELOPE = ["seq", "at", "task_id", "run_id", "prev_hash", "prev_task_hash", "hash", "provenance"];

const inPackage = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cbc-bench-"));
const inScratch = (name) => join(scratch, name);

function cbc(variables, ...args) {
  const env = { PATH: process.env.PATH, HOME: scratch, CBC_HOME: inScratch("home"), ...variables };
  return JSON.parse(
    execFileSync(process.execPath, [inPackage("bin/cbc.js"), ...args, "--json"], { env, stdio: "pipe" }),
  );
}

/** The store is no part of the library's interface, so the writer is built apart. */
function builtWriter() {
  const [entryPoints, outfile] = [[inPackage("bench/appends/writer.js")], inScratch("writer.mjs")];
  symlinkSync(inPackage("node_modules"), inScratch("node_modules"));
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  return outfile;
}

async function measure(program, kind, url, count) {
  const writers = Array.from({ length: count }, (_, index) => {
    const args = [program, kind, url, inScratch(`writer-${index}`), inScratch("facts.json"), seconds];
    const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
    return { child, lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
  });
  const nextLines = () => Promise.all(writers.map(async ({ lines }) => (await lines.next()).value));
  await nextLines();
  for (const { child } of writers) child.stdin.end("go\n");
  const times = (await nextLines()).flatMap((line) => JSON.parse(line)).sort((a, b) => a - b);
  const percentile = (share) => Number(times[Math.floor(times.length * share)].toFixed(1));
  return { rate: Math.round(times.length / seconds), median: percentile(0.5), slow: percentile(0.99) };
}

const postgres = await startPostgres({ fsync: true });
try {
  const { url } = postgres;
  cpSync(inPackage("examples/greeting"), inScratch("greeting"), { recursive: true });
  // The mirror brings along the blobs that the events name.
  cbc({ CBC_MIRROR: url }, "run", inScratch("greeting/task.yaml"), "--agent", "replay");
  const facts = (await query(url, "SELECT body FROM cbc_events ORDER BY seq")).map(({ body }) =>
    Object.fromEntries(Object.entries(JSON.parse(body)).filter(([key]) => !ENVELOPE.includes(key))),
  );
  writeFileSync(inScratch("facts.json"), JSON.stringify(facts));
  await query(url, "CREATE TABLE plain (id bigserial PRIMARY KEY, body text NOT NULL)");

  const program = builtWriter();
  const rows = [];
  for (const writers of WRITERS) {
    const chain = await measure(program, "chain", url, writers);
    const plain = await measure(program, "plain", url, writers);
    rows.push({
      writers,
      "appends/s": chain.rate,
      "median ms": chain.median,
      "p99 ms": chain.slow,
      "plain inserts/s": plain.rate,
      ratio: Number((chain.rate / plain.rate).toFixed(2)),
    });
  }
  console.table(rows);
  const { events } = cbc({ CBC_STORE: url }, "ledger", "verify");
  console.log(`A run is ${facts.length} events. The chain of ${events} events is intact.`);
} finally {
  await postgres.stop();
  rmSync(scratch, { recursive: true, force: true });
}
