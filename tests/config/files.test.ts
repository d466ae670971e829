import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReplayFile } from "../../src/config/replay-file.js";
import { readTaskFile } from "../../src/config/task-file.js";
import { readKeyFile } from "../../src/library/ledger/key-file.js";
import { scratchFolder, writeFiles } from "../support/project.js";

const folder = scratchFolder();
const saved = (name, content) => {
  writeFiles(folder, { [name]: content });
  return join(folder, name);
};
const faultIn = (read, file) => {
  try {
    return read(file);
  } catch ({ message, hint }) {
    return `${message.replace(`${folder}/`, "")} | ${hint}`;
  }
};

const CLEAN =
  "prompt: Fix it\nintent: fix\nallowed_files: [src/a.py]\nretry_budget: 2\ncodex: { skip_git_repo_check: true }\n";

test.each([
  ["a byte-order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  [
    "keys in another case",
    CLEAN.replace("prompt", "Prompt")
      .replace("retry_budget", "Retry-Budget")
      .replace("skip_git_repo_check", "skipGitRepoCheck"),
  ],
  [
    "tabs",
    "prompt: |-\n\tFix it\nintent: fix\nallowed_files:\n\t- src/a.py\nretry_budget: 2.0\ncodex:\n\tskip_git_repo_check: TRUE\n",
  ],
  ["only carriage returns", CLEAN.replaceAll("\n", "\r")],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le").swap16()],
  [
    "loose values",
    'prompt: Fix it\nintent: Fix\nallowed_files: .\\src\\a.py\nretry_budget: "2"\ntitle:\ncodex: { skip_git_repo_check: yes }\n',
  ],
])("a task with %s reads as a clean one", (_, content) => {
  expect(readTaskFile(saved("task.yaml", content))).toEqual(readTaskFile(saved("task.yaml", CLEAN)));
});

test.each([
  [
    "prompt: a\nalowed_files: []",
    'task.yaml:2: unknown key "alowed_files" | The nearest known key is "allowed_files".',
  ],
  ["promt: a", 'task.yaml:1: unknown key "promt" | The nearest known key is "prompt".'],
  [
    "prompt: a\noracles:\n  - name: a\n    comand: b",
    'task.yaml:4: unknown key "comand" | The nearest known key is "command".',
  ],
  ["title: a", "task.yaml:1: prompt is missing"],
  ["prompt: a\nintent: repair", 'task.yaml:2: intent cannot be "repair" | Use one of: change, fix, refactor, delete.'],
  ["prompt: a\nallowed_files:\n  - a\n  - ../b", "task.yaml:4: allowed_files[1]: the path leaves the workspace"],
  ["prompt: a\n\nretry_budget: 0", "task.yaml:3: retry_budget: Too small"],
  ["prompt: a\nprompt: b", 'task.yaml:2: the key "prompt" is there twice'],
  ["prompt: a\nPrompt: b", 'task.yaml:2: the key "prompt" is there twice'],
  ["prompt: a\noracles:\n  command: b\n  nme: c", 'task.yaml:4: unknown key "nme"'],
  ["prompt: a\nallowed_files: a.py, b.py", "task.yaml:2: allowed_files: this may be one name or several"],
  ['prompt: a\nallowed_files: ["tests\\test_a.py"]', "task.yaml:2: allowed_files[0]: the path holds a line break"],
  ['prompt: a\nworkspace: "C:\\code"', "task.yaml:2: Invalid escape sequence \\c | Write a path with /"],
  ["prompt: |\n\tall:\n\t\tmake\n", "task.yaml:2: "],
  ["```yaml\nprompt: a\n```", "task.yaml:1: this is a Markdown fence"],
  ["title: a\nprompt:\u00A0a\nintent: fix", "task.yaml:2: this line holds a no-break space"],
  ["prompt: a\noracles:\n  - npm\u00A0test", "task.yaml:3: this command holds a no-break space"],
  ["prompt: a\nverification: { lint_command: 'ruff\u00A0check' }", "task.yaml:2: this command holds a no-break space"],
  ["prompt: a\n---\nprompt: b", "task.yaml:2: a second document"],
  [Buffer.from("title: a\nprompt: café", "latin1"), "task.yaml:2: this line is not UTF-8"],
  [Buffer.from("prompt: a", "utf16le"), "task.yaml:1: there is a NUL here"],
  [Buffer.from("title: a\rprompt: café", "latin1"), "task.yaml:2: this line is not UTF-8"],
  [
    Buffer.from("prompt: café", "utf16le"),
    "task.yaml:1: there is a NUL here, as in UTF-16 without a byte-order mark | Save it as UTF-8.",
  ],
  ["- a", "task.yaml:1: the file: expected object"],
])("the task %j is refused with its line", (content, fault) => {
  expect(faultIn(readTaskFile, saved("task.yaml", content))).toContain(fault);
});

test.each(["\n", "\r\n", "\r"])("a key below a comment is retired where lines end in %j", (end) => {
  const pem = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "pem" });
  const text = `# The old laptop\nretired after event 5\n${pem.toString()}`;
  for (const content of [text.replaceAll("\n", end), text.replace("\n", end)])
    expect(readKeyFile(saved("keys.pem", content))).toMatchObject([{ lastSeq: 5 }]);
});

test("every form of a replay file gives each attempt's candidates", () => {
  const [a, b] = [{ summary: "a" }, { summary: "b" }];
  const read = (replay) =>
    readReplayFile(saved("replay.json", JSON.stringify(replay, null, "\t"))).map((attempt) =>
      attempt.map(({ summary }) => summary).join(""),
    );
  expect(read([a, b])).toEqual(["a", "b"]);
  expect(read({ attempts: [a, { response: b }, { candidates: [a, b] }, [b, a]] })).toEqual(["a", "b", "ab", "ba"]);
});

test.each([
  [
    '[\n{"writes": [\n{"path": "../x", "content": ""}]}]',
    "replay.json:3: [0].writes[0].path: the path leaves the workspace",
  ],
  ['[{"writes": [{"path": ".git/config", "content": ""}]}]', "not a file of the project"],
  ['[\n{"summary": "a",\n"write": []}]', 'replay.json:3: unknown key "write" | The nearest known key is "writes".'],
  ['[{"summary": "a"', "replay.json:1: "],
  ["[]", "replay.json:1: the file: Too small"],
])("the replay %j is refused with its line", (content, fault) => {
  expect(faultIn(readReplayFile, saved("replay.json", content))).toContain(fault);
});

test("a number sign that would cut a goal short is refused, and a comment is not", () => {
  const read = (text) => readTaskFile(saved("task.yaml", text));
  expect(() => read("title: A\nprompt: Fix issue #12 today")).toThrow(
    'task.yaml:2: "#12 today" would be read as a comment',
  );
  expect(read('prompt: "Fix issue #12" #why\ntitle: A # why\n#next\nretry_budget: 2 #why')).toMatchObject({
    prompt: "Fix issue #12",
    title: "A",
  });
  expect(read("title: A\rprompt: B\r")).toMatchObject({ title: "A", prompt: "B" });
});

test("what looks like a number keeps its spelling where text is wanted", () => {
  const text = `task_id: 007
prompt: 1e3
tags: [3.10, True, 0x1F]
allowed_files: "src/{a,b}.py"
may_change_tests: ['tests\\test_a.py::test_x[a\\n]', 'splits on \\n']
timeout_seconds: 1e2
metadata: { share: 0.50 }`;
  expect(readTaskFile(saved("task.yaml", text))).toMatchObject({
    task_id: "007",
    prompt: "1e3",
    tags: ["3.10", "True", "0x1F"],
    allowed_files: ["src/{a,b}.py"],
    may_change_tests: ["tests/test_a.py::test_x[a\\n]", "splits on \\n"],
    timeout_seconds: 100,
    metadata: { share: 0.5 },
  });
});

test.each([
  [
    "nesting",
    `prompt: a\nmetadata: { a: ${"[".repeat(200)}${"]".repeat(200)} }`,
    "task.yaml:2: this is nested more than 100 deep",
  ],
  ["nesting that no stack holds", `prompt: ${"[".repeat(50_000)}${"]".repeat(50_000)}`, "nested more than 100 deep"],
  [
    "aliases",
    `prompt: a\nmetadata:\n  a0: &a0 x\n${Array.from({ length: 30 }, (_, n) => `  a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}`,
    "each use of an alias",
  ],
  ["size", `prompt: ${"a".repeat(2 ** 24)}`, "is larger than 16 MiB"],
])("a file past the limit of %s is refused", (_, content, fault) => {
  expect(faultIn(readTaskFile, saved("task.yaml", content))).toContain(fault);
});

test("a no-break space stays in a goal, and in what a command quotes", () => {
  const task = readTaskFile(saved("task.yaml", "prompt: Prêt\u00A0?\noracles: [grep 'Prêt\u00A0?' a.txt]"));
  expect([task.prompt, task.oracles[0].command]).toEqual(["Prêt\u00A0?", "grep 'Prêt\u00A0?' a.txt"]);
});
