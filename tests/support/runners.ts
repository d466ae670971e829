import { join } from "node:path";
import { detectCommands, projectAt, runnerOf } from "../../src/runners/detect.js";
import { runCheck } from "../../src/runners/run.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { findSandbox } from "../../src/system/process/sandbox.js";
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

  async function run(edits = {}, { files: wanted = null, ...declared } = {}) {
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
      runCheck({ check, project, workspace, files: wanted, testsOnly: true, signal }),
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
