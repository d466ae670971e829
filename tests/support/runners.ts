import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { isWithin } from "../../src/core/paths.js";
import { detectCommands, projectAt, runnerOf } from "../../src/runners/detect.js";
import { runCheck } from "../../src/runners/run.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { findSandbox } from "../../src/system/process/sandbox/sandbox.js";
import { localWorkspaces } from "../../src/workspaces/pool.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { makeProject } from "./project.js";

/** A project whose tests can be run as a check runs them, with nothing judged. `run` takes edits to the first commit. */
export async function testBed(files, { env = {}, isolation = "auto", ...options } = {}) {
  const made = makeProject(files, options);
  const base = made.git("rev-parse", "HEAD");
  made.git("checkout", "--quiet", "--detach");
  const variables = { ...made.env, ...env };
  const objectStore = await openObjectStore(await openCheckout(made.root), join(made.env.CBC_HOME, "repositories"));
  const repository = gitRepository(objectStore);
  const sandbox = isolation === "off" ? {} : await findSandbox(variables.PATH);
  const workspaces = localWorkspaces({
    objectStore,
    repository,
    contract: { base, environment: { network: false, setup: null, build: null, carry: [] } },
    sandbox: "program" in sandbox ? sandbox : null,
    folder: join(made.env.CBC_HOME, "work"),
    storeHome: made.env.CBC_HOME,
    variables,
    passEnv: [],
    expose: [],
    inPlace: false,
  });

  async function run(edits = {}, { files: wanted = null, only, stopsAt, ...declared } = {}) {
    const commit = made.commit(edits);
    made.git("checkout", "--quiet", base);
    const project = await projectAt(repository, commit);
    const [detected] = await detectCommands(project, "");
    const entry = { cwd: "", ...detected, ...declared };
    const check = {
      name: "tests",
      origin: "detected",
      runner: (await runnerOf(project, entry)).name,
      env: {},
      success_exit_codes: [0],
      timeout_seconds: 200,
      reports: [],
      services: [],
      ...entry,
    };
    const { signal } = new AbortController();
    const result = await workspaces.use("check", commit, (workspace) =>
      runCheck({
        check,
        project,
        workspace,
        files: wanted,
        only: only ?? null,
        stopsAt: stopsAt ?? [],
        testsOnly: true,
        signal,
      }),
    );
    return {
      ...result,
      runner: check.runner,
      states: Object.fromEntries(result.tests.map((test) => [test.id, stateOf(test)])),
      test: (title) => result.tests.find(({ titles, file }) => (titles.at(-1) ?? file) === title),
    };
  }
  return { ...made, run };
}

const stateOf = ({ kind, status, crashed, inSetup }) =>
  [kind !== "test" && kind, status, crashed && "crashed", inSetup && "in setup"].filter(Boolean).join(" ");

/** A runner's fixture, plainly and in each variant, as rows of the runner's name, a title and the fixture. */
export async function variantsOf(name) {
  const { default: fixture } = await import(`../runners/fixtures/${name.replace(/\W+/g, "-")}.ts`);
  return Object.entries({ plainly: {}, ...fixture.variants }).map(([title, variant]) => [
    name,
    title,
    { ...fixture, ...variant, files: { ...fixture.files, ...variant.files } },
  ]);
}

export async function expectStates(runner, { files, modules, check, states, details = {}, log = "", narrowsTo }) {
  const bed = await testBed(files);
  if (modules) symlinkSync(join(PACKAGE_ROOT, modules), join(bed.root, "node_modules"));
  const run = await bed.run({}, check);
  expect(run.runner).toBe(runner);
  expect(run.states).toEqual(states);
  for (const [title, detail] of Object.entries(details)) expect(run.test(title)).toMatchObject(detail);
  expect(run.log).toContain(log);
  if (!narrowsTo) return;

  // Go's load failure names a folder.
  const isWanted = ([id]) => narrowsTo.some((path) => isWithin(id.split("::")[0], path));
  const narrowed = await bed.run({}, { ...check, files: narrowsTo });
  expect(narrowed.states).toEqual(Object.fromEntries(Object.entries(states).filter(isWanted)));
}
