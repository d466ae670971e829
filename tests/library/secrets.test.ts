import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import {
  attestation,
  ciArtifact,
  diff,
  exportLedger,
  goal,
  logs,
  propose,
  report,
  solve,
  verify,
} from "../../src/index.js";
import { redactedDiff } from "../../src/library/queries/diff.js";
import { symbols } from "../../src/library/scan/symbols.js";
import { sha256 } from "../../src/system/files.js";
import { junitOf } from "../../src/views/junit.js";
import { pullRequestText } from "../../src/views/markdown.js";
import { sarifOf } from "../../src/views/sarif.js";
import { APPROVE, FIX, MISS, shellProject } from "../support/shell-project.js";

const invented = (name) => `zq${sha256(name).slice(0, 30)}`;
const NAMES = "variable url marked exported quoted overridden production nested first second".split(" ");
const SECRET = Object.fromEntries(NAMES.map((name) => [name, invented(name)]));
const TOKEN_SHAPE = `ghp_${invented("shape")}`;
const ALL = [...Object.values(SECRET), TOKEN_SHAPE].join(" ");

/** The secrets of which a text holds any ten characters in a row. */
const leaksIn = (text) =>
  Object.entries({ ...SECRET, shape: invented("shape") })
    .filter(([, secret]) =>
      Array.from({ length: 23 }, (_, at) => secret.slice(at, at + 10)).some((piece) => text.includes(piece)),
    )
    .map(([name]) => name);

function storedFiles(home) {
  const isCopyOfProject = (path) => /^repositories\/|^work\/[^/]+\/(?!baselines|passes)/.test(path);
  return readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(home, join(entry.parentPath, entry.name)))
    .filter((path) => !isCopyOfProject(path))
    .map((path) => [path, readFileSync(join(home, path), "latin1")]);
}

test("no planted secret is stored, shown to an agent, or published", async () => {
  const project = shellProject({}, { ".gitignore": ".env*\n" });
  const check = project.beside(
    "output.sh",
    `echo "1..2"; echo "ok 1 - logs in with ${SECRET.nested}"; echo "${ALL}" >&2
if [ "$(sh add.sh 2 3)" = 5 ]; then echo "ok 2 - adds for ${SECRET.production}"
else echo "not ok 2 - adds for ${SECRET.production}"; echo "# ${"x".repeat(180)}${SECRET.quoted}"; echo "# ${ALL}"; exit 1; fi\n`,
  );
  project.commit({ "tests/check.sh": `. ${check}\n` });
  project.write({
    ".env": `\uFEFFFIRST_TOKEN=${SECRET.marked}\r\nexport API_KEY=${SECRET.exported} # ours\r\nDB_PASS='${SECRET.quoted}'\r\nAPP_SECRET=${SECRET.overridden}\r\nAPP_SECRET=none\r\n`,
    ".env.production": `SIGNING_KEY="${SECRET.first}\n${SECRET.second}"\nPAY_SECRET = "${SECRET.production}"\n`,
    "services/api/.env": `SERVICE_TOKEN=${SECRET.nested}`,
  });
  Object.assign(project.env, { DEPLOY_TOKEN: SECRET.variable, DATABASE_URL: `postgres://app:${SECRET.url}@db/app` });

  const builder = project.beside(
    "builder.sh",
    `if [ "$CBC_ATTEMPT" = 1 ]; then ${MISS}; else ${FIX}; fi; echo "${"y".repeat(1315)}${SECRET.variable} ${ALL} ${"y".repeat(4000)} ${ALL}"`,
  );
  const answer = { decision: "approve", summary: ALL, concerns: [{ path: null, line: null, message: ALL }] };
  const reviewer = `cat ${project.beside("answer.json", answer)}`;
  const solved = await solve("Fix addition", project.crew(`sh ${builder}`, reviewer));
  expect(solved).toMatchObject({ state: "completed", review: { answer: { decision: "approve" } } });
  expect(project.calls()).toEqual(["builder 1.1", "builder 2.1", "reviewer 2.1"]);

  // A verdict against a change quotes what failed.
  const [branch] = project.branches();
  const { repository, env, isolation } = project.options;
  const broken = await verify({
    repository,
    env,
    isolation,
    checks: ["sh tests/check.sh"],
    base: branch,
    head: "main",
  });
  expect(broken.verification.status).toBe("FALSIFIED");

  const exported = [];
  await exportLedger((line) => exported.push(line), project.options);
  const published = async (result) => {
    const envelope = await attestation(result.run_id, project.options);
    return Object.entries({
      result: JSON.stringify(result),
      attestation: Buffer.from(envelope.payload, "base64").toString(),
      certificate: await report(result.run_id, project.options),
      "pull request": JSON.stringify(pullRequestText(result, JSON.stringify(envelope))),
      sarif: sarifOf(result, "0"),
      junit: junitOf(result),
    });
  };
  const places = [
    ...(await published(solved)),
    ...(await published(broken)),
    ...project.calls().map((call) => [call, project.promptOf(call)]),
    ["export", exported.join("")],
    ["store's certificate", await report(undefined, project.options)],
    ["commit", branch + project.git("log", "-1", "--format=%B", branch)],
    ...storedFiles(project.env.CBC_HOME),
  ];
  expect(places.flatMap(([place, text]) => leaksIn(text).map((name) => `${name} in ${place}`))).toEqual([]);
  const hidden = places.filter(([, text]) => text.includes("[redacted]")).map(([place]) => place);
  expect(hidden).toEqual(expect.arrayContaining(["builder 2.1", "export", "pull request", "sarif", "junit"]));
});

test("a secret is known by value whatever file holds it, and hidden in the logs", async () => {
  const values = ["swordfish", `sk_live_${invented("pay")}`, invented("hook"), invented("json"), invented("filter")];
  const [password, key, hook, ignored, filtered] = values;
  const project = shellProject({}, { ".gitignore": ".env\nprivate/\n", ".gitattributes": "vault.ini filter=any\n" });
  project.commit({ "vault.ini": `password = ${filtered}\n` });
  project.write({
    ".env": `DB_PASSWORD=${password}\nPAYMENTS=${key}\nALERTS=https://chat.invalid/in/${hook}\n`,
    "private/deep/settings": JSON.stringify({ apiKey: ignored }),
    "README.md": "Adds.\n",
  });
  const said = `${password} ${key} https://chat.invalid/in/${hook} ${ignored} ${filtered} ADMIN_PASSWORD=pw1`;
  const { run_id } = await verify({ ...project.options, checks: [`sh ${project.beside("say.sh", `echo ${said}`)}`] });
  const [{ text }] = await logs(run_id, project.options);
  expect(text.trim()).toBe(`${"[redacted] ".repeat(5)}ADMIN_PASSWORD=[redacted]`);
});

test("a goal, the instructions and the diff reach the agents and the commit word for word", async () => {
  const names = "customer_orders and .sk-folding-cube-container-large";
  const project = shellProject({}, { ".gitignore": ".env\n", "AGENTS.md": `Mind ${names}.`, "program.md": names });
  project.write({ ".env": "DB_PASSWORD=customer_orders\n" });
  const code = `# -----BEGIN PRIVATE KEY-----\ntrue customer_orders\n# -----END PRIVATE KEY-----\n`;
  const builder = `${FIX}; cat ${project.beside("code", code)} >> add.sh`;
  const { run_id, goal, artifacts } = await solve(`Fix ${names}`, project.crew(builder, APPROVE));

  expect(goal).toBe(`Fix ${names}`);
  expect(project.promptOf("builder 1.1").split(names)).toHaveLength(4);
  expect(project.promptOf("reviewer 1.1")).toContain(code.replace(/^(?=.)/gm, "+"));
  expect(project.git("log", "-1", "--format=%B", project.branches()[0])).toContain(`Fix ${names}`);
  expect(readFileSync(artifacts.patch, "utf8")).toContain("+true customer_orders");
  expect((await redactedDiff(run_id, project.options)).toString()).toContain("+true [redacted]");
});

test("a goal that holds a credential is refused, and nothing of it is stored", async () => {
  const project = shellProject();
  project.env.DEPLOY_TOKEN = SECRET.variable;
  const { task_id } = await project.submit(FIX, APPROVE);
  const refusals = [SECRET.variable, TOKEN_SHAPE].flatMap((value) => [
    () => solve(`Log in with ${value}`, project.crew(FIX)),
    () => project.submit(FIX, APPROVE, { goal: `Log in with ${value}` }),
    () => goal(task_id, `Log in with ${value}`, project.options),
  ]);
  for (const refused of refusals) await expect(refused()).rejects.toThrow("the goal holds a credential");
  expect(storedFiles(project.env.CBC_HOME).flatMap(([, text]) => leaksIn(text))).toEqual([]);
});

test("a change that adds a credential waits for a person, and only `diff` shows the value", async () => {
  const project = shellProject();
  const builder = `${FIX}; cp ${project.beside("page", `# Use\nPush with ${TOKEN_SHAPE}\n`)} use.md`;
  const result = await solve("Fix addition", project.crew(builder, APPROVE));
  expect(result).toMatchObject({ state: "waiting_human", risk: { level: "high" } });
  expect(result.verification.findings).toMatchObject([{ rule: "credential-added", path: "use.md", line: 2 }]);
  expect(project.calls()).toEqual(["builder 1.1"]);
  expect((await ciArtifact(result.artifacts.ledger, { maxRisk: "high" })).ci.outcome).toBe("held");

  expect(storedFiles(project.env.CBC_HOME).flatMap(([, text]) => leaksIn(text))).toEqual([]);
  expect(() => project.git("apply", "--check", result.artifacts.patch)).toThrow("No valid patches");
  expect((await redactedDiff(result.run_id, project.options)).toString()).toContain("+Push with [redacted]");
  expect((await diff(result.run_id, project.options)).toString()).toContain(`+Push with ${TOKEN_SHAPE}`);
});

test("a value that only its file's layout marks is hidden in the stored patch", async () => {
  const project = shellProject();
  const { verification } = await project.judge(
    { "logins.csv": `site,password\nmail,${SECRET.first}\n` },
    { isolation: "off", checks: ["true"] },
  );
  expect(verification.findings).toMatchObject([{ rule: "credential-added", path: "logins.csv", line: 2 }]);
  expect(storedFiles(project.env.CBC_HOME).flatMap(([, text]) => leaksIn(text))).toEqual([]);
});

test("fixtures and old credentials are let be, but a known secret counts anywhere, even in a binary file", async () => {
  const project = shellProject({}, { "old.yml": `token: ${TOKEN_SHAPE}\n` });
  project.env.DEPLOY_TOKEN = SECRET.variable;
  const change = {
    "old.yml": `token: ${TOKEN_SHAPE}\nretries: 2\n`,
    "tests/made-up.json": JSON.stringify({ password: SECRET.first }),
    "tests/real.json": JSON.stringify([SECRET.variable]),
    "data.bin": `\0\0${SECRET.variable}`,
  };
  const { verification, run_id } = await project.judge(change, { isolation: "off", checks: ["true"] });
  const flagged = verification.findings.filter(({ rule }) => rule === "credential-added").map(({ path }) => path);
  expect(flagged).toEqual(["data.bin", "tests/real.json"]);
  expect((await redactedDiff(run_id, project.options)).toString()).not.toContain("GIT binary patch");
});

test("a diff that shows a credential goes to a person, not to the reviewer", async () => {
  const project = shellProject({}, { "add.sh": `echo $(($1 - $2))\nAPI_KEY=${SECRET.first}\n` });
  const result = await solve("Fix addition", project.crew("sed -i.old 's/ - / + /' add.sh; rm add.sh.old", APPROVE));
  expect(result).toMatchObject({ state: "waiting_human", review: { problem: expect.stringContaining("credential") } });
  expect(project.calls()).toEqual(["builder 1.1"]);
});

test("a symbol's code hides only credentials, and what was hidden cannot be proposed", async () => {
  const source = `export function table() { return "customer_orders"; }\nexport function key() { return "${TOKEN_SHAPE}"; }\n`;
  const project = shellProject({}, { "a.js": source });
  project.env.DB_PASSWORD = "customer_orders";
  const [table, key] = await symbols("a.js", project.options);
  expect([table.code, key.code]).toEqual(source.replace(TOKEN_SHAPE, "[redacted]").trim().split("\n"));
  const refactor = `${project.root}/a.js::key`;
  await expect(propose({ ...project.options, refactor, newCode: { text: key.code } })).rejects.toThrow("was hidden");
});
