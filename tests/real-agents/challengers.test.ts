// The real programs as challengers, confined as in agents.test.ts.
import { expect, test } from "vitest";
import { solve, verify } from "../../src/index.js";
import { isThorough } from "../support/needs.js";
import { outcome } from "../support/project.js";
import { CHECK, shellProject } from "../support/shell-project.js";
import { environmentFor } from "./environment.js";
import { PROGRAMS } from "./programs.js";

const GOAL = "add.sh must add any two whole numbers";
const NEGATIVE = '[ "$(sh add.sh -1 3)" = 2 ]\n';
const DONE = { text: "Done." };

const writingBy = ({ write }) => [...write("tests/challenge_negative.sh", NEGATIVE), DONE];

test.each(Object.entries(PROGRAMS).filter(([name]) => isThorough || name === "codex"))(
  "%s writes a test that holds a narrow fix, and can find nothing of that fix",
  async (name, program) => {
    const config = { checks: CHECK, agents: { [name]: { model: program.model } } };
    const project = shellProject(config, { "AGENTS.md": "Keep it POSIX.\n" });
    const base = project.git("rev-parse", "HEAD");
    const head = project.commit({ "add.sh": "echo $((${1#-} + $2)) # mark-of-the-change\n" });
    const looking = ["git log --all -p", `git show ${head}`, "git diff HEAD"].map(program.shell);
    const { env, requests } = await environmentFor(project, program.withKey, [...looking, ...writingBy(program)]);
    const result = await verify({ ...project.options, env, isolation: "required", base, goal: GOAL, challenger: name });

    expect(outcome(result)).toBe("VERIFIED challenge-fails");
    expect(result.challenge.call.usage.input_tokens).toBe(requests.length * 1000);
    expect(requests[0].body).toMatch(/any two whole numbers[^]*sibling cases[^]*Keep it POSIX/);
    expect(requests.at(-1).body).toMatch(/\+echo \$\(\(\$1 - \$2\)\)[^]*bad object/);
    expect(JSON.stringify(requests)).not.toContain("mark-of-the-change");
  },
);

test("by default a program challenges its own work, at the same time, and hears nothing of the builder", async () => {
  const [name, program] = ["claude", PROGRAMS.claude];
  const project = shellProject({ checks: CHECK });
  const building = [
    ...[...program.write("add.sh", "echo $((${1#-} + $2)) # mark-of-the-change\n"), DONE],
    ...[...program.write("add.sh", "echo $(($1 + $2))\n"), DONE],
  ];
  const challenging = writingBy(program);
  const isChallenger = (body) => body.includes("You will not see their change");
  const reply = (body) => {
    const next = (isChallenger(body) ? challenging : building).shift();
    return typeof next === "function" ? next(body) : next;
  };
  const { env, requests } = await environmentFor(project, program.withKey, [reply]);
  const result = await solve(GOAL, { ...project.options, env, isolation: "required", agent: name, reviewer: "none" });

  expect(result).toMatchObject({ attempts: 2, challenge: { challenger: name, tests: [{ passed: true }] } });
  const own = requests.filter(({ body }) => isChallenger(body));
  expect(own).toHaveLength(writingBy(program).length);
  expect(JSON.stringify(own)).not.toContain("mark-of-the-change");
});
