// The three changes that the speed benchmark judges, from one fix in a clone's own history.
import { execFileSync } from "node:child_process";

const SOURCE = /\.(py|[cm]?[jt]sx?|go|rs|java)$/;
const TEST = /(^|\/)(tests?|__tests__)\/|(^|\/)test_|[._](test|spec)\./;
const DOCS = /\.(md|rst|txt)$/;
const IDENTITY = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"];

const git = (cwd, args, options) => execFileSync("git", args, { cwd, encoding: "utf8", ...options }).trim();

function filesOf(root, commit) {
  const rows = git(root, ["diff", "--numstat", "--no-renames", `${commit}^`, commit]).split("\n");
  const files = rows
    .map((row) => row.split("\t"))
    .map(([, removed, path = ""]) => ({ path, removed: Number(removed) }));
  return { tests: files.filter(({ path }) => TEST.test(path)), rest: files.filter(({ path }) => !TEST.test(path)) };
}

/** The latest commit that changes one source file, and only adds to the tests. */
function latestFix(root) {
  const commits = git(root, ["rev-list", "--no-merges", "--min-parents=1", "--max-count=500", "HEAD"]).split("\n");
  const found = commits.find((commit) => {
    const { tests, rest } = filesOf(root, commit);
    const code = rest.filter(({ path }) => !DOCS.test(path));
    const isAddedTo = tests.length > 0 && tests.every(({ removed }) => removed === 0);
    return isAddedTo && code.length === 1 && SOURCE.test(code[0].path) && code[0].removed > 0;
  });
  if (!found) throw new Error("No recent commit is a fix with a new test. Name one with --fix.");
  return found;
}

/** The edit is the fix without its tests, and the regression takes its code out again. No branch leads to either. */
export function changesIn(root, named, scratchIndex) {
  const fix = named ?? latestFix(root);
  const options = { env: { ...process.env, GIT_INDEX_FILE: scratchIndex } };
  const without = (files, parent) => {
    git(root, ["read-tree", fix], options);
    git(root, ["reset", "--quiet", `${fix}^`, "--", ...files.map(({ path }) => path)], options);
    return git(root, [...IDENTITY, "commit-tree", "-p", parent, "-m", "Measure", git(root, ["write-tree"], options)]);
  };
  const { tests, rest } = filesOf(root, fix);
  return { edit: without(tests, `${fix}^`), fix, regression: without(rest, fix) };
}
