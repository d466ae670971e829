import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { patchedFiles } from "../../web/src/run/patched-files.js";
import { axisOf, finalTrack, tracksOf } from "../../web/src/run/tracks.js";
import { wordsFor } from "../../web/src/text/event-words.js";
import { legible, revealed } from "../../web/src/text/legible.js";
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
