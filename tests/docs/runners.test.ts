import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FRAMEWORKS, TOOLS } from "../../src/checks/lint/tools.js";
import { groupBy } from "../../src/core/collections.js";
import { RUNNERS } from "../../src/runners/registry.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { ECOSYSTEMS } from "../../src/workspaces/packages/change.js";

const GENERATED = /(?<=<!-- npm run generate writes this table\. -->\n)(\|.*\n)*/;
const EXTENSIONS = ["py", "js", "ts", "go", "rs", "java"];

const yes = (has) => (has ? "Yes" : "No");
function toolsFor({ files }, tools) {
  const samples = EXTENSIONS.map((extension) => `a.${extension}`).filter((path) => files.test(path));
  const names = tools.filter(({ reads }) => samples.some((path) => reads.test(path))).map(({ name }) => name);
  return names.join(", ") || "No";
}

const COLUMNS = {
  "Tests read and probed": ({ language }) => yes(language.outline && language.edits),
  "Changed statements": ({ language, isUnwatched }) => yes(language.watcher && !isUnwatched),
  Coverage: ({ coverage }) => yes(coverage),
  Mutation: ({ language }) => yes(language.mutants),
  References: ({ language }) => yes(language.references),
  "Behaviour diff": ({ language }) => yes(language.behaviour),
  "Packages installed": ({ language }) => yes(ECOSYSTEMS.some(({ source }) => language.files.test(source))),
  "Linters and frameworks": ({ language }) => toolsFor(language, [...TOOLS, ...FRAMEWORKS]),
};

test("the table of what is checked is what `npm run generate` writes", async () => {
  const cellsOf = (runner) => Object.values(COLUMNS).map((cell) => cell(runner));
  const alike = groupBy(
    RUNNERS.filter(({ language }) => language),
    (runner) => [runner.language.names, ...cellsOf(runner)].join(),
  );
  const rows = [...alike.values()].map((runners) => [
    runners[0].language.names.join(", "),
    runners.map(({ name }) => `\`${name}\``).join(", "),
    ...cellsOf(runners[0]),
  ]);
  const [head, ...body] = [["Language", "Runners", ...Object.keys(COLUMNS)], ...rows].map(
    (row) => `| ${row.join(" | ")} |\n`,
  );
  const page = readFileSync(join(PACKAGE_ROOT, "docs/runners.md"), "utf8");
  expect(page).toMatch(GENERATED);
  const table = [head, `${"|---".repeat(rows[0].length)}|\n`, ...body].join("");
  await expect(page.replace(GENERATED, () => table)).toMatchFileSnapshot("../../docs/runners.md");
});
