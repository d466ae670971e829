// node bench/scale/run.js [files|tests|diff …] [--fraction 0.1] [--profile FOLDER]
// Runs cbc on a project of the usual size and on one of ten times that, each with an empty store, and prints the ratios.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DIMENSIONS } from "./projects.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { fraction: { type: "string", default: "1" }, profile: { type: "string" } },
});
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const ARGUMENTS = { verify: ["--base", "main~", "--head", "main"], scan: ["--no-coverage"] };

/** A commit, as `git fast-import` reads it. */
function commitOf(files) {
  const entries = Object.entries(files).map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`);
  return `commit refs/heads/main\ncommitter Bench <bench@example.invalid> 1700000000 +0000\ndata 0\n${entries.join("")}\n`;
}

function measured(scratch, command, label) {
  const usageFile = join(scratch, "usage");
  const profile = values.profile
    ? ["--cpu-prof", `--cpu-prof-dir=${resolve(values.profile)}`, `--cpu-prof-name=${label}.cpuprofile`]
    : [];
  const startedMs = performance.now();
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [
      ...profile,
      "--require",
      beside("usage.cjs"),
      beside("../../bin/cbc.js"),
      command,
      "--json",
      ...ARGUMENTS[command],
    ],
    {
      cwd: join(scratch, "project"),
      encoding: "utf8",
      maxBuffer: Number.POSITIVE_INFINITY,
      env: { PATH: process.env.PATH, HOME: scratch, CBC_HOME: join(scratch, "store"), USAGE: usageFile },
    },
  );
  const wall = (performance.now() - startedMs) / 1000;
  // The change is right, so another verdict would have measured less than the whole work.
  if (status !== 0) throw new Error(`${label} ended with ${status}: ${stderr}${stdout.slice(0, 4000)}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usageFile, "utf8"));
  return { cpu: (userCPUTime + systemCPUTime) / 1e6, wall, megabytes: maxRSS / 1024 };
}

function measuredAt(name, size) {
  const { base, change, commands } = DIMENSIONS[name];
  const scratch = mkdtempSync(join(tmpdir(), "cbc-bench-"));
  const git = (args, input) => execFileSync("git", args, { cwd: join(scratch, "project"), input });
  try {
    execFileSync("git", ["init", "--quiet", "--initial-branch=main", join(scratch, "project")]);
    git(["fast-import", "--quiet"], commitOf(base(size)) + commitOf(change(size)));
    git(["reset", "--quiet", "--hard"]);
    return commands.map((command) => measured(scratch, command, `${command}-${name}-${size}`));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

for (const name of positionals.length > 0 ? positionals : Object.keys(DIMENSIONS)) {
  const size = Math.round(DIMENSIONS[name].usual * Number(values.fraction));
  const [usual, tenfold] = [measuredAt(name, size), measuredAt(name, 10 * size)];
  for (const [at, command] of DIMENSIONS[name].commands.entries()) {
    const growth = (key, unit) => {
      const [from, to] = [usual[at][key], tenfold[at][key]];
      return `×${(to / from).toFixed(1)} (${from.toFixed(1)} to ${to.toFixed(1)} ${unit})`;
    };
    console.log(
      `${command}, ${name} ${size} to ${10 * size}: own CPU ${growth("cpu", "s")}, wall ${growth("wall", "s")}, peak memory ${growth("megabytes", "MB")}`,
    );
  }
}
