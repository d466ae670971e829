// npm run bench -- [--pairs 5] [--only PATTERN] [--repository DIR --test CMD --change REV --fix REV]
// Each figure is the median, over pairs of runs made one after the other, of the ratio of their wall times.
// docs/speed.md has the method and the figures.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "../median.js";
import { busySuite, calculator } from "./projects.js";

const text = { type: "string" };
const { values: flags } = parseArgs({
  options: { pairs: text, only: text, isolation: text, repository: text, test: text, change: text, fix: text },
});
if (flags.repository && !(flags.test && flags.change && flags.fix))
  throw new Error("With --repository, give its --test command, a source-only --change and a --fix with a new test.");

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cbc-bench-"));
const env = {
  PATH: [beside("../../.tools/python/bin"), process.env.PATH].join(delimiter),
  HOME: scratch,
  PEAK: join(scratch, "peak"),
};
const newStore = () => mkdtempSync(join(scratch, "store-"));
let peakMegabytes = 0;

function timed(argv, { exits = 0, ...options } = {}) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), { env, encoding: "utf8", ...options });
  if (status !== exits) throw new Error(`${argv.join(" ")} exited with ${status}\n${stdout}${stderr}`);
  return (performance.now() - started) / 1000;
}

function cbc(store, args, options) {
  const isolation = flags.isolation ? ["--isolation", flags.isolation] : [];
  const argv = [
    process.execPath,
    "--require",
    beside("../peak.cjs"),
    beside("../../bin/cbc.js"),
    ...args,
    ...isolation,
  ];
  const seconds = timed(argv, { env: { ...env, CBC_HOME: store }, ...options });
  peakMegabytes = Math.max(peakMegabytes, Number(readFileSync(env.PEAK, "utf8")) / 1024);
  return seconds;
}

const bareNode = () => timed([process.execPath, "-e", "0"]);
const plainTests =
  ({ root, test }) =>
  () =>
    timed(["sh", "-c", test], { cwd: root });
const verify = (store, { root }, head, more = [], exits = 0) =>
  cbc(store, ["verify", "--base", `${head}^`, "--head", head, ...more], { cwd: root, exits });
const suite = (name) =>
  flags.repository ? { ...flags, root: resolve(flags.repository) } : busySuite(join(scratch, name), 6);

/** Each gives the two runs of a pair. Both are run once before they are measured. */
const MEASURES = {
  "source-only change, baseline cached": {
    reach: "at most 1.25",
    pair() {
      const [project, store] = [suite("change"), newStore()];
      return [() => verify(store, project, project.change, ["--fresh"]), plainTests(project)];
    },
  },
  "fix with a new test, nothing cached": {
    reach: "at most 2.6",
    pair() {
      const project = suite("fix");
      return [() => verify(newStore(), project, project.fix, ["--intent", "fix"]), plainTests(project)];
    },
  },
  "regression, baseline cached": {
    reach: "at most 0.25",
    pair() {
      const [project, store] = [busySuite(join(scratch, "regression"), 20), newStore()];
      return [() => verify(store, project, project.regression, ["--fresh"], 1), plainTests(project)];
    },
  },
  "a tree already judged": {
    repeats: 4,
    pair() {
      const [project, store] = [suite("judged"), newStore()];
      return [() => verify(store, project, project.change), bareNode];
    },
  },
  "cbc --help": {
    repeats: 4,
    pair: () => [() => timed([process.execPath, beside("../../bin/cbc.js"), "--help"]), bareNode],
  },
  "calculator, nothing cached": {
    pair() {
      const { root, task } = calculator(join(scratch, "cold"));
      return [
        () => cbc(newStore(), ["run", task]),
        () => timed(["python3", "-m", "pytest", "-q"], { cwd: root, exits: 1 }),
      ];
    },
  },
  "calculator with 20,000 more files, warm": {
    pair: () =>
      [20_000, 0].map((moreFiles) => {
        const [{ task }, store] = [calculator(join(scratch, `warm-${moreFiles}`), moreFiles), newStore()];
        return () => cbc(store, ["run", task]);
      }),
  },
  "3 candidates in turn, against the gearbox": {
    reach: "at least 2.5",
    pair() {
      const { task, versions } = calculator(join(scratch, "gearbox"));
      const [wrong, right] = versions.map(({ writes }) => writes[0].content);
      // Either way the same three trees are made, and only the last is right.
      const cases = [wrong, `${wrong}# Another try.\n`, right].map(
        (text, n) => `${n + 1}) printf %s '${text}' > calc.py;;`,
      );
      const agent = join(scratch, "agent.sh");
      writeFileSync(agent, `sleep 5\ncase $((CBC_ATTEMPT * CBC_LANE)) in\n${cases.join("\n")}\nesac\n`);
      const run =
        (...more) =>
        () =>
          cbc(newStore(), ["run", task, "--agent-command", `sh ${agent}`, "--reviewer", "none", ...more]);
      return [run("--retry-budget", "3"), run("--controller", "gearbox", "--candidates", "3")];
    },
  },
};

try {
  const rows = {};
  for (const [name, { reach = "", repeats = 1, pair }] of Object.entries(MEASURES)) {
    if (!new RegExp(flags.only ?? "").test(name)) continue;
    const [first, second] = pair();
    const times = Array.from({ length: 1 + repeats * Number(flags.pairs ?? 5) }, () => [first(), second()]).slice(1);
    const [seconds, against] = [0, 1].map((side) => median(times.map((both) => both[side])));
    rows[name] = { ratio: median(times.map(([a, b]) => a / b)), reach, seconds, against };
    console.error(name, rows[name]);
  }
  console.table({ ...rows, "peak memory of cbc itself, MB": { ratio: Math.round(peakMegabytes) } });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
