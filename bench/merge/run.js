// node bench/merge/run.js [CHANGES]
// Counts the whole runs of the suite that `merge` takes for so many independent changes, all on one base. The default is 10.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { approve, merge, submit, work } from "../../dist/index.js";

const MAX_WHOLE_RUNS = 3;
const count = Number(process.argv[2] ?? 10);
const folder = mkdtempSync(join(tmpdir(), "cbc-bench-"));
const [repository, log] = [join(folder, "project"), join(folder, "log")];
const env = { PATH: process.env.PATH, HOME: folder, CBC_HOME: join(folder, "store"), XDG_CONFIG_HOME: folder };
const options = { repository, env, isolation: "off" };
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=", ...args], {
    cwd: repository,
    env,
    encoding: "utf8",
  }).trim();

const moduleOf = (factor) => `export function times(number) {\n  return number * ${factor};\n}\n`;
const testOf = (factor) => `import assert from "node:assert";
import { test } from "node:test";
import { times } from "../src/times-${factor}.js";
test("multiplies by ${factor}", () => assert.equal(times(100), ${factor * 100}));
`;
// No change touches this test or its module, so only a whole run of the suite has a reason to load it.
const counter = `import { appendFileSync } from "node:fs";\nappendFileSync(${JSON.stringify(log)}, "x");\n`;

for (const name of ["src", "test"]) mkdirSync(join(repository, name), { recursive: true });
writeFileSync(join(repository, "package.json"), '{ "type": "module", "scripts": { "test": "node --test" } }\n');
writeFileSync(join(repository, "src/times-1.js"), moduleOf(1));
writeFileSync(join(repository, "test/times-1.test.js"), counter + testOf(1));
git("init", "--quiet", "--initial-branch=main");
git("add", "--all");
git("commit", "--quiet", "--message=Start");

for (let factor = 2; factor < count + 2; factor++) {
  const files = join(folder, `change-${factor}`);
  for (const name of ["src", "test"]) mkdirSync(join(files, name), { recursive: true });
  writeFileSync(join(files, `src/times-${factor}.js`), moduleOf(factor));
  writeFileSync(join(files, `test/times-${factor}.test.js`), testOf(factor));
  await submit({ ...options, goal: `Multiply by ${factor}`, agentCommand: `cp -R ${files}/. .`, reviewer: "none" });
}
const { results } = await work({ ...options, once: true });
for (const { run_id, state } of results) if (state === "waiting_human") await approve(run_id, options);

writeFileSync(log, "");
const steps = [];
const start = performance.now();
const { tasks } = await merge(
  results.map(({ task_id }) => task_id),
  {
    ...options,
    onEvent: ({ type, purpose, cached, tests }) => type === "check_finished" && tests && !cached && steps.push(purpose),
  },
);
const figures = {
  merged: tasks.filter((task) => task.merge).length,
  whole_runs: readFileSync(log, "utf8").length,
  all_runs_of_tests: steps,
  moves_of_main: git("reflog", "main").split("\n").length - 1,
  seconds: Math.round((performance.now() - start) / 100) / 10,
};
console.log(JSON.stringify(figures, null, 2));
rmSync(folder, { recursive: true });
process.exitCode = figures.merged === count && figures.whole_runs <= MAX_WHOLE_RUNS ? 0 : 1;
