// Listens inside jest-circus, in whichever process runs a file. Jest's own reporters are not told which test was
// expected to fail, and hear nothing from a process that ends early.
const { createHash } = require("node:crypto");
const { appendFileSync, existsSync, rmSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { isMainThread } = require("node:worker_threads");
const {
  comparedIn,
  describeError,
  hasStopped,
  isLeftOut,
  lineIn,
  markUnfinished,
  request,
  restoreArguments,
  write,
} = require("./report.cjs");

const titlesOf = (node) => (node.parent ? [...titlesOf(node.parent), node.name] : []);
const testsIn = (node) => node.children?.flatMap(testsIn) ?? [node];

/** Circus pairs what was thrown with an error made where the test was declared, in case the first has no stack. */
function describeFailure(failure) {
  const [thrown, declared] = [failure].flat();
  return thrown?.stack || !declared ? describeError(thrown) : `${thrown?.message ?? thrown ?? ""}\n${declared.stack}`;
}

function listener(file, project, globals) {
  const notes = new Map();
  const entryOf = (test) => ({
    file,
    titles: [...project, ...titlesOf(test)],
    line: lineIn(file, test.asyncError?.stack),
    replaces: test.invocations > 1,
  });
  return ({ name, test, error }, state) => {
    if (name === "run_start") {
      const tests = request.skip.length > 0 || request.only ? testsIn(state.rootDescribeBlock) : [];
      for (const each of tests) if (isLeftOut(entryOf(each))) each.mode = "skip";
    } else if (name === "test_start") {
      if (hasStopped()) test.mode = "skip";
      write({ ...entryOf(test), status: "started" });
    } else if (name === "test_fn_start") {
      notes.set(test, { inSetup: test.errors.length > 0 });
    } else if (name === "test_fn_failure") {
      notes.set(test, {
        compared: comparedIn(error?.matcherResult ?? error),
        message: describeFailure([error, test.asyncError]),
      });
    } else if (name === "test_skip" || name === "test_todo") {
      if (!hasStopped()) write({ ...entryOf(test), status: "skipped" });
    } else if (name === "test_done") {
      const why = { message: test.errors.map(describeFailure).join("\n"), ...notes.get(test) };
      const outcome =
        test.errors.length > 0 ? { status: "failed", ...why } : { status: test.failing ? "xfailed" : "passed" };
      const willRetry = test.invocations <= Number(globals[Symbol.for("RETRY_TIMES")]);
      write({ ...entryOf(test), ...outcome, willRetry });
    }
  };
}

function listenTo(environment, hear) {
  const theirs = environment.handleTestEvent?.bind(environment);
  // Jest warns if a handler answers a synchronous event with a promise.
  environment.handleTestEvent = (event, state) => {
    const pending = theirs?.(event, state);
    return pending?.then ? pending.then(() => hear(event, state)) : hear(event, state);
  };
}

const listed = new Set();

/** Tests load their modules through Jest. What Node has loaded of the project are its transformers and their plugins. */
function listPlugins() {
  const own = Object.keys(require.cache).filter((file) => !listed.has(file) && !file.includes("/node_modules/"));
  for (const file of own) listed.add(file);
  const cache = process.env.CBC_JEST_CACHE ?? "";
  if (own.length > 0 && existsSync(cache)) appendFileSync(join(cache, "plugins"), `${own.join("\n")}\n`);
}

/** Wraps the function with which jest-circus runs one file. */
function reporting(runFile) {
  return async (globalConfig, config, environment, runtime, file, ...rest) => {
    process.env.CBC_INSIDE_RUNNER = environment.global.process.env.CBC_INSIDE_RUNNER = "1";
    restoreArguments(environment.global.process);
    // Jest gives the file of a worker that died to another, several times over.
    const running = join(request.reports, createHash("sha1").update(`${config.id}${file}`).digest("hex"));
    if (existsSync(running)) throw new Error("This file ended the process that ran it.");
    writeFileSync(running, "");
    // A worker's end takes only its own file.
    const markFinished = isMainThread && !process.send ? markUnfinished() : undefined;
    listPlugins();

    listenTo(environment, listener(file, config.displayName ? [config.displayName.name] : [], environment.global));
    const fail = (kind, error) => write({ file, titles: [], kind, status: "failed", message: describeError(error) });
    try {
      const result = await runFile(globalConfig, config, environment, runtime, file, ...rest);
      if (result.testExecError) fail(result.testResults.length > 0 ? "exit" : "load", result.testExecError);
      return result;
    } catch (error) {
      fail("load", error);
      throw error;
    } finally {
      rmSync(running);
      markFinished?.();
      listPlugins();
    }
  };
}

module.exports = (circus) =>
  circus.default ? { __esModule: true, default: reporting(circus.default) } : reporting(circus);
