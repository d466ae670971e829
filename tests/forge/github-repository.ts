// What GitHub does with one repository, as far as cbc depends on it.
import { BareRepository } from "./bare-repository.js";

const REVIEW_STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" };

export class Repository extends BareRepository {
  allowsAutoMerge = true;
  hasMergeQueue = false;
  workflows = [];
  dispatched = [];
  reported = new Map();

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
    this.squash(pull, `${pull.title}\n\n${message}`);
  }

  /** After anything has changed: follows each branch, and merges what is armed and may be. */
  settle() {
    for (const pull of this.all.filter(({ state }) => state === "open")) {
      const head = this.git("for-each-ref", "--format=%(objectname)", `refs/heads/${pull.branch}`) || pull.head;
      if (head !== pull.head) Object.assign(pull, { head, removal: null });
      if (!pull.armed || !["clean", "unstable"].includes(this.mergeState(pull))) continue;
      // A pull request that enters the queue loses its auto-merge.
      if (this.hasMergeQueue) Object.assign(pull, { armed: null, isQueued: true });
      else this.merge(pull, pull.armed.commitBody);
    }
  }

  runMergeQueue() {
    for (const pull of this.all) if (pull.isQueued && pull.state === "open") this.merge(pull);
  }

  /** The commit that a merge queue which squashes makes of the pull request, and runs the checks on. */
  queueCommit(pull) {
    const commit = this.git("commit-tree", this.mergedTree(pull), "-p", "main", "-m", pull.title);
    const branch = `refs/heads/gh-readonly-queue/main/pr-${pull.number}-${this.git("rev-parse", "main")}`;
    this.git("update-ref", branch, commit);
    this.git("update-ref", `refs/pull/${pull.number}/head`, pull.head);
    return { commit, branch };
  }

  setStatus(sha, status) {
    this.reported.set(sha, new Map(this.reported.get(sha)).set(status.context, status));
    this.settle();
  }

  // What a test may do, as with Gitea.

  async report(sha, state, description = "") {
    this.setStatus(sha, { context: "ci", state, description });
  }

  async statuses(sha) {
    return [...this.statesOn(sha)].map((entry) => entry.join(" "));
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

  async failJob(sha, log) {
    this.conclude(sha, "failure");
    this.workflows.find(({ head_sha }) => head_sha === sha).log = log;
  }

  /** Ends the commit's workflow run, which is started if there is none. */
  conclude(head_sha, conclusion, summary = "") {
    let run = this.workflows.find((own) => own.head_sha === head_sha);
    if (!run) this.workflows.push((run = { id: this.workflows.length + 1, name: "ci", head_sha, run_attempt: 1 }));
    Object.assign(run, { status: "completed", conclusion, summary });
    this.settle();
  }
}
