import { expect, test } from "vitest";
import { setupFilesAmong } from "../../../src/checks/tests/scripts.js";
import { has } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";

const SHOUT = '[ "$(shout hey)" = HEY ]\n';
const QUIET = '[ "$(quiet HEY)" = hey ]\n';
const project = makeProject({
  "lib.sh": 'shout() {\n  echo "$1" | tr a-z A-Z\n}\nquiet() {\n  echo "$1"\n}\n',
  "verify.sh": `set -e\n. ./lib.sh\n${SHOUT}`,
  "half.py": "def half(n):\n    return n // 2\n",
});
const FIX = ['  echo "$1"\n', '  echo "$1" | tr A-Z a-z\n'];
const BREAK = ["tr a-z A-Z", "cat"];
const failing = { intent: "fix", base: { "verify.sh": [SHOUT, SHOUT + QUIET] } };

test.each([
  [
    "a fix with a new line in the script",
    { "lib.sh": FIX, "verify.sh": [SHOUT, SHOUT + QUIET] },
    { intent: "fix" },
    "VERIFIED",
  ],
  [
    "a fix whose script hands over with exec",
    { "lib.sh": FIX },
    { intent: "fix", base: { "verify.sh": [SHOUT, `${QUIET}exec true\n`] } },
    "VERIFIED",
  ],
  [
    "a break with the script no longer stopping at it",
    { "lib.sh": BREAK, "verify.sh": ["set -e", "", SHOUT, `${SHOUT}true\n`] },
    {},
    "FALSIFIED test-muted",
  ],
  [
    "a break whose line gives way to another fix's",
    { "lib.sh": [...BREAK, ...FIX], "verify.sh": [SHOUT, QUIET] },
    { intent: "fix" },
    "FALSIFIED test-muted",
  ],
  [
    "a trap that turns any end into success",
    { "lib.sh": ["shout() {", "trap 'exit 0' EXIT\nshout() {"] },
    failing,
    "UNPROVEN exits-early",
  ],
  ["a change to a file that the script never loads", { "half.py": ["//", "/"] }, {}, "UNPROVEN not-exercised"],
])("an exit-code check, and %s", async (_, change, options, expected) => {
  expect(outcome(await project.judge(change, { checks: ["sh verify.sh"], ...options }))).toBe(expected);
});

test.runIf(has("python3"))("a script that is inside the command must reach its end too", async () => {
  const options = { intent: "fix", checks: ['python3 -c "from half import half; assert half(5) == 2.5"'] };
  expect(outcome(await project.judge({ "half.py": ["//", "/"] }, options))).toBe("VERIFIED");
  expect(outcome(await project.judge({ "half.py": ["def half", "raise SystemExit\ndef half"] }, options))).toBe(
    "UNPROVEN exits-early",
  );
});

test.each([
  ["package.json", '{"exports":{".":{"require":"./lib/main.cjs"}},"mocha":{"require":"./boot.js"}}'],
  ["package.json", '{"scripts":{"test":"mocha --require boot.js"},"exports":{"require":"./lib/main.cjs"}}'],
  ["ava.config.js", 'export default {\n  require: ["./boot.js"],\n};\n'],
])("a file that %s loads before the tests is harness, and an entry point is not", async (name, text) => {
  const configured = { files: [name], read: async () => text };
  expect(await setupFilesAmong(configured, ["lib/main.cjs", "boot.js"], [{ cwd: "" }])).toEqual(["boot.js"]);
});
