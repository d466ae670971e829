// What a program can check of the manual: its links, its commands and its YAML.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parseFile } from "../../src/config/document.js";
import { OperatorConfig } from "../../src/config/operator-config.js";
import { ExperimentSuite } from "../../src/config/suite-file.js";
import { Task } from "../../src/config/task-file.js";
import { RULES } from "../../src/core/verdict/finding.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { allCommands } from "../support/commands.js";

const read = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");
const DOCS = readdirSync(join(PACKAGE_ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const INDEX = "docs/README.md";
const PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", ...DOCS];

/** Each match in each page that `isRight` refuses. */
const wrong = (pattern, isRight) =>
  PAGES.flatMap((page) =>
    [...read(page).matchAll(pattern)].flatMap(([, found]) => (isRight(found, page) ? [] : `${page}: ${found}`)),
  );

test("every link leads to a file and a heading", () => {
  const anchorsIn = (path) =>
    (read(path).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const leadsSomewhere = (link, page) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page), file) : page;
    return existsSync(join(PACKAGE_ROOT, path)) && (!anchor || anchorsIn(path).includes(anchor));
  };
  expect(wrong(/\]\((?!https?:)([^)]+)\)/g, leadsSomewhere)).toEqual([]);
});

test("the index leads to every page, and Verdicts names every rule", () => {
  const isListed = (page) => page === INDEX || read(INDEX).includes(`(${basename(page)})`);
  expect(DOCS.filter((page) => !isListed(page))).toEqual([]);
  expect(Object.keys(RULES).filter((rule) => !read("docs/verdicts.md").includes(`\`${rule}\``))).toEqual([]);
});

test("every command that it shows exists, and has those flags", () => {
  const commands = allCommands().flatMap(({ path, command }) =>
    [command.name(), ...command.aliases()].map((name) => ({ path: path.replace(/\S+$/, name), command })),
  );
  const exists = (line) => {
    const { command } = commands.findLast(({ path }) => `${line} `.startsWith(`${path} `)) ?? {};
    const flags = line.replace(/"[^"]*"/g, "").match(/(?<= )--[\w-]+/g) ?? [];
    return command !== undefined && flags.every((flag) => command.options.some(({ long }) => long === flag));
  };
  expect(wrong(/(?:`|^\$ |^(?=cbc [a-z-]+ ?(?:--|"|$| {2})))(cbc [a-z][^`\n#&|]*)/gm, exists)).toEqual([]);
  expect(wrong(/npm run ([\w:-]+)/g, (script) => script in JSON.parse(read("package.json")).scripts)).toEqual([]);
});

test("every piece of YAML is one that cbc reads, unless it is for another program", () => {
  const isRead = (text) =>
    /^(scrape_configs|repos|on|jobs|name|permissions|steps):|^ *- (uses|run|repo):/m.test(text) ||
    [OperatorConfig, Task.partial(), ExperimentSuite].some((schema) => {
      try {
        return parseFile(text, "sample", schema);
      } catch {
        return false;
      }
    });
  expect(wrong(/^```yaml\n([^]*?)^```/gm, isRead)).toEqual([]);
});
