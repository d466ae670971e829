// What only the remote workspaces do. contract.test.ts has what they share with the local ones.
import { randomBytes } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { events, run, verify } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { Contree } from "../../src/workspaces/contree/client.js";
import { startContree, TOKEN } from "../support/contree-server.js";
import { canIsolate } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";

async function started(limits) {
  const server = await startContree(limits);
  onTestFinished(server.close);
  const contree = new Contree(server.account);
  const image = await contree.importImage("docker://registry.invalid/system:1", "system");
  const sh = (script, more) => contree.run({ image, script, files: {}, network: false, timeoutMs: 60_000, ...more });
  return { server, contree, sh };
}

/** Answers the first few requests of a route in the server's place. */
const failing =
  (route, ...replies) =>
  (asked) =>
    asked === route ? replies.shift() : null;

describe.runIf(canIsolate)("ConTree", () => {
  test("an example passes under the gearbox, with each candidate branching from one uploaded base", async () => {
    const { server } = await started({ instance_max_concurrency: 2 });
    const project = makeProject({ "workspace/big.bin": randomBytes(300_000).toString("base64") });
    cpSync(join(PACKAGE_ROOT, "examples/split_bill"), project.root, { recursive: true });
    const env = { ...project.env, ...server.env };
    const { code, json } = await project.cli(
      ["run", "task.yaml", "--sandbox", "contree", "--controller", "gearbox", "--json"],
      { env },
    );
    expect({ code, ...json() }).toMatchObject({
      code: 0,
      attempts: 1,
      candidates: [{ verdict: "FALSIFIED" }, { verdict: "VERIFIED", selected: true }, { verdict: "FALSIFIED" }],
    });
    expect(server.mostAtOnce).toBe(2);
    expect(server.spawns.filter(({ networking }) => networking.enabled)).toEqual([]);
    // The base's files and their objects went up once.
    expect(server.uploaded).toBeLessThan(3 * 400_000);
    expect(JSON.stringify([server.spawns, await events(0, { env })])).not.toContain(TOKEN);

    const before = server.uploaded;
    await run(join(project.root, "task.yaml"), { env, sandbox: "contree", mode: "baseline" });
    expect(server.uploaded - before).toBeLessThan(20_000);
  });

  test("`setup` runs there once, with the network; an outage at any later point is UNPROVEN", async () => {
    const { server } = await started();
    const project = makeProject({
      "cbc.yaml": "setup: mkdir node_modules && echo 5 > node_modules/sum\nchecks: sh tests/check.sh\n",
      "add.sh": "echo $(($1 + $2))\n",
      "tests/check.sh": 'set -e\n[ "$(sh add.sh 2 3)" = "$(cat node_modules/sum)" ]\n',
    });
    project.write({ "add.sh": "echo $(($2 + $1))\n" });
    const judge = () =>
      verify({ ...project.options, env: { ...project.env, ...server.env }, sandbox: "contree", fresh: true });
    expect(outcome(await judge())).toBe("VERIFIED");
    expect(server.spawns.filter(({ networking }) => networking.enabled)).toHaveLength(1);

    for (const healthy of [0, 1, 3]) {
      server.fault = failing("POST /instances", ...Array(healthy).fill(null), [503, { error: "down" }]);
      const result = await judge();
      expect([outcome(result), result.decision]).toEqual(["UNPROVEN setup-failed", "escalate"]);
    }
  });

  test("it asks again where that is safe, and never starts a job twice", async () => {
    const { server, sh } = await started();
    const starts = () => server.requests.filter((route) => route === "POST /instances").length;
    server.fault = failing("POST /instances", [429, {}, { "retry-after": "0" }], [425, {}]);
    expect(await sh("cat; exit 3", { stdin: "é" })).toMatchObject({ code: 3, stdout: Buffer.from("é") });
    server.fault = failing("GET /operations/ID", [502, {}], [503, {}]);
    expect(await sh("true")).toMatchObject({ code: 0 });
    expect(starts()).toBe(4);

    server.fault = failing("POST /instances", [500, { error: { reason: "broken" } }]);
    await expect(sh("true")).rejects.toThrow('500 {"reason":"broken"}');
    expect(starts()).toBe(5);
    await expect(new Contree({ ...server.account, token: "wrong" }).imageTagged("a")).rejects.toMatchObject({
      hint: expect.stringContaining("CONTREE_TOKEN"),
    });
  });

  test("a job that we lose observation of is cancelled", async () => {
    const { server, sh } = await started();
    server.fault = (route) => (route === "GET /operations/ID" ? [503, {}] : null);
    await expect(sh("sleep 600")).rejects.toThrow("503");
    expect(server.running()).toBe(0);
  });

  test("our deadline is a timeout, and the token's shorter one is not the change's fault", async () => {
    const { sh } = await started({ instance_max_timeout: 1 });
    await Promise.all([
      expect(sh("sleep 600", { timeoutMs: 1000 })).resolves.toMatchObject({ code: null, image: null }),
      expect(sh("sleep 600")).rejects.toThrow("only 1 s"),
    ]);
  });

  test.each([
    ["a failed operation", { status: "FAILED", error: "no host" }, "no host"],
    [
      "a lack of memory",
      { status: "SUCCESS", metadata: { result: { state: { exit_code: 137, oom_killed: true } } } },
      "memory",
    ],
    ["a success with no exit code", { status: "SUCCESS" }, "no exit code"],
    ["a reply of another shape", "<html>", "not as its API describes"],
  ])("%s is an outage", async (_, operation, words) => {
    const { server, sh } = await started();
    server.fault = failing("GET /operations/ID", [200, operation]);
    await expect(sh("true")).rejects.toMatchObject({ name: "OutageError", message: expect.stringContaining(words) });
  });
});
