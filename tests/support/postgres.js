import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";

// This file imports nothing of ours, so that a benchmark can use it too.
const DEBIAN = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
const folders = [...versions.map((own) => join(DEBIAN, own, "bin")), ...process.env.PATH.split(delimiter), "/usr/sbin"];
const find = (program) => folders.map((folder) => join(folder, program)).find(existsSync);

function available(program) {
  if (find(program)) return true;
  if (process.env.CBC_TESTS_STRICT) throw new Error(`${program} is missing, and this run may skip nothing`);
  console.warn(`Skipping the tests that need ${program}: it is missing.`);
  return false;
}

/** For `runIf`. Where it is missing it skips aloud, and fails under .ci/run. */
export const hasPostgres = () => available("initdb");
export const hasPgBouncer = () => hasPostgres() && available("pgbouncer");

export const PASSWORD = "s3cret-of-the-store";

/** Neither server runs as root. */
function account() {
  if (process.getuid() !== 0) return {};
  const idOf = (flag) =>
    Number(execFileSync("sh", ["-c", `id ${flag} postgres 2>/dev/null || id ${flag} nobody`], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

/** Not in the tests' own scratch folder, which only its owner may enter. */
function scratch(user) {
  const folder = mkdtempSync("/tmp/cbc-postgres-");
  if (user.uid) chownSync(folder, user.uid, user.gid);
  return folder;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs SQL on a connection of its own, and gives the last statement's rows. */
export async function query(url, text, values) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  try {
    return [await client.query(text, values)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** Starts a server and waits until `url` answers. Gives a function that ends it with a signal. */
async function serve(program, args, options, url) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
  const abandon = () => child.kill("SIGQUIT");
  process.once("exit", abandon);
  const ended = once(child, "exit").then(() => process.off("exit", abandon));
  while (!(await query(url, "SELECT 1").catch(() => null))) {
    if (child.exitCode !== null) throw new Error(`${program} did not start:\n${log}`);
    await sleep(25);
  }
  return (signal) => (child.kill(signal), ended);
}

/** A PostgreSQL of its own on a loopback port. Its URLs hold `PASSWORD`. */
export async function startPostgres({ fsync = false } = {}) {
  const user = account();
  const folder = scratch(user);
  const [data, port] = [join(folder, "data"), await freePort()];
  const options = { ...user, cwd: folder, env: { LC_ALL: "C" } };
  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  const layout = ["-D", data, "-U", "cbc", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync"];
  await promisify(execFile)(find("initdb"), layout, options);

  const urlOf = (database) => `postgres://cbc:${PASSWORD}@127.0.0.1:${port}/${database}`;
  const url = urlOf("postgres");
  const args = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-c", `fsync=${fsync}`];
  const start = () => serve(join(dirname(find("initdb")), "postgres"), args, options, url);
  let end = await start();
  let databases = 0;

  return {
    url,
    port,
    /** The URL of an empty database. */
    async newDatabase() {
      const name = `db${++databases}`;
      await query(url, `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    /** Ends every connection, stays down while `meanwhile` runs, and comes back on the same port. */
    async restart(meanwhile = async () => {}) {
      await end("SIGINT");
      try {
        await meanwhile();
      } finally {
        end = await start();
      }
    },
    async stop() {
      await end("SIGQUIT");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A PgBouncer in transaction mode before that server. `through` turns one of the server's URLs into its own. */
export async function startPgBouncer(postgres) {
  const user = account();
  const folder = scratch(user);
  const port = await freePort();
  const settings = `[databases]
* = host=127.0.0.1 port=${postgres.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
; So that whatever leans on a session's state fails at once.
server_reset_query_always = 1
`;
  writeFileSync(join(folder, "pgbouncer.ini"), settings, { mode: 0o644 });
  writeFileSync(join(folder, "users"), `"cbc" "${PASSWORD}"\n`, { mode: 0o644 });
  const through = (url) => url.replace(`:${postgres.port}/`, `:${port}/`);
  const end = await serve(find("pgbouncer"), ["pgbouncer.ini"], { ...user, cwd: folder }, through(postgres.url));
  return {
    through,
    async stop() {
      await end("SIGKILL");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
