// Grows a store by copying the runs that it has, under new ids. For speed it writes the tables directly and signs
// nothing. After `ledger rekey`, `ledger verify` shows that the events are chained as the store would have chained them.
import { hash as digest } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

const sha256 = (text) => digest("sha256", text);
const VARYING = ["prev_hash", "prev_task_hash", "run_id", "seq", "task_id"];

/** An event's canonical text, cut where the values of VARYING go. They come in that order, as keys are sorted. */
function templateOf(body) {
  const marked = { ...JSON.parse(body), ...Object.fromEntries(VARYING.map((key) => [key, "\0"])) };
  return JSON.stringify(marked).split(JSON.stringify("\0"));
}

/** Each task in the store must have one run. Gives a function that grows the store to at least that many runs. */
export function cloner(home) {
  const database = new DatabaseSync(join(home, "ledger.db"));
  const all = (sql, ...values) => database.prepare(sql).all(...values);
  const originals = all("SELECT task_id, seq, row FROM runs ORDER BY seq").map(({ task_id, seq, row }) => {
    const events = all("SELECT seq, body FROM events WHERE task_id = ? ORDER BY seq", task_id);
    return {
      row: JSON.parse(row),
      opensAt: seq - events[0].seq,
      templates: events.map(({ body }) => templateOf(body)),
    };
  });
  const tallies = all("SELECT * FROM tallies");
  let [{ seq, hash }] = all("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1");
  let runs = originals.length;

  database.exec("PRAGMA synchronous = OFF; PRAGMA cache_size = -200000");
  const insertEvent = database.prepare("INSERT INTO events VALUES (?, ?, ?, ?, ?)");
  const insertRun = database.prepare("INSERT INTO runs (seq, latest, row) VALUES (?, 1, ?)");
  const setTally = database.prepare("UPDATE tallies SET amount = ? WHERE day = ? AND figure = ?");

  function copy({ row, opensAt, templates }) {
    const run_id = sha256(`run ${runs++}`).slice(0, 12);
    const task_id = `${row.task_id}-${runs}`;
    const first = seq + 1 + opensAt;
    let taskHash = null;
    for (const pieces of templates) {
      const values = [hash, taskHash, run_id, ++seq, task_id];
      const body = pieces.reduce((text, piece, index) => text + JSON.stringify(values[index - 1]) + piece);
      hash = taskHash = sha256(body);
      insertEvent.run(seq, task_id, run_id, hash, body);
    }
    insertRun.run(first, JSON.stringify({ ...row, seq: first, run_id, task_id }));
  }

  return (size) => {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN");
    while (runs < size) originals.forEach(copy);
    for (const { day, figure, amount } of tallies) setTally.run((amount * runs) / originals.length, day, figure);
    database.exec("COMMIT; PRAGMA journal_mode = WAL");
    return { runs, events: seq };
  };
}
