import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { redactor } from "../../src/core/secrets/redact.js";
import { FORGES } from "../../src/delivery/forge/registry.js";
import { show, solve } from "../../src/index.js";
import { writeFiles } from "../support/project.js";
import { APPROVE, CHECK, FIX, shellProject, until } from "../support/shell-project.js";

const IDENTITY = ["-c", "user.name=Tests", "-c", "user.email=tests@example.invalid"];

/** The shell project, with its origin on a forge. Unless `required` is null, main is protected and needs those checks. */
export async function hostedProject(server, { required = ["ci", "cbc/verdict"], files, forge, ...config } = {}) {
  const { kind, front, token } = server;
  const hosted = await server.createRepository();
  const settings = { kind, url: front.url, poll_seconds: 0.05, merge_without_isolation: true, ...forge };
  const project = shellProject(
    { delivery: "auto-merge", forge: settings, ...config },
    { "cbc.yaml": `checks: ${CHECK}\n`, ...files },
  );
  project.env.CBC_FORGE_TOKEN = token;

  // The forge's front runs in this process, so a git that talks to it must not block.
  const gitIn =
    (cwd) =>
    async (...args) =>
      (await promisify(execFile)("git", [...IDENTITY, ...args], { cwd, env: project.env })).stdout.trim();
  const online = gitIn(project.root);
  project.git("remote", "add", "origin", hosted.addressFor("robot"));
  await online("push", "--quiet", "origin", "main");
  if (hosted.hasCommits) await until(hosted.hasCommits);
  if (required) await hosted.protect(required);

  const place = { url: front.url, owner: hosted.owner, repo: hosted.repo, branch: "main", merge_method: "squash" };
  const forgeWith = (own) => FORGES[kind]({ ...place, token: async () => own, redact: redactor([token]) });

  let clones = 0;
  return {
    ...project,
    hosted,
    online,
    gitIn,
    forge: await forgeWith(token),
    forgeWith,
    solve: (builder = FIX, more) => solve("Fix addition", { ...project.crew(builder, APPROVE), ...more }),
    remoteBranches: async () => (await online("ls-remote", "--heads", "origin")).match(/(?<=refs\/heads\/).*/g),

    /** Someone else commits these files to a branch. One that is new starts from main. */
    async colleaguePushes(branch, edits, from = branch) {
      const clone = join(project.outside, `clone-${++clones}`);
      await online("clone", "--quiet", "--branch", from, hosted.addressFor("colleague"), clone);
      const git = gitIn(clone);
      writeFiles(clone, edits);
      await git("add", "--all");
      await git("commit", "--quiet", "--message=Other work");
      await git("push", "--quiet", "origin", `HEAD:refs/heads/${branch}`);
      return git("rev-parse", "HEAD");
    },

    async onMain(...args) {
      await online("fetch", "--quiet", "origin", "main");
      return project.git(...args);
    },

    /** Works the queue until the task's latest run is as wanted. */
    async workUntil({ task_id }, holds) {
      let result;
      await until(async () => {
        await project.drain();
        result = await show(task_id, project.options);
        if (holds(result)) return true;
        if (!["queued", "waiting_capacity"].includes(result.state))
          throw new Error(`it is ${result.state}: ${result.state_reason}`);
        return false;
      });
      return result;
    },
  };
}

export const isOver = ({ state }) => !["queued", "waiting_capacity"].includes(state);
