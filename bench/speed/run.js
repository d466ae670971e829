// npm run bench -- CLONE TEST_COMMAND [--fix REV] [--check CMD] [--rounds 3] [--isolation MODE]
// Times `cbc verify` on changes from an installed clone's history, over the time of its plain test command.
// docs/speed.md has the method and the figures.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "../median.js";
import { changesIn } from "./changes.js";

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { fix: text, check: text, isolation: text, rounds: { ...text, default: "3" } },
});
if (positionals.length !== 2) {
  console.error('usage: npm run bench -- CLONE "TEST COMMAND" [--fix REV] [--check CMD] [--rounds 3]');
  process.exit(2);
}

const [root, testCommand] = [resolve(process.env.INIT_CWD ?? "", positionals[0]), positionals[1]];
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cbc-bench-"));
const [config, peak] = [join(scratch, "cbc.yaml"), join(scratch, "peak")];
const env = { ...process.env, CI: "true", CBC_HOME: join(scratch, "store"), XDG_CONFIG_HOME: scratch, PEAK: peak };
let peakMegabytes = 0;

function timed([program, ...args]) {
  const startedMs = performance.now();
  const ran = spawnSync(program, args, { cwd: root, env, encoding: "utf8", maxBuffer: Infinity });
  return { ...ran, seconds: (performance.now() - startedMs) / 1000 };
}

function verify(base, head, ...more) {
  const passedOn = ["check", "isolation"].flatMap((name) => (flags[name] ? [`--${name}`, flags[name]] : []));
  const cbc = [process.execPath, "--require", beside("../peak.cjs"), beside("../../bin/cbc.js")];
  const change = ["--base", base, "--head", head, "--config", config, "--fresh", "--json"];
  const { seconds, stdout, stderr } = timed([...cbc, "verify", ...change, ...passedOn, ...more]);
  const { verification, time } = JSON.parse(stdout || "{}");
  if (!verification) throw new Error(`cbc gave no verdict on ${head}: ${stdout}${stderr}`);
  peakMegabytes = Math.max(peakMegabytes, Number(readFileSync(peak, "utf8")) / 1024);
  return { seconds, verdict: verification.status, findings: verification.findings, time };
}

function plainSeconds() {
  const { seconds, status } = timed(["sh", "-c", testCommand]);
  if (status !== 0) console.error(`The plain command exits ${status}, so T may be of a part of the suite.`);
  return seconds;
}

try {
  writeFileSync(config, "lint: false\ntypecheck: false\n");
  const { edit, fix, regression } = changesIn(root, flags.fix, join(scratch, "index"));
  // This warms the project's own caches.
  plainSeconds();
  const [plain, runs] = [[plainSeconds()], { first: [verify(`${fix}^`, edit)], edit: [], fix: [], refusal: [] }];
  if (plain[0] > 10) {
    // This caches its baseline. It comes before the fix, and only once, since later runs would know which test fails.
    verify(edit, fix);
    runs.refusal.push(verify(fix, regression));
  }
  for (let round = 0; round < Number(flags.rounds); round++) {
    if (round > 0) plain.push(plainSeconds());
    runs.edit.push(verify(`${fix}^`, edit));
    runs.fix.push(verify(`${fix}^`, fix, "--intent", "fix"));
  }

  const plainMedian = median(plain);
  const aims = { first: 2.5, edit: 1.2, fix: 1.7, refusal: 0.2 };
  const rows = Object.entries(runs).flatMap(([name, own]) => {
    if (own.length === 0) return [];
    const seconds = median(own.map((run) => run.seconds));
    // A quick answer is worth nothing if it is not the one that the row is about.
    const wrong = own.find(({ verdict }) => verdict !== (name === "refusal" ? "FALSIFIED" : "VERIFIED"));
    const holds = !wrong && seconds <= aims[name] * plainMedian + (plainMedian < 5 ? 1.5 : 0);
    if (!holds) console.error(name, JSON.stringify(wrong ?? own.at(-1).time));
    return [
      [name, { ratio: (seconds / plainMedian).toFixed(2), aim: aims[name], holds, verdict: (wrong ?? own[0]).verdict }],
    ];
  });
  console.log(`fix ${fix.slice(0, 8)}, T ${plainMedian.toFixed(1)} s`);
  console.table(Object.fromEntries(rows));
  console.log(`peak memory of cbc itself: ${Math.round(peakMegabytes)} MB`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
