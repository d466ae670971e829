import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { legible, revealed } from "../../src/views/legible.js";
import { capitalised } from "../../src/views/style.js";
import { editsIn, linesOf, mixesEndings } from "../../web/src/diff/lines.js";
import { patchedFiles } from "../../web/src/diff/patched-files.js";
import { axisOf, finalTrack, outcomeOf, tracksOf } from "../../web/src/run/tracks.js";
import { advice, statement } from "../../web/src/text/advice.js";
import { ticksUpTo } from "../../web/src/text/axis.js";
import { wordsFor } from "../../web/src/text/event-words.js";
import { makeProject } from "../support/project.js";

test("a patch's files keep their names, and what no hunk shows is noted", () => {
  const moved = "a line\n".repeat(20);
  const project = makeProject({ "a b/c d.txt": "one\n", "old.txt": moved, "run.sh": "true\n", "gone.txt": "x\n" });
  chmodSync(join(project.root, "run.sh"), 0o755);
  project.commit({
    "a b/c d.txt": "two\u2028diff --git a/forged b/forged\n",
    'caf\u00e9 "x".txt': "new\n",
    "gone.txt": null,
    "image.png": "\0\u0001",
    "new.txt": moved,
    "old.txt": null,
  });
  const files = patchedFiles(project.git("show", "--format=", "--binary", "--find-renames"));
  expect(files.map(({ path, notes, text }) => [path, notes.join(", "), text !== ""])).toEqual([
    ["a b/c d.txt", "", true],
    ['caf\u00e9 "x".txt', "added", true],
    ["gone.txt", "deleted", true],
    ["image.png", "added, binary, and not shown", false],
    ["new.txt", "renamed from old.txt", false],
    ["run.sh", "executable", false],
  ]);
});

test("unseen characters are shown, and only a log loses its colours", () => {
  expect(revealed("a\u202eb\rc\r\n\t\u001b[31m")).toBe("a⟨U+202E⟩b⟨U+000D⟩c\r\n\t⟨U+001B⟩[31m");
  expect(legible("\u001b[1;31mred\u001b[0m\u001b[2J")).toBe("red⟨U+001B⟩[2J");
});

test("an event of an unknown type has words too", () => {
  expect(wordsFor({ type: "thing_happened", reason: "it was time", by: "the API", count: 3 })).toEqual({
    name: "thing happened",
    detail: "it was time · by the API",
  });
});

test("lanes that work at once keep their own checks, and the gate's decision goes to the selected one", () => {
  const check = { attempt: 1, name: "tests", purpose: "the change" };
  const events = [
    { type: "check_started", ...check, lane: 1 },
    { type: "check_started", ...check, lane: 2 },
    { type: "check_finished", ...check, lane: 2, status: "passed" },
    { type: "candidate_selected", attempt: 1, lane: 2 },
    { type: "decision_made", attempt: 1, decision: "deliver" },
  ].map((event, seq) => ({ ...event, seq, at: new Date(seq * 1000).toISOString() }));
  const tracks = tracksOf(events);
  expect(tracks.map(({ spans }) => spans)).toMatchObject([[{ start: 0, end: null }], [{ start: 1000, end: 2000 }]]);
  expect(finalTrack(tracks)).toMatchObject({ id: "1.2", decision: { decision: "deliver" } });
});

test("a long wait takes little of the timeline", () => {
  const place = axisOf([
    { start: 0, end: 4000 },
    { start: 9_000_000, end: 9_004_000 },
  ]);
  expect([0, 4000, 9_000_000, 9_004_000].map(place)).toEqual([0, 0.4, 0.6, 1]);
});

test("a candidate with another's tree has that one's checks, and only what counts against it has failed", () => {
  const check = (purpose) => ({
    type: "check_finished",
    attempt: 1,
    lane: 1,
    name: "tests",
    purpose,
    status: "failed",
  });
  const verdict = { type: "verdict_reached", attempt: 1, lane: 2, same_as_lane: 1 };
  const outcomes = (status) => {
    const facts = [...["baseline", "canary", "candidate"].map(check), { ...verdict, verification: { status } }];
    const [, second] = tracksOf(facts.map((fact, seq) => ({ ...fact, seq, at: new Date(0).toISOString() })));
    return second.spans.map((span) => outcomeOf(second, span));
  };
  expect(outcomes("FALSIFIED")).toEqual(["red, expected", "red, expected", "failed"]);
  expect(outcomes("VERIFIED").at(-1)).toBe("red, not counted");
});

test("lines keep their numbers and their endings", () => {
  const lines = linesOf(
    "--- a/x\n+++ b/x\n@@ -3,3 +7,2 @@ name\n same\n--- dashes\r\n-last\n+last\n\\ No newline at end of file\n",
  );
  expect(lines.slice(1).map((line) => Object.values(line))).toEqual([
    ["same", 3, 7, "same", "LF"],
    ["removed", 4, null, "-- dashes", "CRLF"],
    ["removed", 5, null, "last", "LF"],
    ["added", null, 8, "last", "none"],
  ]);
  expect([mixesEndings(lines), mixesEndings(linesOf("@@ -1 +1 @@\n-a\r\n+b\r\n"))]).toEqual([true, false]);
});

test.each([
  [
    ["-let a = 1;", "-call(b, c);", "+let a = 2;", "+call(b, d);"],
    ["1", "c", "2", "d"],
  ],
  [
    ["-let a = 1;", "-call(b, c);", "+call(b, d);", "+let a = 2;"],
    ["1", "c", "d", "2"],
  ],
  [
    ["-return total;", "+// Why it is rounded.", "+return round(total);"],
    ["", null, "round()"],
  ],
  [
    ["-one thing", "+quite another"],
    [null, null],
  ],
  [
    ["-a = 1", " between", "+a = 2"],
    [null, null, null],
  ],
  [
    ["-end", "+end  "],
    ["", "  "],
  ],
])("the edits in %j are between the lines that are most alike", (rows, expected) => {
  const lines = linesOf(["@@ -1 +1 @@", ...rows].join("\n")).slice(1);
  const edits = editsIn(lines);
  const edited = (pieces) => pieces?.flatMap(({ text, isEdit }) => (isEdit ? text : [])).join("") ?? null;
  expect(lines.map((line) => edited(edits.get(line)))).toEqual(expected);
});

test.each([
  ["Limits hold for the whole task. Give a higher one with --max-cost-usd.", "Limits hold for the whole task."],
  ["What applies now: `cbc release 1a`. `cbc show 1a` says where it stands.", ""],
  ["Install its tools, or declare a check; or name one with --check.", "Install its tools, or declare a check."],
  ["They passed before. --fresh runs them again.", "They passed before."],
  ["GET /openapi.json describes every route.", ""],
  ["`cbc gc` removes old logs. A well-known one is kept.", "`cbc gc` removes old logs. A well-known one is kept."],
])("the page leaves the flags and routes out of %j", (hint, shown) => expect(advice(hint)).toBe(shown));

test("a reason keeps its first sentence, whatever that names", () => {
  expect(statement("stopped by a: it ran --force. Give --max-tokens. Or wait.")).toBe(
    "stopped by a: it ran --force. Or wait.",
  );
});

test.each([
  ["the run is over", "The run is over"],
  ["échec: none", "Échec: none"],
  ...["src/add.go is not Python", "add.go", "parse_line fails", "twice() fails", "cbc has a bug"].map((own) => [
    own,
    own,
  ]),
])("only a plain word gets a capital: %s", (text, shown) => expect(capitalised(text)).toBe(shown));

test.each([
  [1, [0, 0.25, 0.5, 0.75, 1]],
  [0.3, [0, 0.1, 0.2, 0.3]],
  [0.0007, [0, 0.0002, 0.0004, 0.0006, 0.0008]],
  [23_500, [0, 10_000, 20_000, 30_000]],
])("an axis up to %d has round ticks", (max, ticks) => expect(ticksUpTo(max)).toEqual(ticks));
