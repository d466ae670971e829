import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { redactor, secretsAmong } from "../../src/core/secrets/redact.js";
import { excerpt, firstLine } from "../../src/core/text.js";
import { attestation, exportLedger, report, solve, verify } from "../../src/index.js";
import { secretsInEnv } from "../../src/library/session/env-files.js";
import { sha256 } from "../../src/system/files.js";
import { junitOf } from "../../src/views/junit.js";
import { pullRequestText } from "../../src/views/markdown.js";
import { sarifOf } from "../../src/views/sarif.js";
import { FIX, MISS, shellProject } from "../support/shell-project.js";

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
  const goal = `Mend addition, which fails for the account with token ${SECRET.exported}, and ${ALL}`;
  const solved = await solve(goal, project.crew(`sh ${builder}`, reviewer));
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
  expect(hidden).toEqual(
    expect.arrayContaining(["builder 2.1", "reviewer 2.1", "export", "commit", "pull request", "sarif", "junit"]),
  );
});

const secret = SECRET.variable;
test.each([
  [firstLine(`is ${secret}`, 20), "is [redacted]…"],
  [excerpt(`${secret} and ${secret}`, 36), "[redacted]\n[… 33 characters cut …]\n[redacted]"],
  [`'${secret.slice(0, 12)}...${secret.slice(-13)}'`, "'[redacted]...[redacted]'"],
  [JSON.stringify('pa"ss\\word-1'), '"[redacted]"'],
  ["wait... for it…", "wait... for it…"],
])("what is left of a secret in %j is hidden", (text, expected) => {
  expect(redactor([secret, 'pa"ss\\word-1'])(text)).toBe(expected);
});

test("a value is a secret by its name or its place, unless it could be ordinary text", () => {
  const base64 = "/9jK2mP4qR7sT1vW3xY5zA8bC0dE6fG+hI2jK4lM";
  const variables = {
    A_SECRET: base64,
    SSH_KEY: "/home/Ann/id2",
    PWD: "/srv",
    BYPASS: "every-cache-1",
    URL: "a://b:postgres@c",
  };
  expect(secretsAmong(variables)).toEqual([base64]);
  expect(secretsInEnv('# OLD_TOKEN=retired-1\nA_KEY="line-one-1\\nline-two-2"')).toEqual([
    "retired-1",
    "line-one-1\\nline-two-2",
    "line-one-1\nline-two-2",
  ]);
});
