// A project whose one check takes milliseconds, for tests that need many runs.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { submit, work } from "../../src/index.js";
import { makeProject } from "./project.js";

export const CHECK = "sh tests/check.sh";
export const adding = (expression) => `echo 'echo $((${expression}))' > add.sh`;
export const FIX = adding("$1 + $2");
export const MISS = adding("$1 * $2");
export const answering = (answer) => `echo '${JSON.stringify(answer)}'`;
export const APPROVE = answering({ decision: "approve", summary: "It adds.", concerns: [] });
export const REJECT = answering({
  decision: "reject",
  summary: "It does not say what it does.",
  concerns: [{ path: "add.sh", line: 1, message: "Add a comment." }],
});

/** `add.sh` subtracts. Fixing it is of medium risk. Agents and reviewers are shell scripts, whose calls are noted. */
export function shellProject(config = {}, files = {}) {
  const project = makeProject({
    "add.sh": "echo $(($1 - $2))\n",
    "tests/check.sh": 'set -e\n[ "$(sh add.sh 2 3)" = 5 ]\n',
    ...files,
  });
  const log = join(project.outside, "calls");
  const noted = (script) =>
    `echo "$CBC_ROLE $CBC_ATTEMPT.$CBC_LANE" >> ${log}; cat > ${log}-$CBC_ROLE-$CBC_ATTEMPT.$CBC_LANE; ${script}`;
  const options = {
    ...project.options,
    verify: [CHECK],
    isolation: "off",
    config: project.beside("config.yaml", config),
  };
  const crew = (builder, reviewer) => ({
    ...options,
    agentCommand: noted(builder),
    ...(reviewer && { reviewerCommand: noted(reviewer) }),
  });
  return {
    ...project,
    options,
    crew,
    calls: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
    promptOf: (call) => readFileSync(`${log}-${call.replace(" ", "-")}`, "utf8"),
    branches: () =>
      project.git("for-each-ref", "--format=%(refname:short)", "refs/heads/cbc").split("\n").filter(Boolean),
    submit: (builder, reviewer, more) => submit({ goal: "Fix addition", ...crew(builder, reviewer), ...more }),
    drain: async (more) => (await work({ ...options, once: true, ...more })).results,
  };
}

export async function until(holds) {
  for (const deadline = performance.now() + 60_000; !(await holds()); await sleep(25))
    if (performance.now() > deadline) throw new Error(`it never came to ${holds}`);
}
