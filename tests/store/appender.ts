// Appends to the store in the folder that it is given, until it is killed.
import { openSqliteStore } from "../../src/store/sqlite/store.js";

const store = openSqliteStore(process.argv[2], (text) => text);
const note = { type: "queue_paused", by: String(process.pid), reason: "" };
await store.append({ task_id: "", run_id: "" }, [note]);
process.stdout.write("appending\n");
for (;;) {
  await store.append({ task_id: "", run_id: "" }, [note, note]);
  await new Promise((resume) => setTimeout(resume, 1));
}
