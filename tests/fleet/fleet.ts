import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as cbc from "../../src/index.js";
import { follow } from "../../src/library/queries/follow.js";
import { withSession } from "../../src/library/session/session.js";
import { freePort, startPostgres } from "../support/postgres.js";
import { scratchFolder } from "../support/project.js";
import { APPROVE, FIX, shellProject, until } from "../support/shell-project.js";
import { startTemporal, startWorker } from "./processes.js";

const PRICED = { type: "result", is_error: false, result: "Done.", total_cost_usd: 1.5, usage: { input_tokens: 10 } };

/** Postgres, Temporal, three workers with a home each, and a laptop that has the project and no SDK. */
export async function startFleet() {
  const port = await freePort();
  const [postgres, temporal] = await Promise.all([startPostgres(), startTemporal(scratchFolder(), port)]);
  const project = shellProject();
  const beside = (name) => join(project.outside, name);
  const noted = (name) => `echo "$(echo $CBC_PROCESS | cut -d- -f1) $$" >> ${beside(`calls-of-${name}`)}`;
  const config = project.beside("fleet.yaml", {
    temporal: { address: temporal.address, heartbeat_seconds: 4 },
    isolation: "off",
    budget: { daily_cost_usd: 1 },
    agents: {
      claude: { executable: "./priced" },
      scarce: { program: "command", command: `${noted("scarce")}; [ -e ${beside("capacity")} ] || exit 75; ${FIX}` },
    },
  });
  chmodSync(project.beside("priced", `#!/bin/sh\n${FIX}\necho '${JSON.stringify(PRICED)}'\n`), 0o755);
  project.env.CBC_STORE = postgres.url;
  const options = { ...project.options, config };

  const workers = [];
  const addWorker = async () => void workers.push(await startWorker(scratchFolder(), config, project.env));
  // The first leaves the workflows' bundle for the others.
  await addWorker();
  await Promise.all([addWorker(), addWorker()]);

  const submitted = [];
  async function submit(name, script, more) {
    const crew = script ? { agentCommand: `${noted(name)}; ${script}`, reviewerCommand: APPROVE } : {};
    const { task_id } = await cbc.submit({ ...options, goal: `Fix addition, ${name}`, ...crew, ...more });
    submitted.push(task_id);
    return task_id;
  }

  /** Each start of the agent: in which worker, and with which process id. */
  function calls(name) {
    const file = beside(`calls-of-${name}`);
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    return lines
      .map((line) => line.split(" ").map(Number))
      .map(([worker, agent]) => ({ worker: workers.find(({ pid }) => pid === worker), agent }));
  }

  const ledger = () => cbc.events(0, { ...options, limit: 1e6 });
  const stateOf = async (id) => (await cbc.status(options)).tasks.find(({ task_id }) => task_id === id).state;
  return {
    ...{ postgres, temporal, project, options, workers, addWorker, submitted, submit, calls, ledger, stateOf, beside },
    eventsOf: (id) => withSession(options, ({ store }) => store.eventsOf(id)),
    historyOf: (id) => temporal.history(`cbc/task/${id}`),

    /** A script that does this on its first call only, and fixes the project on every call that gets past it. */
    atFirst: (name, script) => `if mkdir ${beside(`began-${name}`)} 2>/dev/null; then ${script}; fi; ${FIX}`,

    async started(name) {
      await until(() => calls(name).length > 0);
      return calls(name)[0];
    },

    async reaches(state, ...ids) {
      const states = new Map();
      const isThere = new AbortController();
      const hear = (events) => {
        for (const event of events) if (event.type.startsWith("run_")) states.set(event.task_id, event.state);
        if (ids.every((id) => states.get(id) === state)) isThere.abort();
      };
      const signal = AbortSignal.any([isThere.signal, AbortSignal.timeout(120_000)]);
      await follow(0, hear, { ...options, signal });
      if (!isThere.signal.aborted) throw new Error(`${ids.join(" and ")} never became ${state}`);
    },

    async stop() {
      await Promise.all([...workers.map((worker) => worker.signal("SIGKILL")), temporal.stop(), postgres.stop()]);
    },
  };
}
