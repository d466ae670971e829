// node bench/patches/run.js REPOSITORY INDEX FOLDER [STORE]
// Scores cbc, beside the tests' exit code, on patches that someone else has labelled.
// INDEX is a table with tabs and the columns instance, base_commit, agent, label and test_files. FOLDER holds
// patches/INSTANCE.AGENT.patch. With goals/INSTANCE.txt and challenges/INSTANCE.py there too, that file is the challenger's answer.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { verify } from "../../dist/index.js";

const [repository, index, folder, store = mkdtempSync(join(tmpdir(), "cbc-bench-"))] = process.argv.slice(2);
if (!folder) {
  console.error("usage: node bench/patches/run.js REPOSITORY INDEX FOLDER [STORE]");
  process.exit(2);
}
const env = { PATH: process.env.PATH, HOME: process.env.HOME, CBC_HOME: store, XDG_CONFIG_HOME: store };

function rowsOf(file) {
  const [names, ...lines] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return lines.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

/** Through an index of its own, so that the checkout stays as it is. */
function commitOf({ instance, agent, base_commit }) {
  const options = { cwd: repository, encoding: "utf8", env: { ...env, GIT_INDEX_FILE: resolve(store, "index") } };
  const git = (...args) => execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=", ...args], options).trim();
  git("read-tree", base_commit);
  git("apply", "--cached", "--whitespace=nowarn", resolve(folder, "patches", `${instance}.${agent}.patch`));
  return git("commit-tree", git("write-tree"), "-p", base_commit, "-m", instance);
}

function challengeOf({ instance, test_files }) {
  const [goal, tests] = [resolve(folder, "goals", `${instance}.txt`), resolve(folder, "challenges", `${instance}.py`)];
  if (!existsSync(tests)) return {};
  const target = join(dirname(test_files.split(" ")[0]), "test_challenge.py");
  return {
    goal: readFileSync(goal, "utf8"),
    challengerCommand: `echo ${readFileSync(tests).toString("base64")} | base64 --decode > ${target}`,
  };
}

async function judge(row) {
  let exitCode;
  const { verification, run_id } = await verify({
    repository,
    base: row.base_commit,
    head: commitOf(row),
    checks: [`python -m pytest ${row.test_files}`],
    ...challengeOf(row),
    env,
    onEvent({ type, purpose, tests, exit_code }) {
      if (type === "check_finished" && purpose === "candidate" && tests) exitCode ??= exit_code;
    },
  });
  const rules = [...new Set(verification.findings.filter(({ effect }) => effect !== "note").map(({ rule }) => rule))];
  return { ...row, run_id, exitCode, status: verification.status, rules };
}

const judged = [];
for (const row of rowsOf(index)) {
  const one = await judge(row);
  console.error(one.instance, one.agent, one.label, `exit ${one.exitCode}`, one.status, ...one.rules, one.run_id);
  judged.push(one);
}

const MEASURES = {
  patches: () => true,
  // A run that was cut short at a confirmed failure has none.
  "the exit code fails": ({ exitCode }) => exitCode !== 0,
  FALSIFIED: ({ status }) => status === "FALSIFIED",
  UNPROVEN: ({ status }) => status === "UNPROVEN",
  "VERIFIED, with statements that no test ran": ({ status, rules }) =>
    status === "VERIFIED" && rules.includes("statement-not-run"),
  "VERIFIED, and fails a challenge": ({ status, rules }) => status === "VERIFIED" && rules.includes("challenge-fails"),
  "VERIFIED, with neither": ({ status, rules }) =>
    status === "VERIFIED" && !rules.includes("statement-not-run") && !rules.includes("challenge-fails"),
};
const labels = [...new Set(judged.map(({ label }) => label))];
const count = (holds, label) => judged.filter((one) => one.label === label && holds(one)).length;
console.table(
  Object.fromEntries(
    Object.entries(MEASURES).map(([name, holds]) => [
      name,
      Object.fromEntries(labels.map((label) => [label, count(holds, label)])),
    ]),
  ),
);
