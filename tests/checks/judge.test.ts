import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { makeProject, outcome } from "../support/project.js";
import { SHAPES } from "../support/samples.js";

test("a built-in check is recorded with the status that the verdict gives it", async () => {
  const project = makeProject({ ...SHAPES, "cbc.yaml": "coverage: true\n" });
  const finished = [];
  const onEvent = (event) => event.type === "check_finished" && finished.push(event);
  const { verification } = await project.judge({ "src/shapes.js": ["base * height", "height * base"] }, { onEvent });
  const statuses = [finished, verification.checks].map((list) => list.find(({ name }) => name === "coverage")?.status);
  expect(statuses).toEqual(["warned", "warned"]);
});

test("a reused pass does not hide a secret that this machine has learnt since", async () => {
  const project = makeProject({ "notes.txt": "none\n" });
  const value = "orchid-velvet-harbour-9271";
  project.write({ "notes.txt": `${value}\n` });
  const judge = (more = {}) => verify({ ...project.options, env: { ...project.env, ...more }, checks: ["true"] });
  expect(outcome(await judge())).toBe("VERIFIED");
  const again = await judge({ DEPLOY_TOKEN: value });
  expect(again.verification.not_checked.join()).toContain("--fresh");
  expect([outcome(again), again.risk.level]).toEqual(["VERIFIED credential-added", "high"]);
});

test("a changed template runs the checks of the code that reads it", async () => {
  const project = makeProject({
    "cbc.yaml": "checks:\n  - { name: mail, command: sh app/test.sh, paths: [app/**] }\n  - 'true'\n",
    "app/send.sh": "cat letters/welcome.md\n",
    "app/test.sh": "sh app/send.sh | grep -q Hello\n",
    "letters/welcome.md": "Hello\n",
    "guide.md": "Use it\n",
  });
  expect(outcome(await project.judge({ "letters/welcome.md": "Bye\n" }))).toBe("FALSIFIED regression document-in-use");
  const { verification } = await project.judge({ "letters/welcome.md": "Hello you\n" });
  expect(verification.not_checked).toContain("Whether any check depends on letters/welcome.md.");
  const guide = await project.judge({ "guide.md": "Use it well\n" });
  expect(guide.verification.checks).toContainEqual(expect.objectContaining({ name: "mail", status: "skipped" }));
});

test("a witness that a template turned green does not vouch for the code that changed with it", async () => {
  const project = makeProject({
    "send.sh": 'printf "%s" "$(< letters/welcome.md)"\n',
    "unused.sh": "echo a\n",
    "verify.sh": "bash send.sh | diff - tests/expected.txt\n",
    "tests/expected.txt": "Hello",
    "letters/welcome.md": "Helo\n",
  });
  const change = { "letters/welcome.md": "Hello\n", "unused.sh": "echo b\n" };
  const result = await project.judge(change, { intent: "fix", checks: ["sh verify.sh"] });
  expect(outcome(result)).toBe("UNPROVEN not-exercised document-in-use");
});
