// node tests/compatibility/write-store.js POSTGRES_URL
// Writes stores/VERSION.tar.gz: a small store as this version leaves it, and its copy in Postgres. Run it once for a
// release, after a build. Its signing key is made for it, and guards nothing.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [postgres] = process.argv.slice(2);
if (!postgres) throw new Error("Give the URL of an empty Postgres database.");

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const { version } = JSON.parse(readFileSync(beside("../../package.json"), "utf8"));
// The ledger records this path.
const folder = "/tmp/cbc-sample";
const [project, home] = [join(folder, "project"), join(folder, "store")];
const env = { PATH: process.env.PATH, HOME: folder, CBC_HOME: home, USER: "operator" };

function cbc(...args) {
  const { stdout, stderr, status } = spawnSync(process.execPath, [beside("../../bin/cbc.js"), ...args], {
    cwd: project,
    env,
    encoding: "utf8",
  });
  if (status === 2 || status === 70) throw new Error(stdout + stderr);
  return stdout;
}
const answer = (...args) => JSON.parse(cbc(...args, "--json"));

mkdirSync(folder);
try {
  mkdirSync(join(project, "tests"), { recursive: true });
  writeFileSync(join(project, "add.sh"), "echo $(($1 - $2))\n");
  writeFileSync(join(project, "tests/check.sh"), 'set -e\n[ "$(sh add.sh 2 3)" = 5 ]\n');
  const identity = ["-c", "user.name=cbc", "-c", "user.email=cbc@localhost"];
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "."],
    ["commit", "-qm", "Start"],
  ])
    execFileSync("git", [...identity, ...args], { cwd: project, env });

  const writing = (sign) => `echo 'echo $(($1 ${sign} $2))' > add.sh`;
  const task = (agent, ...more) => ["--verify", "sh tests/check.sh", "--agent-command", agent, ...more];
  const by = ["--by", "operator", "--reason", "For the record"];
  const approving = ["--reviewer-command", `echo '{"decision":"approve","summary":"It adds.","concerns":[]}'`];
  const alone = ["--reviewer", "none"];
  const second = `if [ $CBC_ATTEMPT = 1 ]; then ${writing("*")}; else ${writing("+")}; fi`;

  cbc("solve", "Reviewed on the second attempt", ...task(second, ...approving));
  cbc("approve", answer("solve", "Approved", ...task(writing("+"), ...alone, "--candidates", "2")).run_id, ...by);
  cbc("solve", "Refuted", ...task(writing("*"), ...alone, "--retry-budget", "1"));
  cbc("solve", "Waiting", ...task(writing("+"), ...alone));
  cbc("submit", "--goal", "Queued", ...task(writing("+"), ...alone));
  cbc("pause", ...by);
  cbc("resume", ...by);
  writeFileSync(join(project, "add.sh"), "echo $(($2 + $1))\n");
  cbc("verify", "--check", "sh tests/check.sh");
  cbc("ledger", "mirror", "--to", postgres);

  const runs = answer("status").tasks.map(({ run_id }) => {
    const { artifacts: _, ...result } = answer("show", run_id);
    return { result, patch: result.tree ? cbc("diff", run_id) : null };
  });
  writeFileSync(join(folder, "runs.json"), JSON.stringify(runs));
  writeFileSync(join(folder, "export.jsonl"), cbc("ledger", "export"));
  const dump = execFileSync("pg_dump", ["--inserts", "--no-owner", "--no-privileges", postgres], { encoding: "utf8" });
  writeFileSync(join(folder, "postgres.sql"), dump.replace(/^\\(un)?restrict .*\n/gm, ""));
  rmSync(join(home, "work"), { recursive: true });
  rmSync(join(project, ".git/hooks"), { recursive: true });

  const archive = beside(`stores/${version}.tar.gz`);
  mkdirSync(beside("stores"), { recursive: true });
  const parts = ["project", "store", "runs.json", "export.jsonl", "postgres.sql"];
  execFileSync("tar", ["--numeric-owner", "-czf", archive, ...parts], { cwd: folder });
} finally {
  rmSync(folder, { recursive: true });
}
