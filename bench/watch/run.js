// node bench/watch/run.js REPOSITORY COMMIT [ROUNDS] [CHECK]
// Compares the candidate's run, whose changed statements are watched, with the baseline's, which is not. Choose a
// commit that changes code which many tests run, and adds few tests. Each round has an empty store.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { verify } from "../../dist/index.js";
import { median } from "../median.js";

const [repository, head, rounds = 5, check] = process.argv.slice(2);
if (!head) {
  console.error("usage: node bench/watch/run.js REPOSITORY COMMIT [ROUNDS] [CHECK]");
  process.exit(2);
}

async function round() {
  const home = mkdtempSync(join(tmpdir(), "cbc-bench-"));
  const config = join(home, "config.yaml");
  // They would compete with the run that is timed.
  writeFileSync(config, "lint: false\ntypecheck: false\n");
  const seconds = {};
  try {
    const { verification } = await verify({
      repository,
      config,
      base: `${head}^`,
      head,
      checks: check && [check],
      env: { PATH: process.env.PATH, HOME: process.env.HOME, CBC_HOME: home, XDG_CONFIG_HOME: home },
      onEvent({ type, purpose, tests, duration_seconds }) {
        if (type === "check_finished" && tests) seconds[purpose] ??= duration_seconds;
      },
    });
    if (
      verification.status !== "VERIFIED" ||
      verification.not_checked.some((gap) => gap.includes("changed statements"))
    )
      throw new Error(`the change was not watched and verified: ${verification.summary}`);
    return seconds;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

const all = [];
for (let count = 0; count < rounds; count++) all.push(await round());
console.table({
  "baseline, s": median(all.map(({ baseline }) => baseline)),
  "watched, over baseline": median(all.map(({ baseline, candidate }) => candidate / baseline)),
});
