// What GitHub does with one repository, as far as cbc depends on it. The commits are in a real bare repository.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const REFUSES_MAIN = `#!/bin/sh
[ "$1" != refs/heads/main ] || [ "$REMOTE_USER" = colleague ] || { echo "GH006: Protected branch update failed"; exit 1; }
`;
const REVIEW_STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" };

export class Repository {
  required = [];
  allowsAutoMerge = true;
  hasMergeQueue = false;
  all = [];
  workflows = [];
  dispatched = [];
  reported = new Map();

  constructor(root, url, repo) {
    Object.assign(this, { owner: "robot", repo, url, folder: join(root, "robot", `${repo}.git`) });
    execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", this.folder]);
  }

  git(...args) {
    const identity = ["-c", "user.name=GitHub", "-c", "user.email=github@example.invalid"];
    return execFileSync("git", ["--git-dir", this.folder, ...identity, ...args], {
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  mergedTree({ head }) {
    try {
      return this.git("merge-tree", "--write-tree", "main", head);
    } catch {
      return null;
    }
  }

  /** "success", "pending" or "failure", by name. */
  statesOn(sha) {
    const jobs = this.workflows
      .filter(({ head_sha }) => head_sha === sha)
      .map(({ name, conclusion }) => [name, conclusion ?? "pending"]);
    return new Map([
      ...[...(this.reported.get(sha)?.values() ?? [])].map(({ context, state }) => [context, state]),
      ...jobs,
    ]);
  }

  mergeState(pull) {
    const states = this.statesOn(pull.head);
    if (this.mergedTree(pull) === null) return "dirty";
    if (this.required.some((name) => states.get(name) !== "success")) return "blocked";
    return [...states.values()].every((state) => state === "success") ? "clean" : "unstable";
  }

  merge(pull, message = "") {
    pull.mergeCommit = this.git(
      "commit-tree",
      this.mergedTree(pull),
      "-p",
      "main",
      "-m",
      `${pull.title}\n\n${message}`,
    );
    this.git("update-ref", "refs/heads/main", pull.mergeCommit);
    pull.state = "merged";
  }

  /** After anything has changed: follows each branch, and merges what is armed and may be. */
  settle() {
    for (const pull of this.all.filter(({ state }) => state === "open")) {
      pull.head = this.git("for-each-ref", "--format=%(objectname)", `refs/heads/${pull.branch}`) || pull.head;
      if (!pull.armed || !["clean", "unstable"].includes(this.mergeState(pull))) continue;
      // A pull request that enters the queue loses its auto-merge.
      if (this.hasMergeQueue) Object.assign(pull, { armed: null, isQueued: true });
      else this.merge(pull, pull.armed.commitBody);
    }
  }

  runMergeQueue() {
    for (const pull of this.all) if (pull.isQueued && pull.state === "open") this.merge(pull);
  }

  setStatus(sha, status) {
    this.reported.set(sha, new Map(this.reported.get(sha)).set(status.context, status));
    this.settle();
  }

  // What a test may do, as with Gitea.

  addressFor(login) {
    return `${this.url.replace("//", `//${login}:password@`)}/robot/${this.repo}.git`;
  }

  async protect(required) {
    this.required = required;
    writeFileSync(join(this.folder, "hooks/update"), REFUSES_MAIN, { mode: 0o755 });
  }

  async report(sha, state, description = "") {
    this.setStatus(sha, { context: "ci", state, description });
  }

  async statuses(sha) {
    return [...this.statesOn(sha)].map((entry) => entry.join(" "));
  }

  async pulls() {
    return this.all.map(({ number, state, head, branch, title, body }) => ({
      number,
      state,
      head,
      branch,
      title,
      body,
    }));
  }

  async review(number, login, event, commit_id, { text = "Read.", comments = [] } = {}) {
    const pull = this.all[number - 1];
    const id = pull.reviews.length + 1;
    pull.reviews.push({ id, body: text, user: { login, type: "User" }, state: REVIEW_STATES[event], commit_id });
    for (const { path, line, side, text: body } of comments)
      pull.comments.push({
        pull_request_review_id: id,
        path,
        body,
        original_line: line,
        side: side === "old" ? "LEFT" : "RIGHT",
      });
  }

  /** Ends the commit's workflow run, which is started if there is none. */
  conclude(head_sha, conclusion, summary = "") {
    let run = this.workflows.find((own) => own.head_sha === head_sha);
    if (!run) this.workflows.push((run = { id: this.workflows.length + 1, name: "ci", head_sha, run_attempt: 1 }));
    Object.assign(run, { status: "completed", conclusion, summary });
    this.settle();
  }
}
