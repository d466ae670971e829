// Invented secrets lie in untracked, ignored and filtered files. Nothing that cbc stores, sends or shows may hold one.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { divertPush } from "../../src/library/forge/push.js";
import { withSession } from "../../src/library/session/session.js";
import { bundleTask } from "../../src/library/team/bundle-task.js";
import { sha256 } from "../../src/system/files.js";
import { startServer, TOKEN } from "../support/server.js";
import { FIX, MISS, REJECT } from "../support/shell-project.js";
import { startGitHub } from "./github-server.js";
import { hostedProject } from "./hosted-project.js";

const PLACES = ["untracked", "source", "env", "payments", "webhook", "ignored", "filtered"];
const SECRET = Object.fromEntries(PLACES.map((place) => [place, `zq${sha256(place).slice(0, 30)}`]));
const ROT13 = "tr A-Za-z N-ZA-Mn-za-m";

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function projectWithSecrets() {
  const project = await hostedProject(forge, {
    delivery: "pull-request",
    required: null,
    carry: [".env"],
    files: {
      ".gitignore": ".env\nlocal.js\n",
      ".gitattributes": "vault.ini filter=rot\n",
      "tests/check.sh": 'cat .env vault.ini local.js deploy.txt 2>/dev/null\n[ "$(sh add.sh 2 3)" = 5 ]\n',
    },
  });
  for (const direction of ["clean", "smudge"]) project.git("config", `filter.rot.${direction}`, ROT13);
  project.commit({ "vault.ini": `password = ${SECRET.filtered}\n` });
  await project.online("push", "--quiet", "origin", "main");
  project.write({
    "deploy.txt": `api_token: ${SECRET.untracked}\n`,
    "client.js": `function login() {\n  return { apiKey: "${SECRET.source}" };\n}\n`,
    ".env": `DB_PASSWORD=${SECRET.env}\nPAY=sk_live_${SECRET.payments}\nALERTS=https://chat.invalid/${SECRET.webhook}\n`,
    "local.js": `exports.API_KEY = "${SECRET.ignored}";\n`,
  });
  return project;
}

const objectsIn = (gitDir) =>
  execFileSync("git", ["--git-dir", gitDir, "cat-file", "--batch-all-objects", "--batch"], { encoding: "latin1" });

/** Every file below a folder, and the objects of each git directory there. */
function contentsOf(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const pathOf = (entry) => join(entry.parentPath, entry.name);
  const files = entries.filter((entry) => entry.isFile()).map(pathOf);
  const gitDirs = entries
    .filter((entry) => entry.name === "objects" && files.includes(join(entry.parentPath, "HEAD")))
    .map((entry) => dirname(pathOf(entry)));
  return [
    ...files.map((file) => [file, readFileSync(file, "latin1")]),
    ...gitDirs.map((gitDir) => [`the objects of ${gitDir}`, objectsIn(gitDir)]),
  ];
}

async function repliesOf(project, runIds, events) {
  const env = { ...project.env, CBC_API_TOKEN: TOKEN };
  const api = await startServer({ root: project.root, options: { ...project.options, env } }, { work: false });
  const texts = events.flatMap(({ run_id, prompt, patch, transcript, log }) =>
    [prompt, patch, transcript, log].filter(Boolean).map((hash) => `/runs/${run_id}/texts/${hash}`),
  );
  const ofRuns = runIds.flatMap((id) => ["", "/events", "/diff", "/logs", "/report"].map((end) => `/runs/${id}${end}`));
  const replies = [];
  for (const path of ["/runs", "/tasks", "/ledger", "/report", ...ofRuns, ...texts]) {
    const response = await api.call(path);
    expect([path, response.status]).toEqual([path, 200]);
    replies.push([`GET ${path}`, await response.text()]);
  }
  replies.push(["GET /symbols", await (await api.call("/symbols?path=client.js")).text()]);
  await api.stop();
  return replies;
}

test("no planted secret reaches the store, a branch, a prompt, the forge or the API", async () => {
  const project = await projectWithSecrets();
  const { options, env } = project;
  const sent = [];
  forge.front.intercept = (request) => void sent.push([`a request to ${request.url}`, request.body.toString()]);

  project.write({ "README.md": "It adds.\n" });
  const verified = await cbc.verify(options);
  project.write({ "README.md": null });
  // The agent keeps a copy of all that it can read. Its first attempt fails, so that a prompt quotes the check.
  const seen = join(project.outside, "seen");
  const builder = `cat .env vault.ini local.js deploy.txt client.js | tee -a ${seen}
if [ "$CBC_ATTEMPT" = 1 ]; then ${MISS}; else ${FIX}; fi`;
  const solved = await cbc.solve("Fix addition", { ...project.crew(builder, REJECT), retryBudget: 2 });
  expect(solved.state).toBe("waiting_human");
  await withSession(options, (session) => bundleTask(session, solved.task_id));
  await cbc.approve(solved.task_id, options);
  const offered = await project.workUntil(solved, ({ pull_request }) => pull_request);
  expect(offered.pull_request.state).toBe("open");
  expect(project.calls()).toEqual(["builder 1.1", "builder 2.1", "reviewer 2.1"]);

  // What the forge and the bundles hold joins the objects of the user's own repository, which has the branches.
  const events = await cbc.events(0, options);
  const bundles = events.flatMap(({ bundle }) => bundle ?? []);
  expect(bundles).not.toEqual([]);
  for (const blob of bundles) {
    const bytes = Buffer.from(await withSession(options, ({ store }) => store.getBlob(blob)), "base64");
    writeFileSync(join(project.outside, "bundle"), bytes);
    project.git("bundle", "unbundle", join(project.outside, "bundle"));
  }
  await project.online("fetch", "--quiet", "origin");

  const places = [
    ...(await repliesOf(project, [verified.run_id, solved.run_id], events)),
    ...contentsOf(env.CBC_HOME),
    ...project.calls().map((call) => [`the prompt of ${call}`, project.promptOf(call)]),
    ...sent,
    ["the agent's workspace", readFileSync(seen, "utf8")],
    ["the branches and bundles", objectsIn(join(project.root, ".git"))],
  ];
  const leaks = places.flatMap(([where, text]) =>
    PLACES.filter((place) => text.includes(SECRET[place])).map((place) => `${place} in ${where}`),
  );
  expect(leaks).toEqual([]);
  // The checks did have the secrets to print.
  const printed = (await cbc.logs(solved.run_id, options)).map(({ text }) => text).join();
  expect(printed).toMatch(/DB_PASSWORD=\[redacted\][^]*password = \[redacted\]/);
});

test("a push that adds a credential stays on this machine until a person approves it", async () => {
  const project = await hostedProject(forge, { files: { "add.sh": "echo $(($1 + $2))\n" } });
  const before = project.git("rev-parse", "HEAD");
  const push = (readme) => {
    const updates = `refs/heads/main ${project.commit({ "README.md": readme })} refs/heads/main ${before}\n`;
    return divertPush({ ...project.options, remote: "origin", updates });
  };
  const { result } = await push(`Pay with sk_live_${SECRET.payments}\n`);
  expect(result).toMatchObject({ state: "waiting_human", verification: { status: "VERIFIED" } });
  await expect(push("Pay with your key.\n")).rejects.toThrow("adds a credential to README.md, which stays");
  expect(await project.remoteBranches()).toEqual(["main"]);
});
