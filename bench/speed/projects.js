// The projects that the speed benchmark works on, each in a scratch folder.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const CALCULATOR = fileURLToPath(new URL("../../examples/calculator_bug", import.meta.url));
const MODULES = 20;

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8" }).trim();
}

function commit(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  git(root, "add", "--all");
  git(root, "commit", "--quiet", "--message=Change");
  return git(root, "rev-parse", "HEAD");
}

function start(root, files) {
  mkdirSync(root, { recursive: true });
  git(root, "init", "--quiet", "--initial-branch=main");
  return commit(root, { ".gitignore": "__pycache__\n.pytest_cache\n", ...files });
}

/** The calculator example as a repository, with so many further files. */
export function calculator(folder, moreFiles = 0) {
  cpSync(CALCULATOR, folder, { recursive: true });
  const root = join(folder, "workspace");
  const notes = Array.from({ length: moreFiles }, (_, n) => [
    `notes/${n % 200}/note-${n}.txt`,
    `Note ${n}\n`.repeat(40),
  ]);
  start(root, Object.fromEntries(notes));
  git(root, "repack", "-adq");
  return {
    root,
    task: join(folder, "task.yaml"),
    versions: JSON.parse(readFileSync(join(folder, "replay.json"), "utf8")),
  };
}

/** A pytest suite that computes for about so many seconds, with three changes of its first commit. */
export function busySuite(root, seconds) {
  const source = (body) => `def scale(value, factor):\n    ${body}\n`;
  const tests = (n, more = "") => `import time

import pytest

from shop.part_${n} import scale


@pytest.mark.parametrize("value", range(10))
def test_scale(value):
    end = time.process_time() + ${seconds / MODULES / 10}
    while time.process_time() < end:
        assert scale(value, 3) == value * 3
${more}`;
  const parts = Array.from({ length: MODULES }, (_, n) => [
    [`shop/part_${n}.py`, source("return value * factor")],
    [`tests/test_part_${n}.py`, tests(n)],
  ]);
  const base = start(root, {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop/__init__.py": "",
    ...Object.fromEntries(parts.flat()),
  });
  const from = (files) => {
    const head = commit(root, files);
    git(root, "checkout", "--quiet", "--detach", base);
    return head;
  };
  // The module whose tests run last.
  const path = "shop/part_9.py";
  return {
    root,
    test: "python3 -m pytest -q",
    change: from({ [path]: source("return factor * value") }),
    regression: from({ [path]: source("return value + factor") }),
    fix: from({
      [path]: source("return value * max(factor, 0)"),
      "tests/test_part_9.py": tests(9, "\n\ndef test_never_negative():\n    assert scale(7, -2) == 0\n"),
    }),
  };
}
