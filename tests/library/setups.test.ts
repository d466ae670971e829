// Repositories, and the files in them, as people set them up.
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReplayFile } from "../../src/config/replay-file.js";
import { scan, solve, submit, verify } from "../../src/index.js";
import { loadOrder, withoutLocalSettings } from "../../src/library/contract/order.js";
import { latestRunOf } from "../../src/library/queries/history.js";
import { withSession } from "../../src/library/session/session.js";
import { writeFiles } from "../support/project.js";
import { APPROVE, FIX, shellProject } from "../support/shell-project.js";

const utf16 = (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
const MENDED = "echo $(($1 + $2))";

const SETTINGS = {
  "user.useConfigOnly": "true",
  "commit.gpgSign": "true",
  "tag.gpgSign": "true",
  "gpg.program": "false",
  "log.showSignature": "true",
  "color.ui": "always",
  "diff.noprefix": "true",
  "diff.external": "false",
  "diff.relative": "true",
  "format.pretty": "oneline",
  "core.abbrev": "5",
  "core.autocrlf": "true",
  "core.safecrlf": "true",
  "status.showUntrackedFiles": "no",
  "i18n.logOutputEncoding": "UTF-16",
  "i18n.commitEncoding": "ISO-8859-1",
  "apply.whitespace": "error",
  "index.version": "4",
};
const HOOKS = ["pre-commit", "commit-msg", "post-checkout", "reference-transaction", "post-index-change"];

test("a task is delivered whatever git's settings, hooks and language, from a subfolder of a detached linked worktree", async () => {
  const project = shellProject({}, { "notes.txt": "One\nTwo\n", "deep/keep.txt": "Kept\n" });
  const linked = join(project.outside, "linked");
  project.git("branch", "--move", "trunk");
  for (const [key, value] of Object.entries(SETTINGS)) project.git("config", key, value);
  project.git("worktree", "add", "--quiet", "--detach", linked);
  const ran = join(project.outside, "hook-ran");
  for (const hook of HOOKS) {
    writeFiles(project.root, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${ran}\nexit 1\n` });
    chmodSync(join(project.root, ".git/hooks", hook), 0o755);
  }

  const { agentCommand, reviewerCommand } = project.crew(FIX, APPROVE);
  const env = { ...project.env, LANG: "tr_TR.UTF-8", LC_ALL: "tr_TR.UTF-8", LANGUAGE: "de" };
  const flags = ["--verify", project.options.verify[0], "--isolation", "off", "--json"];
  const crew = ["--agent-command", agentCommand, "--reviewer-command", reviewerCommand];
  const result = (await project.cli(["solve", "Fix addition, façile", ...crew, ...flags], { cwd: linked, env })).json();
  expect(result).toMatchObject({ state: "completed", changed_files: ["add.sh"] });
  expect(project.git("rev-parse", `${result.delivery.branch}^`)).toBe(project.git("rev-parse", "trunk"));
  expect(project.git("cat-file", "blob", `${result.delivery.branch}:add.sh`)).toBe(MENDED);
  expect(project.git("log", "-1", "--encoding=UTF-8", "--format=%s", result.delivery.branch)).toContain("façile");

  const inFolder = { cwd: join(linked, "deep"), env };
  expect(await project.cli(["apply", result.run_id], inFolder)).toMatchObject({ code: 0 });
  const check = ["--check", 'cd "$(git rev-parse --show-toplevel)" && sh tests/check.sh'];
  expect((await project.cli(["verify", ...check, "--json"], inFolder)).json()).toMatchObject({
    changed_files: ["add.sh"],
    verification: { status: "VERIFIED" },
  });
  expect((await scan({ ...project.options, repository: linked, coverage: false })).files).toMatchObject([
    { path: "add.sh", commits: 2 },
  ]);
  expect(existsSync(ran)).toBe(false);
});

test.each(["master", "trunk"])("a branch is compared with where it left %s", async (name) => {
  const project = shellProject();
  project.git("branch", "--move", name);
  const base = project.git("rev-parse", "HEAD");
  project.git("checkout", "--quiet", "-b", "work");
  project.commit({ "README.md": "One\n" });
  project.commit({ "README.md": "Two\n" });
  expect(await verify(project.options)).toMatchObject({ base });
});

test("a committed cbc.yml, program.md and AGENTS.md count in UTF-16 too", async () => {
  const project = shellProject(
    {},
    {
      "cbc.yml": utf16("Policy:\n\tProtected-Paths: add.sh\n"),
      "program.md": utf16("Be brief.\nBe kind.\n"),
      "AGENTS.md": utf16("Use tabs.\nUse sh.\n"),
    },
  );
  const result = await solve("Fix addition", project.crew(FIX));
  expect(result.risk.reasons).toContain("protected: add.sh");
  expect(project.promptOf("builder 1.1")).toContain("Be brief.\nBe kind.");
  expect(project.promptOf("builder 1.1")).toContain("Use tabs.\nUse sh.");
});

test("a replay file in UTF-16 is stored with its order as text that another machine can play", async () => {
  const { options, outside, env } = shellProject();
  writeFiles(outside, { "replay.json": utf16('[{ "summary": "Café" }]\n') });
  const { task_id } = await submit({ ...options, goal: "Fix addition", replayFile: join(outside, "replay.json") });
  const order = await withSession(options, async (session) =>
    withoutLocalSettings(session, await loadOrder(session, (await latestRunOf(session, task_id)).order)),
  );
  expect(order.choices.replayFile).toContain(env.CBC_HOME);
  expect(readReplayFile(order.choices.replayFile)).toMatchObject([[{ summary: "Café" }]]);
});
