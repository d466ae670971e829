import { join } from "node:path";
import { expect, test } from "vitest";
import { readReplayFile } from "../../src/config/replay-file.js";
import { readTaskFile } from "../../src/config/task-file.js";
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
  "prompt: Mend it\nintent: fix\nallowed_files: [src/a.py]\nretry_budget: 2\ncodex: { skip_git_repo_check: true }\n";

test.each([
  ["a byte-order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  [
    "loose values",
    'prompt: Mend it\nintent: Fix\nallowed_files: .\\src\\a.py\nretry_budget: "2"\ntitle:\ncodex: { skip_git_repo_check: yes }\n',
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
  ["prompt: a\nintent: mend", 'task.yaml:2: intent cannot be "mend" | Use one of: change, fix, refactor, delete.'],
  ["prompt: a\nallowed_files:\n  - a\n  - ../b", "task.yaml:4: allowed_files[1]: the path leaves the workspace"],
  ["prompt: a\n\nretry_budget: 0", "task.yaml:3: retry_budget: Too small"],
  ["prompt: a\nprompt: b", "task.yaml:2: Map keys must be unique"],
  ["- a", "task.yaml:1: the file: expected object"],
])("the task %j is refused with its line", (content, fault) => {
  expect(faultIn(readTaskFile, saved("task.yaml", content))).toContain(fault);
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
  expect(() => read("title: A\nprompt: Mend issue #12 today")).toThrow(
    'task.yaml:2: "#12 today" would be read as a comment',
  );
  expect(read('prompt: "Mend issue #12" #why\ntitle: A # why\n#next\nretry_budget: 2 #why')).toMatchObject({
    prompt: "Mend issue #12",
    title: "A",
  });
  expect(read("title: A\rprompt: B\r")).toMatchObject({ title: "A", prompt: "B" });
});
