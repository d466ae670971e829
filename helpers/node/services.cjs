// Runs a command with its services, in one sandbox and so on one loopback. src/workspaces/services.ts is the other end.
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { chownSync, mkdtempSync, openSync, readFileSync, writeFileSync } = require("node:fs");
const { createServer } = require("node:net");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");

const POLL_MS = 100;
const MAX_LOG_CHARS = 4000;

const plan = JSON.parse(readFileSync(process.argv[2], "utf8"));
const announce = (state) => writeFileSync(plan.stateFile, state);

/** Gives each service that we start a free port and an empty folder, and names them in variables. */
async function allot(services) {
  const variables = {};
  const holders = [];
  for (const service of services.filter(({ start }) => start !== null)) {
    const holder = createServer().listen(0, "127.0.0.1");
    await once(holder, "listening");
    holders.push(holder);
    const folder = mkdtempSync(join(tmpdir(), "s-"));
    if (service.uid !== undefined) chownSync(folder, service.uid, service.gid);
    const prefix = service.name.toUpperCase().replace(/\W/g, "_");
    Object.assign(variables, { [`${prefix}_PORT`]: String(holder.address().port), [`${prefix}_DIR`]: folder });
  }
  await Promise.all(holders.map((holder) => once(holder.close(), "close")));
  return variables;
}

function environment(given, variables) {
  const expand = (value) => value.replace(/\$\{(\w+)\}|\$(\w+)/g, (whole, a, b) => variables[a ?? b] ?? whole);
  const expanded = Object.entries(given).map(([name, value]) => [name, expand(value)]);
  return { ...process.env, ...Object.fromEntries(expanded), ...variables };
}

/** Databases refuse to run as root. Anyone else can only be themselves. */
function identityOf({ user }) {
  if (!user || process.getuid() !== 0) return {};
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, user])));
  return { uid, gid };
}

/** Resolves to the exit code, or to null once the time is up. */
function exitOf(child, timeoutMs) {
  const exit = once(child, "exit").then(([code]) => code ?? 1);
  return Promise.race([exit, sleep(Math.max(0, timeoutMs), null, { ref: false })]);
}

function open(service, env) {
  const { name, start, ready, stop, uid, gid } = service;
  const limitMs = service.ready_seconds * 1000;
  const logFile = join(mkdtempSync(`${plan.stateFile}-`), "log");
  const log = openSync(logFile, "a");
  const launch = (command) =>
    spawn("/bin/sh", ["-c", command], { cwd: plan.root, env, uid, gid, stdio: ["ignore", log, log] });
  const fault = (what) => `${readFileSync(logFile, "utf8").slice(-MAX_LOG_CHARS)}\nThe service "${name}" ${what}.`;

  async function untilReady(starter) {
    const deadline = Date.now() + limitMs;
    while (Date.now() < deadline) {
      const isReady = ready === null || (await exitOf(launch(ready), deadline - Date.now())) === 0;
      if (starter?.exitCode || starter?.signalCode)
        return fault(`ended with status ${starter.exitCode ?? starter.signalCode}`);
      if (isReady) return null;
      await sleep(POLL_MS);
    }
    return fault(`was not ready within ${service.ready_seconds} s${start === null ? plan.whyUnreachable : ""}`);
  }

  return {
    /** Resolves to what went wrong, or null. `start` may stay in the foreground, unless there is no `ready` to ask. */
    async start() {
      const starter = start === null ? null : launch(start);
      if (starter && ready === null && (await exitOf(starter, limitMs)) === null)
        return fault("has a `start` that does not return, and no `ready`");
      return untilReady(starter);
    },
    isLost: async () => start === null && ready !== null && (await exitOf(launch(ready), limitMs)) !== 0,
    stop: async () => stop !== null && exitOf(launch(stop), limitMs),
    fault,
  };
}

async function runWith(services, started, variables) {
  for (const service of services) {
    started.unshift(service);
    const problem = await service.start();
    if (problem !== null) return { problem };
  }
  announce("exited");
  const [program, ...args] = plan.argv;
  const code = await exitOf(
    spawn(program, args, { env: environment(plan.env, variables), stdio: "inherit" }),
    plan.timeoutMs,
  );
  if (code === null) announce("stopped");
  // Tests that fail because an outside service went away say nothing of the change.
  for (const service of code ? services : [])
    if (await service.isLost()) return { problem: service.fault("went away during the check") };
  return { code };
}

async function main() {
  const declared = plan.services.map((service) => ({ ...service, ...identityOf(service) }));
  const variables = await allot(declared);
  const services = declared.map((service) => open(service, environment(plan.serviceEnv, variables)));
  const started = [];
  const { code, problem } = await runWith(services, started, variables);
  if (problem) announce("not_started");
  for (const service of started) await service.stop();
  process.stderr.write(problem ? `${problem}\n` : "", () => process.exit(code ?? 1));
}

void main();
