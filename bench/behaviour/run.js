// How many known bugs the behaviour diff finds, and how often it objects to a program that was only renamed.
// docs/behaviour.md has the command, the method and the figures.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { verify } from "../../dist/index.js";
import { DATA_SETS } from "./data-sets.js";

/** Few enough that each gets the whole number of inputs. */
const PROGRAMS_PER_CHANGE = 16;

const { values: flags } = parseArgs({
  options: {
    quixbugs: { type: "string" },
    octopack: { type: "string" },
    parts: { type: "string", default: "buggy,copy" },
    only: { type: "string", default: "" },
  },
});

async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "cbc-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Has `cbc verify` judge, as one refactor, the change from each correct program to another version of it. */
async function judge(folder, { extension, check, suite }, programs, version) {
  const repository = join(folder, "project");
  mkdirSync(repository);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", ...args], {
      cwd: repository,
    });
  const commit = (key) => {
    const files = [
      ...programs.map((one) => [one.name + extension, one[key]]),
      ...Object.entries(suite(programs.map(({ test }) => test))),
    ];
    for (const [name, text] of files) writeFileSync(join(repository, name), text);
    git("add", "--all");
    git("commit", "--quiet", `--message=${key}`);
  };
  git("init", "--quiet");
  commit("correct");
  commit(version);
  const env = { ...process.env, CBC_HOME: join(folder, "store") };
  const { verification } = await verify({
    repository,
    env,
    base: "HEAD^",
    head: "HEAD",
    intent: "refactor",
    checks: [check],
  });
  if (!verification.checks.some(({ name }) => name === "behaviour")) throw new Error(verification.summary);
  return programs.map(({ name }) => {
    const found = verification.findings.find(
      ({ rule, path }) => rule === "behaviour-differs" && path === name + extension,
    );
    const gap = verification.not_checked.find((text) => text.startsWith(`The behaviour of ${name}${extension}`));
    return { name, outcome: found ? "differs" : gap ? "not compared" : "same", detail: found?.message ?? gap ?? "" };
  });
}

async function* byCbc(dataSet, programs, version) {
  for (let at = 0; at < programs.length; at += PROGRAMS_PER_CHANGE)
    yield* await inFolder((folder) => judge(folder, dataSet, programs.slice(at, at + PROGRAMS_PER_CHANGE), version));
}

/** CrossHair takes no seeds, and these programs have no types. */
async function* byCrossHair(programs) {
  for (const { name, correct, buggy } of programs) {
    yield await inFolder((cwd) => {
      writeFileSync(join(cwd, "old.py"), correct);
      writeFileSync(join(cwd, "new.py"), buggy);
      const args = ["diffbehavior", "--per_condition_timeout=10", `old.${name}`, `new.${name}`];
      const { stdout, error } = spawnSync("crosshair", args, { cwd, encoding: "utf8", timeout: 60_000 });
      if (error?.code === "ENOENT") throw error;
      const outcome = stdout.includes("Given:")
        ? "differs"
        : stdout.includes("No differences")
          ? "same"
          : "not compared";
      return { name, outcome, detail: stdout.split("\n")[0] };
    });
  }
}

if (!flags.quixbugs && !flags.octopack)
  throw new Error("Give --quixbugs, --octopack or both: the folder of a copy of that repository.");

for (const part of flags.parts.split(",")) {
  for (const [title, read] of Object.entries(DATA_SETS)) {
    const dataSet = (part !== "crosshair" || title === "quixbugs") && read(flags);
    if (!dataSet) continue;
    const programs = dataSet.programs.filter(
      (one) => (part === "copy" || one.buggy) && new RegExp(flags.only).test(`${title}/${one.name}`),
    );
    const counts = { differs: 0, same: 0, "not compared": 0 };
    for await (const { name, outcome, detail } of part === "crosshair"
      ? byCrossHair(programs)
      : byCbc(dataSet, programs, part)) {
      counts[outcome]++;
      console.error(`${title}/${name} (${part}): ${outcome} ${detail}`);
    }
    console.log(`${title}, ${part}: of ${programs.length}, ${JSON.stringify(counts)}`);
  }
}
