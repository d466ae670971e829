import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { refuseIfTooLarge } from "../../src/core/change-size.js";
import { parseCoverage } from "../../src/core/coverage/formats.js";
import { verify } from "../../src/index.js";
import { readReport } from "../../src/runners/report-file.js";
import { parseJunit } from "../../src/runners/reports/junit.js";
import { TapReader } from "../../src/runners/reports/tap.js";
import { blobReader } from "../../src/system/git/blob-reader.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { Git } from "../../src/system/git/git.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { makeProject, scratchFolder } from "../support/project.js";
import { CHECK, shellProject } from "../support/shell-project.js";

const MIB = 2 ** 20;
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));

async function changed(before, after) {
  const project = makeProject(before);
  const revisions = [project.git("rev-parse", "HEAD"), project.commit(after)];
  const objectStore = await openObjectStore(
    await openCheckout(project.root),
    join(project.env.CBC_HOME, "repositories"),
  );
  return { repository: gitRepository(objectStore), revisions };
}

test("a change may be as large as the limits, and no larger", () => {
  const files = (count) => new Map(many(count, (n) => [`${n}.js`, 1]));
  expect(() => refuseIfTooLarge(files(50_000))).not.toThrow();
  expect(() => refuseIfTooLarge(files(50_001))).toThrow("touches 50001 files");
  expect(() => refuseIfTooLarge(files(1).set("dump.sql", 256 * MIB - 1))).not.toThrow();
  expect(() => refuseIfTooLarge(files(2).set("dump.sql", 256 * MIB - 1))).toThrow("the largest is dump.sql");
});

test("a change that is too large gets no verdict", async () => {
  const project = shellProject();
  const blob = project.git("hash-object", "-w", project.beside("large", "x".repeat(4 * MIB)));
  project.git("update-index", "--add", ...many(65, (n) => ["--cacheinfo", `100644,${blob},copy${n}`]).flat());
  const head = project.git("commit-tree", project.git("write-tree"), "-p", "HEAD", "-m", "Add copies");
  await expect(verify({ ...project.options, checks: [CHECK], base: "HEAD", head })).rejects.toThrow("hold 260 MiB");
});

test("a change weighs its old and its new content, and a move nothing", async () => {
  const { repository, revisions } = await changed(
    { edited: "123", gone: "1234", moved: "12345", same: "1" },
    { edited: "1234567", gone: null, moved: null, here: "12345", added: "12" },
  );
  const size = Object.fromEntries(await repository.sizeOfChange(...revisions));
  expect(size).toEqual({ edited: 10, gone: 4, moved: 0, here: 0, added: 2 });
});

test("new lines are found whatever a file is called or holds", async () => {
  const long = many(30, (n) => `line ${n}\n`).join("");
  const { repository, revisions } = await changed(
    { long, "with space": "a", é: "a\n", binary: "\0\n", old: long.toUpperCase(), trap: "diff\n" },
    {
      long: ["line 1\n", "line 1\nnew\n", "line 25\n", "other\n"],
      "with space": "a\nb",
      é: "b\na\n",
      binary: "\0\nb\n",
      old: null,
      renamed: long.toUpperCase(),
      trap: "diff\n++ b/long\n@@ -1 +9 @@\n",
    },
  );
  const added = {};
  for (const change of await repository.changes(...revisions))
    added[change.path] = [...(await repository.addedLines(...revisions, change))];
  expect(added).toEqual({ long: [3, 27], "with space": [1, 2], é: [1], binary: [2], renamed: [], trap: [2, 3] });
});

test("blobs of any size are read through one process, past one that is missing", async () => {
  const texts = ["", "a\n", "é\n".repeat(200_000), "b"];
  const project = makeProject(Object.fromEntries(texts.entries()));
  const read = blobReader(new Git({ cwd: project.root }));
  const ids = project.git("rev-parse", ...texts.map((_, n) => `HEAD:${n}`)).split("\n");
  await expect(read("1".repeat(40))).rejects.toThrow("is missing");
  expect((await Promise.all(ids.map(read))).map(String)).toEqual(texts);
  await expect(blobReader(new Git({ cwd: scratchFolder() }))(ids[0])).rejects.toThrow("not a git repository");
});

test("a report that is too large or too deep is refused, and not read as empty", () => {
  const file = join(scratchFolder(), "report.xml");
  writeFileSync(file, "<testsuite>");
  truncateSync(file, 256 * MIB + 1);
  expect(() => readReport(file)).toThrow("report.xml is larger than 256 MiB");
  expect(parseJunit(`${"<testsuite>".repeat(99)}<testcase/>`).cases).toHaveLength(1);
  expect(() => parseJunit(`${"<testsuite>".repeat(100)}<testcase/>`)).toThrow("more than 100 elements deep");
  expect(parseJunit("<other>".repeat(1000))).toBeNull();
});

test("a failure counts however deep in a TAP stream it lies", () => {
  const tap = new TapReader();
  tap.readLine(`${" ".repeat(1000)}not ok 1 - deep`);
  for (let indent = 999; indent >= 0; indent--) tap.readLine(`${" ".repeat(indent)}ok 1 - outer`);
  const [deepest] = tap.results();
  expect([deepest.status, deepest.titles.length]).toEqual(["failed", 401]);
});

test("a coverage report cannot make much out of little", () => {
  const cobertura = (name) => `<coverage><class filename="${name}"><line number="1" hits="1"/></class></coverage>`;
  expect(parseCoverage(cobertura("a.py"))).not.toBeNull();
  expect(parseCoverage(`<!DOCTYPE c [<!ENTITY name "a.py">]>${cobertura("&name;")}`)).toBeNull();
  expect(parseCoverage("mode: set\na.go:1.1,9.2 1 1\n")).not.toBeNull();
  expect(parseCoverage("mode: set\na.go:1.1,200000.2 1 1\n")).toBeNull();
});
