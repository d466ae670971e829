// node writer.js KIND URL HOME FACTS SECONDS
// Says that it is ready, waits for a line, writes for SECONDS, and prints how long each write took.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import pg from "pg";
import { freshLease } from "../../src/library/runs/lease.js";
import { openSharedStore } from "../../src/store/open.js";

const [kind, url, home, factsFile, seconds] = process.argv.slice(2);
const [created, started, ...rest] = JSON.parse(readFileSync(factsFile, "utf8"));

/** Each gives the writes of one task after another. */
const WRITERS = {
  async *chain() {
    const store = await openSharedStore(url, home, (text) => text);
    for (;;) {
      const [lease, id] = [freshLease(), randomUUID()];
      yield () => store.begin(id, id, [created, started], lease);
      for (const fact of rest) yield () => store.append({ task_id: id, run_id: id }, [fact], lease.token);
    }
  },
  async *plain() {
    const pool = new pg.Pool({ connectionString: url, allowExitOnIdle: true });
    for (;;)
      for (const fact of [started, ...rest])
        yield () => pool.query("INSERT INTO plain (body) VALUES ($1)", [JSON.stringify(fact)]);
  },
};

const writes = WRITERS[kind]();
const writeOne = async () => (await writes.next()).value();
await writeOne();
console.log("ready");
await once(process.stdin, "data");
process.stdin.destroy();

const times = [];
for (const end = performance.now() + seconds * 1000; performance.now() < end; ) {
  const start = performance.now();
  await writeOne();
  times.push(performance.now() - start);
}
console.log(JSON.stringify(times));
