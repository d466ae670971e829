import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkedOut } from "../../src/system/git/checked-out.js";

test.each(["sha1", "sha256"])("a file stands in for a %s blob only if it has that content", (format) => {
  const root = mkdtempSync(join(tmpdir(), "cbc-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" }).trim();
  git("init", "--quiet", `--object-format=${format}`);
  writeFileSync(join(root, "same.py"), "a = 1\n");
  writeFileSync(join(root, "edited.py"), "a = 2\n");
  symlinkSync("same.py", join(root, "link.py"));
  const id = git("hash-object", "--no-filters", "same.py");

  expect(checkedOut(root, "same.py", id, 6)?.toString()).toBe("a = 1\n");
  for (const path of ["edited.py", "link.py", "absent.py", "same.py/below"])
    expect(checkedOut(root, path, id, 6)).toBeNull();
});
