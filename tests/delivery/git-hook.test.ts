import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installPrePush } from "../../src/delivery/git-hook.js";
import { installPrePushHook, uninstallPrePushHook } from "../../src/index.js";
import { fingerprintOf, makeProject } from "../support/project.js";

function withHook(path, text) {
  const project = makeProject({ "a.txt": "a\n" });
  project.write({ [path]: text });
  chmodSync(join(project.root, path), 0o755);
  project.git("init", "--quiet", "--bare", join(project.outside, "remote.git"));
  project.git("remote", "add", "origin", join(project.outside, "remote.git"));
  return project;
}

test("installing twice and uninstalling leaves the hooks as they were", async () => {
  const { root, options } = withHook(".git/hooks/pre-push", "#!/bin/sh\ntrue\n");
  const before = fingerprintOf(join(root, ".git/hooks"));
  expect(await installPrePushHook(options)).toMatchObject({ changed: true });
  expect(await installPrePushHook(options)).toMatchObject({ changed: false });
  expect(await uninstallPrePushHook(options)).toMatchObject({ changed: true });
  expect(await uninstallPrePushHook(options)).toMatchObject({ changed: false });
  expect(fingerprintOf(join(root, ".git/hooks"))).toEqual(before);
});

test("the hook goes where core.hooksPath says", async () => {
  const { root, git, options } = makeProject({ "a.txt": "a\n" });
  git("config", "core.hooksPath", "tools/git hooks");
  expect((await installPrePushHook(options)).file).toBe(join(root, "tools/git hooks/pre-push"));
  expect(existsSync(join(root, ".git/hooks/pre-push"))).toBe(false);
});

test("an earlier hook runs first, under its own name and with the same input, and can refuse the push", () => {
  const own = '#!/usr/bin/env sh\necho "$(basename "$0") $1 $(cut -d" " -f3)" >> log\ntest ! -e refuse\n';
  const { root, git, read, write } = withHook(".git/hooks/pre-push", own);
  installPrePush(join(root, ".git/hooks/pre-push"), ["sh", "-c", 'echo "cbc $1 $(cut -d" " -f3)" >> log']);
  git("push", "origin", "main:one");
  write({ refuse: "" });
  expect(() => git("push", "origin", "main:two")).toThrow("failed to push");
  expect(read("log")).toBe(
    "pre-push origin refs/heads/one\ncbc origin refs/heads/one\npre-push origin refs/heads/two\n",
  );
});

test("a hook that another tool wrote over ours is never lost", async () => {
  const { options, write, read } = withHook(".git/hooks/pre-push", "#!/bin/sh\n# first\n");
  await installPrePushHook(options);
  write({ ".git/hooks/pre-push": "#!/bin/sh\n# second\n" });
  await expect(installPrePushHook(options)).rejects.toThrow("has been replaced");
  expect(await uninstallPrePushHook(options)).toMatchObject({ changed: false });
  expect(read(".git/hooks/pre-push") + read(".git/hooks/pre-push.before-cbc")).toMatch(/second[^]*first/);
});
