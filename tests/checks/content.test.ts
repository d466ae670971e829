import { expect, test } from "vitest";
import { addedConflictMarker } from "../../src/checks/content/rules/conflict-markers.js";
import { runAtInstall } from "../../src/checks/content/rules/install-scripts.js";
import { mayReadDocuments, pathsNamedIn, readsDocument } from "../../src/checks/content/rules/readers.js";
import { kindOf } from "../../src/core/file-kind.js";
import { protectedBy, unmatchedProtection } from "../../src/core/map/protection.js";
import { riskOf } from "../../src/core/verdict/risk.js";
import { makeProject, outcome } from "../support/project.js";

const conflict = (width = 7, ours = "HEAD") =>
  `${"<".repeat(width)} ${ours}\na\n${"=".repeat(width)}\nb\n${">".repeat(width)} topic\n`;

test.each([
  ["a whole conflict", "x\n", `x\n${conflict()}`, 2],
  ["with CRLF", "", conflict().replaceAll("\n", "\r\n"), 1],
  ["wider markers", "", conflict(12), 1],
  ["a forgotten last marker", "", "a\n>>>>>>> 1f2e3d4 (Add a tax)\n", 2],
  ["a second conflict", conflict(), conflict() + conflict(7, "main"), 6],
  ["underlines", "", "Install\n=======\n\nOptions\n<<<<<<<\n\nChanges\n=======\n\nLicence\n>>>>>>>\n", null],
  ["a banner", "", ">>>>>>>>>>>> starting\n", null],
  ["an indented example", "", conflict().replace(/^/gm, "    "), null],
  ["a fixture that is edited", conflict(), `new\n${conflict(7, "ours")}`, null],
])("conflict markers: %s", (_, before, after, line) => {
  expect(addedConflictMarker(before, after)).toBe(line);
});

test.each([
  [true, "app/mail.py", 'Path(__file__).parent / "welcome.md"', "app/welcome.md"],
  [true, "app/mail.py", 'open(f"{ROOT}/letters/{name}.md")', "letters/en/welcome.md"],
  [true, "app/mail.py", 'FileSystemLoader("letters")', "app/letters/welcome.md"],
  [true, "app/mail.js", 'read(join(here, name + ".md"))', "app/welcome.md"],
  [true, "app/help.js", 'glob("../docs/**/*.md")', "docs/usage.md"],
  [true, "main.go", "//go:embed letters/*", "letters/welcome.md"],
  [true, "send.sh", "cat letters/welcome.md | mail", "letters/welcome.md"],
  [true, "settings.yaml", "greeting: letters/welcome.md", "letters/welcome.md"],
  [true, "CLAUDE.md", "Follow @docs/style.md.", "docs/style.md"],
  [true, "AGENTS.md", "docs/style.md", "docs/style.md"],
  [false, "app/mail.js", '// See "docs/usage.md"', "docs/usage.md"],
  [false, "app/mail.js", 'fail("Read docs/usage.md first")', "docs/usage.md"],
  [false, "app/mail.js", 'link("https://example.com/docs/usage.md")', "docs/usage.md"],
  [false, "app/routes.js", 'app.get("/docs", page)', "docs/usage.md"],
  [false, "index.js", 'require("./app")', "app/design.md"],
  [false, "app/mail.py", 'FileSystemLoader("letters")', "letters/README.md"],
  [false, "setup.py", 'open("README.md")', "README.md"],
  [false, "mkdocs.yml", "docs_dir: docs\nnav: [usage.md]", "docs/usage.md"],
  [false, "tests/test_docs.py", 'open("docs/usage.md")', "docs/usage.md"],
])("%s: %s with %j reads %s", (reads, path, text, document) => {
  const reader = { path, named: pathsNamedIn(path, text) };
  expect(mayReadDocuments(path) && readsDocument(reader, document, new Set(["", "app"]))).toBe(reads);
});

test("an install runs what its scripts name, through other scripts too", () => {
  const scripts = { postinstall: "npm run fetch", fetch: "node ./lib/fetch && npm run fetch", start: "node main.js" };
  const paths = runAtInstall("web/package.json", JSON.stringify({ scripts }));
  expect(paths).toContain("web/lib/fetch.js");
  expect(paths).not.toContain("web/main.js");
});

test.each([
  ".cursor/rules/style.mdc",
  ".clinerules/style.md",
  ".github/copilot-instructions.md",
  ".github/prompts/release.prompt.md",
  ".vscode/mcp.json",
  ".claude/hooks/check.test.js",
  "skills/deploy/SKILL.md",
  "tests/AGENTS.md",
  "docs/CLAUDE.local.md",
  ".github/workflows/triage.md",
  ".drone.yml",
  ".husky/pre-push",
  "build.rs",
])("%s is no documentation, and not low risk even in a proven refactor", (path) => {
  const contract = { intent: "refactor", policy: { protected_paths: [], large_diff_lines: 400 } };
  const changes = [{ path, old_path: null, status: "added", lines: 1 }];
  expect(kindOf(path)).not.toBe("docs");
  expect(riskOf(contract, changes, { status: "VERIFIED", findings: [] }).level).not.toBe("low");
});

test.each([
  ["docs/agents-guide.md", "docs"],
  [".github/CONTRIBUTING.md", "docs"],
  [".github/ISSUE_TEMPLATE/bug.md", "docs"],
  [".changeset/red-fox.md", "docs"],
  [".some-new-tool/rules/style.md", "support"],
  ["profiler/sampler.py", "shipped"],
  [".github/workflows/tests.yaml", "support"],
  [".github/actions/label/index.test.js", "test"],
  ["requirements/tests.txt", "support"],
  ["requirements-test.txt", "support"],
  ["tests/fixtures/requirements.txt", "test"],
  ["parser/cases_test.json", "test"],
])("%s is %s", (path, kind) => {
  expect(kindOf(path)).toBe(kind);
});

test("a protected path ignores case, and one that matches nothing is reported", () => {
  const policy = { protected_paths: ["Billing", "paymnets/**", "src"] };
  expect(protectedBy(policy)("billing/tax.py")).toBe(true);
  expect(unmatchedProtection(policy, ["billing/tax.py", "src/a.py"])).toEqual([
    expect.stringMatching(/Billing .* cover billing\/tax.py/),
    expect.stringMatching(/paymnets.* matches no file\./),
  ]);
});

test("a verdict goes by what the files hold", async () => {
  const project = makeProject({
    "cbc.yaml": "checks: ['true']\npolicy: { protected_paths: [Legal] }\n",
    "send.sh": 'cat "letters/$1.md"\n',
    "letters/welcome.md": "Hello\n",
    "guide.md": "Use it\n",
  });
  const guide = await project.judge({ "guide.md": "Use it well\n" });
  expect([outcome(guide), guide.risk.level]).toEqual(["VERIFIED", "low"]);
  expect(guide.verification.not_checked.join()).toContain("protected path Legal");
  const letter = await project.judge({ "letters/goodbye.md": "Bye\n" });
  expect([outcome(letter), letter.risk.level]).toEqual(["VERIFIED document-in-use", "medium"]);
  expect(outcome(await project.judge({ "guide.md": conflict() }))).toBe("FALSIFIED conflict-marker");
});
