import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { claimTask, freshLease } from "../../src/library/runs/lease.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { ownName } from "../../src/system/process/identity.js";
import { scratchFolder } from "../support/project.js";

const RUN = { task_id: "a", run_id: "run-a" };
const NOTE = { type: "run_interrupted", reason: "" };
const deadPid = spawnSync("true").pid;
const twin = `${ownName().replace(/^\d+/, deadPid)}-and-another-kernel`;

test.each([
  ["a living holder", {}, false],
  ["a holder on another machine", { holder: `${deadPid}-1@elsewhere` }, false],
  ["a holder that has died", { holder: ownName().replace(/^\d+/, deadPid) }, true],
  ["a holder with a dead pid here, on a machine of the same name", { holder: twin }, false],
  ["a holder that has stopped renewing", { expires_at: new Date(0).toISOString() }, true],
])("a lease of %s", async (_, particulars, isTaken) => {
  const store = openSqliteStore(scratchFolder(), (text) => text);
  const old = { ...freshLease(), task_id: "a", ...particulars };
  await store.begin("a", "run-a", [NOTE], old);
  const taken = await claimTask(store, "a");
  expect(taken !== null).toBe(isTaken);

  // Whoever has lost a task can neither write nor renew, even after its successor has let go.
  if (taken) await store.release(taken);
  const wrote = await store.append(RUN, [NOTE], old.token).then(
    () => true,
    () => false,
  );
  expect([wrote, await store.claim(old, old.token)]).toEqual([!isTaken, !isTaken]);
});
