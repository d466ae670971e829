// node bench/scan/run.js REPOSITORY [ROUNDS]
// Compares a cold scan, and a scan after one more commit, with parsing the same files and nothing else.
// It works on a clone, and counts CPU time, git's included, so that a busy machine does not bend the ratios.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { median } from "../median.js";

const [source, rounds = 5] = process.argv.slice(2);
if (!source) {
  console.error("usage: node bench/scan/run.js REPOSITORY [ROUNDS]");
  process.exit(2);
}

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cbc-bench-"));
const clone = join(scratch, "clone");
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", ...args], { cwd: clone });

function measured(...args) {
  const [output, peak] = [join(scratch, "output"), join(scratch, "peak")];
  const script = `"$@" > "$OUTPUT" || exit; times`;
  const { status, stdout, stderr } = spawnSync(
    "sh",
    ["-c", script, "sh", process.execPath, "--require", beside("../peak.cjs"), ...args],
    {
      cwd: clone,
      encoding: "utf8",
      env: { PATH: process.env.PATH, HOME: scratch, CBC_HOME: join(scratch, "store"), OUTPUT: output, PEAK: peak },
    },
  );
  if (status !== 0) throw new Error(stderr);
  const seconds = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce((total, [, m, s]) => total + 60 * m + Number(s), 0);
  return { seconds, megabytes: Number(readFileSync(peak, "utf8")) / 1024, output: readFileSync(output, "utf8") };
}

function round() {
  rmSync(join(scratch, "store"), { recursive: true, force: true });
  const scan = () => measured(beside("../../bin/cbc.js"), "scan", "--json", "--no-coverage", "--isolation", "off");
  const cold = scan();
  const files = JSON.parse(cold.output).files.filter(({ complexity }) => complexity !== null);

  // Recent history is counted back from the commit, so this one gets its parent's date.
  const date = git("log", "-1", "--format=%cI").toString().trim();
  appendFileSync(join(clone, files[Math.floor(files.length / 2)].path), "\n");
  Object.assign(process.env, { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  git("commit", "--quiet", "--all", "--message=Touch one file");
  const again = scan();

  writeFileSync(join(scratch, "files.json"), JSON.stringify(files.map(({ path }) => path)));
  return { files, cold, again, parsing: measured(beside("parse.js"), join(scratch, "files.json")) };
}

try {
  execFileSync("git", ["clone", "--quiet", "--shared", resolve(source), clone]);
  const all = Array.from({ length: Number(rounds) }, round);
  const [{ files }] = all;
  console.log(`${files.length} files, ${files.reduce((total, { lines }) => total + lines, 0)} lines`);
  const row = (kind) => ({
    "CPU seconds": median(all.map((own) => own[kind].seconds)),
    "of parsing": median(all.map((own) => own[kind].seconds / own.parsing.seconds)),
    "of a cold scan": median(all.map((own) => own[kind].seconds / own.cold.seconds)),
    "peak MB": Math.round(Math.max(...all.map((own) => own[kind].megabytes))),
  });
  console.table({ "parsing alone": row("parsing"), "cold scan": row("cold"), "after one commit": row("again") });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
