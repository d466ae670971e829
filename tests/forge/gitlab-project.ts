// What GitLab does with one project, as far as cbc depends on it.
import { BareRepository } from "./bare-repository.js";

export const USERS = ["robot", "colleague", "visitor", "service"];
export const userOf = (username) => ({ id: USERS.indexOf(username) + 1, username });

const STATES = { error: "failed", failure: "failed" };

export class Project extends BareRepository {
  mayMerge = true;
  /** GitLab then changes nothing, and still answers with a status of success. */
  isAutoMergeBroken = false;
  pipelines = [];
  jobs = [];
  #ids = 0;
  #time = Date.parse("2030-01-01T00:00:00Z");

  /** An id, and a time that is later than the one before. */
  stamp() {
    return { id: ++this.#ids, created_at: new Date((this.#time += 1000)).toISOString() };
  }

  startPipeline(sha, ref, names, source = ref.startsWith("refs/") ? "merge_request_event" : "push") {
    const pipeline = { ...this.stamp(), sha, ref, source, yaml_errors: null };
    this.pipelines.push(pipeline);
    for (const name of names) this.addJob(pipeline, { name, status: "pending", isJob: true });
    return pipeline;
  }

  addJob({ id: pipeline_id, sha, ref }, fields) {
    for (const job of this.jobs) if (job.pipeline_id === pipeline_id && job.name === fields.name) job.retried = true;
    this.jobs.push({ ...fields, ...this.stamp(), pipeline_id, sha, ref, retried: false });
    return this.jobs.at(-1);
  }

  jobsOn(sha) {
    return this.jobs.filter((job) => job.sha === sha && !job.retried);
  }

  pipelinesOf({ number, branch }) {
    return this.pipelines.filter(({ ref }) => ref === branch || ref.startsWith(`refs/merge-requests/${number}/`));
  }

  /** The latest one, so that a pipeline which a status starts displaces one for merged results. */
  headPipeline({ head, mergedResult }) {
    const pipeline = this.pipelines.findLast(({ sha }) => sha === head || sha === mergedResult);
    return pipeline ? this.withStatus(pipeline) : null;
  }

  /** One that could not be started has no jobs. A test may give a pipeline a status of its own. */
  withStatus(pipeline) {
    const states = this.jobs
      .filter((job) => job.pipeline_id === pipeline.id && !job.retried)
      .map(({ status }) => status);
    const status = ["pending", "failed"].find((state) => states.includes(state)) ?? "success";
    return { status: states.length > 0 ? status : "failed", ...pipeline };
  }

  mergeStatus(pull) {
    if (pull.state !== "open") return "not_open";
    if (this.mergedTree(pull) === null) return "conflict";
    const mustPass = this.required.length > 0 || pull.armed;
    const status = this.headPipeline(pull)?.status;
    if (!mustPass || status === "success") return "mergeable";
    return status === "pending" ? "ci_still_running" : "ci_must_pass";
  }

  /** After anything has changed: runs CI on new commits, follows each branch, and merges what is armed and may be. */
  settle() {
    const branches = this.git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads").split("\n");
    const tips = new Map(branches.map((row) => row.split(" ")));
    for (const [ref, sha] of this.required.length > 0 ? tips : [])
      if (ref !== "main" && !this.pipelines.some((own) => own.sha === sha)) this.startPipeline(sha, ref, ["ci"]);
    for (const pull of this.all.filter(({ state }) => state === "open")) {
      const head = tips.get(pull.branch) ?? pull.head;
      if (head !== pull.head) {
        Object.assign(pull, { head, armed: null });
        pull.versions.unshift({ ...this.stamp(), head_commit_sha: head });
      }
      if (pull.armed && this.mergeStatus(pull) === "mergeable") this.merge(pull, pull.armed);
    }
  }

  merge(pull, { squash_commit_message }) {
    this.squash(pull, squash_commit_message ?? pull.title);
  }

  /** A status joins the commit's latest pipeline, or else starts one. */
  setStatus(sha, { name, state, description }) {
    const branch = () => this.git("branch", "--format=%(refname:short)", "--contains", sha).split("\n")[0];
    const pipeline =
      this.pipelines.findLast((own) => own.sha === sha) ?? this.startPipeline(sha, branch(), [], "external");
    const status = this.addJob(pipeline, { name, status: state, description });
    this.settle();
    return status;
  }

  note(pull, login, body, more) {
    pull.notes.unshift({ ...this.stamp(), author: userOf(login), body, system: false, internal: false, ...more });
    return pull.notes[0];
  }

  // What a test may do, as with Gitea.

  async report(sha, state, description = "") {
    this.setStatus(sha, { name: "ci", state: STATES[state] ?? state, description });
  }

  async failJob(sha, log) {
    Object.assign(
      this.jobsOn(sha).find(({ isJob }) => isJob),
      { status: "failed", log },
    );
  }

  async statuses(sha) {
    return this.jobsOn(sha).map(({ name, status }) => [name, status].join(" "));
  }

  async review(number, login, event, _commit, { text = "Read.", comments = [] } = {}) {
    const pull = this.all[number - 1];
    for (const { path, line, side, text: body } of comments)
      this.note(pull, login, body, {
        position: { new_path: path, new_line: null, old_line: null, [side === "old" ? "old_line" : "new_line"]: line },
      });
    this.note(pull, login, text);
    const isApproval = event === "APPROVE";
    const said = this.note(pull, login, isApproval ? "approved this merge request" : "requested changes", {
      system: true,
    });
    if (isApproval) pull.approvals.set(login, said.created_at);
    else if (pull.approvals.delete(login)) this.note(pull, login, "unapproved this merge request", { system: true });
  }
}
