import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isListed, looksLikeAddress, placeOfAddress, withoutCredentials } from "../src/core/address.js";
import { apply, approve, diff, events, release, show, submit, work } from "../src/index.js";
import { withSession } from "../src/library/session/session.js";
import { bundleTask } from "../src/library/team/bundle-task.js";
import { projectFrom } from "../src/library/team/clones.js";
import { fingerprintOf, makeProject, scratchFolder, writeFiles } from "./support/project.js";
import { entry } from "./support/samples.js";

test.each([
  ["https://GitHub.com/acme/shop.git", "github.com/acme/shop"],
  ["git@github.com:acme/shop.git", "github.com/acme/shop"],
  ["ssh://git@example.org:2222/acme/shop/", "example.org/acme/shop"],
  ["file:///srv/git/my shop.git", "/srv/git/my shop"],
  ["ext::sh -c true", null],
  ["fd::3", null],
  ["--upload-pack=true", null],
  ["ssh://-oProxyCommand=true/x", null],
  ["-user@example.org:x", null],
  ["example.org:-x", null],
  ["https://example.org/acme/../other/x", null],
  ["https://example.org/acme/%2E%2E/x", null],
  ["https://example.org/x\nfoo", null],
  ["https://token@example.org/x", null],
  ["git://example.org/x", null],
  ["/srv/git/shop", null],
])("the place of %j is %j", (address, place) => {
  expect(placeOfAddress(address)).toBe(place);
});

test("an address loses its credentials, and a folder is no address", () => {
  expect(["https://me:p@ss@a.org/x", "https://token@a.org/x", "ssh://git:pw@a.org/x"].map(withoutCredentials)).toEqual([
    "https://a.org/x",
    "https://a.org/x",
    "ssh://git@a.org/x",
  ]);
  expect(["git@a.org:x", "ext::x", "../shop", "/a/b:c", "shop"].filter(looksLikeAddress)).toEqual([
    "git@a.org:x",
    "ext::x",
  ]);
});

test("the operator's list holds addresses and globs", () => {
  const list = ["github.com/acme/*", "git@example.org:team/api.git"];
  const places = ["github.com/acme/shop", "example.org/team/api", "github.com/acme-2/shop", "example.org/team/api-2"];
  expect(places.map((place) => isListed(place, list))).toEqual([true, true, false, false]);
  expect([isListed("a.org/x", undefined), isListed("a.org/x", [])]).toEqual([true, false]);
});

const FILES = { "word.txt": "wrong\n", "check.sh": 'test "$(cat word.txt)" = right\n' };
const RIGHT = { "word.txt": "right\n" };

function withRemote(project) {
  const remote = join(project.outside, "remote.git");
  project.git("init", "--quiet", "--bare", "--initial-branch=main", remote);
  project.git("remote", "add", "origin", remote);
  project.git("push", "--quiet", "origin", "main");
  return remote;
}

function taskIn(project, edits, more = {}) {
  project.beside("task/replay.json", [entry(edits)]);
  const task = { prompt: "Say right", workspace: project.root, oracles: ["sh check.sh"], replay_file: "replay.json" };
  return project.beside("task/task.yaml", { ...task, retry_budget: 1, ...more });
}

/** Another machine, with a copy of a ledger and nothing else of its home. */
function machineWithLedgerOf({ env }, config = "") {
  const folder = scratchFolder();
  const own = { ...env, HOME: folder, XDG_CONFIG_HOME: folder, CBC_HOME: join(folder, "store") };
  writeFiles(folder, { "cbc/config.yaml": config });
  copyLedger(env, own);
  return { env: own };
}

function copyLedger(from, to) {
  mkdirSync(to.CBC_HOME, { recursive: true });
  const isKept = (path) => !/\/(id|clones|repositories|work|runs|replays)$/.test(path);
  cpSync(from.CBC_HOME, to.CBC_HOME, { recursive: true, filter: isKept });
}

async function handedOver(project, options) {
  const { task_id, run_id } = await submit({ ...options, env: project.env });
  await withSession({ env: project.env }, (session) => bundleTask(session, task_id));
  return run_id;
}

async function finished(worker, id) {
  const [result] = (await work({ ...worker, once: true })).results;
  return result.state === "waiting_human" && result.controls.includes("approve")
    ? approve(id, { ...worker, reason: "read it" })
    : result;
}

test("a worker needs nothing of the submitter's machine, and the submitter gets the commit", async () => {
  const project = makeProject(FILES);
  withRemote(project);
  project.commit({ "unpushed.txt": "1\n" });
  project.write({ "uncommitted.txt": "2\n" });
  project.beside("task/program.md", "Keep it short.");
  const oracles = ["sh check.sh && test -f unpushed.txt"];
  const config = project.beside("task/config.yaml", "{}");
  const id = await handedOver(project, { taskFile: taskIn(project, RIGHT, { oracles }), config });
  rmSync(join(project.outside, "task"), { recursive: true });
  const before = fingerprintOf(project.root);

  const worker = machineWithLedgerOf(project);
  const result = await finished(worker, id);
  expect(result).toMatchObject({ state: "completed", repository: project.root });
  expect(result.delivery).toMatchObject({ branch: null, in_store: true });
  expect(fingerprintOf(project.root)).toEqual(before);
  const started = (await events(0, worker)).find(({ type }) => type === "run_started");
  expect(started.contract.base_has_uncommitted_work).toBe(true);
  expect(started.contract.program_text).toBe("Keep it short.");

  copyLedger(worker.env, project.env);
  const here = { env: project.env };
  expect((await diff(id, here)).toString()).toContain("+right");
  const { branch } = await apply(id, { ...here, branch: true });
  expect(project.git("rev-parse", branch)).toBe(result.delivery.commit);
  expect(project.git("diff", "--name-only", "HEAD", branch)).toBe("word.txt");
  project.git("fsck", "--connectivity-only");
  await apply(id, here);
  expect(project.read("word.txt")).toBe("right\n");
});

test.each([
  ["a repository with no remote", true],
  ["a plain folder", false],
])("%s travels whole, and a third machine can go on with its task", async (_name, git) => {
  const project = makeProject(FILES, { git });
  const id = await handedOver(project, { taskFile: taskIn(project, { "word.txt": "still wrong\n" }) });
  rmSync(project.root, { recursive: true });
  const first = machineWithLedgerOf(project);
  expect((await finished(first, id)).verification.status).toBe("FALSIFIED");

  const second = machineWithLedgerOf(first);
  const again = await release(id, second);
  expect(again).toMatchObject({ state: "queued", base: (await show(id, second)).base });
  const folder = makeProject(FILES);
  await apply(id, { ...second, repository: folder.root, force: true });
  expect(folder.read("word.txt")).toBe("still wrong\n");
});

test("a shallow checkout's task makes a worker fetch the history below it, and run `setup`", async () => {
  const setup = "setup: mkdir node_modules && touch node_modules/tool\n";
  const project = makeProject({ ...FILES, "cbc.yaml": setup, "package-lock.json": "{}" });
  const repository = `file://${withRemote(project)}`;
  const worker = { env: { ...project.env, CBC_HOME: join(scratchFolder(), "store") } };
  await withSession(worker, (session) => projectFrom(session, repository));
  project.git("switch", "--quiet", "--create", "topic");
  for (const name of ["one", "two"]) project.commit({ [name]: "" });
  project.git("push", "--quiet", "origin", "topic");
  const workspace = join(project.outside, "shallow");
  project.git("clone", "--quiet", "--depth=1", "--branch=topic", repository, workspace);

  const oracles = ["sh check.sh && test -f node_modules/tool"];
  const id = await handedOver(project, { taskFile: taskIn(project, RIGHT, { workspace, oracles }) });
  for (const name of readdirSync(worker.env.CBC_HOME).filter((own) => own !== "clones"))
    rmSync(join(worker.env.CBC_HOME, name), { recursive: true });
  copyLedger(project.env, worker.env);
  expect((await finished(worker, id)).state).toBe("completed");
});

test("a task given by its address starts from what the remote has now", async () => {
  const project = makeProject(FILES);
  const repository = `file://${withRemote(project)}`;
  const options = { env: project.env, repository, goal: "Say right", verify: ["sh check.sh"], agentCommand: "true" };
  await submit({ ...options, reviewer: "none" });
  const tip = project.commit({ "later.txt": "1\n" });
  project.git("push", "--quiet", "origin", "main");
  expect(await submit({ ...options, reviewer: "none" })).toMatchObject({ repository, base: tip });
  await expect(submit({ ...options, repository: "ext::true" })).rejects.toThrow("not an address that cbc clones");
});

test("a worker leaves a repository that is not on its list, and says what a clone lacks", async () => {
  const project = makeProject({ ...FILES, "package.json": '{ "dependencies": { "left-pad": "1" } }' });
  const remote = withRemote(project);
  const id = await handedOver(project, { taskFile: taskIn(project, RIGHT) });
  const choosy = machineWithLedgerOf(project, "repositories: [example.org/acme/*]");
  expect((await work({ ...choosy, once: true })).results).toEqual([]);
  expect(existsSync(join(choosy.env.CBC_HOME, "clones"))).toBe(false);

  const willing = machineWithLedgerOf(project, `repositories: ["file://${remote}"]`);
  expect((await finished(willing, id)).state_reason).toMatch(/package\.json names, and there is no `setup`/);
});

test("no secret goes into a bundle", async () => {
  const secret = "hunter2-hunter2";
  const project = makeProject(FILES);
  project.env.DEPLOY_TOKEN = secret;
  project.write({ "notes.txt": `${secret}\n` });
  const notices = [];
  const { task_id } = await submit({ env: project.env, taskFile: taskIn(project, RIGHT) });
  await withSession({ env: project.env, onNotice: (text) => notices.push(text) }, (own) => bundleTask(own, task_id));
  expect(notices.join()).toContain("notes.txt is not committed and seems to hold a secret");
  expect((await events(0, project)).map(({ type }) => type)).not.toContain("commits_bundled");

  const other = makeProject(FILES);
  const id = await handedOver(other, { taskFile: taskIn(other, { ...RIGHT, "key.txt": `${secret}\n` }) });
  const worker = machineWithLedgerOf({ env: { ...other.env, DEPLOY_TOKEN: secret } });
  await work({ ...worker, once: true });
  copyLedger(worker.env, other.env);
  await expect(apply(id, { env: other.env, force: true })).rejects.toThrow("not in the store");
  expect((await diff(id, other)).toString()).toContain("+[redacted]");
  expect((await diff(id, worker)).toString()).toContain(`+${secret}`);
});
