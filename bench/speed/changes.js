// The three changes that the speed benchmark judges, in a clone's own history.
import { execFileSync } from "node:child_process";

const SOURCE = /\.(py|[cm]?[jt]sx?|go|rs|java)$/;
const TEST = /(^|\/)(tests?|__tests__)\/|(^|\/)test_|[._](test|spec)\./;
const DOCS = /\.(md|rst|txt)$/;
const IDENTITY = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"];

const git = (cwd, args, options) => execFileSync("git", args, { cwd, encoding: "utf8", ...options }).trim();
const filesOf = (root, commit) => git(root, ["diff", "--name-only", "--no-renames", `${commit}^`, commit]).split("\n");

/** The latest commit that changes one source file and, as asked, some tests or none. */
function latest(root, withTests) {
  const found = git(root, ["rev-list", "--no-merges", "--min-parents=1", "--max-count=500", "HEAD"])
    .split("\n")
    .find((commit) => {
      const files = filesOf(root, commit).filter((path) => TEST.test(path) || !DOCS.test(path));
      const code = files.filter((path) => !TEST.test(path));
      return code.length === 1 && SOURCE.test(code[0]) && files.length > 1 === withTests;
    });
  if (!found) throw new Error(`No recent commit will do. Name one with ${withTests ? "--fix" : "--edit"}.`);
  return found;
}

/** A commit on top of a fix that takes its code out again and keeps its tests. No branch leads to it. */
function undone(root, fix, index) {
  const options = { env: { ...process.env, GIT_INDEX_FILE: index } };
  git(root, ["read-tree", fix], options);
  git(root, ["reset", "--quiet", `${fix}^`, "--", ...filesOf(root, fix).filter((path) => !TEST.test(path))], options);
  return git(root, [...IDENTITY, "commit-tree", "-p", fix, "-m", "Undo the fix", git(root, ["write-tree"], options)]);
}

export function changesIn(root, named, scratchIndex) {
  const [edit, fix] = [named.edit ?? latest(root, false), named.fix ?? latest(root, true)];
  return { edit, fix, regression: undone(root, fix, scratchIndex) };
}
