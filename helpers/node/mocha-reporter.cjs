// Listens beside the project's own reporter, since Mocha takes only one.
const { resolve } = require("node:path");
const {
  comparedIn,
  describeError,
  isLeftOut,
  isWanted,
  lineIn,
  markUnfinished,
  restoreArguments,
  write,
} = require("./report.cjs");

const lines = new WeakMap();
const unloadable = new Set();

const fileOf = (test) => test.file && resolve(test.file);
const titlesOf = (node) => (node.parent ? [...titlesOf(node.parent), node.title] : []);
const entryOf = (test) => ({ file: fileOf(test), titles: titlesOf(test), line: lines.get(test) });

/** Every file is loaded, since any may set up the others. The tests that are not to run are dropped here. */
function prune(suite) {
  const runs = (test) => isWanted(fileOf(test)) && !unloadable.has(fileOf(test)) && !isLeftOut(entryOf(test));
  suite.bail(false);
  suite.tests = suite.tests.filter(runs);
  suite.suites.forEach(prune);
}

function listenTo(runner) {
  const reported = new Set();
  const failedHooks = [];
  const finish = (test, outcome) => {
    // A test that has passed can still fail, by calling `done` again or throwing later.
    write({ ...entryOf(test), ...outcome, replaces: reported.has(test) });
    reported.add(test).add(test.retriedTest?.());
  };
  runner.on("test", (test) => write({ ...entryOf(test), status: "started" }));
  runner.on("pass", (test) => finish(test, { status: "passed" }));
  runner.on("pending", (test) => finish(test, { status: "skipped" }));
  // Ahead of the project's reporter, which turns the two sides into text.
  runner.prependListener("fail", (failed, error) => {
    const message = describeError(error);
    if (failed.type === "test") finish(failed, { status: "failed", message, compared: comparedIn(error) });
    else failedHooks.push({ hook: failed, message });
  });
  runner.prependListener("end", markUnfinished());
  // Mocha says nothing of the tests behind a failed hook.
  runner.on("end", () => {
    for (const { hook, message } of failedHooks) {
      const cutOff = [];
      if (hook.type === "hook") hook.parent.eachTest((test) => reported.has(test) || cutOff.push(test));
      for (const test of cutOff) finish(test, { status: "failed", inSetup: true, message });
      if (cutOff.length === 0) write({ file: fileOf(hook), titles: [], kind: "exit", status: "failed", message });
    }
  });
}

module.exports = (Mocha) => {
  const { loadFilesAsync, run } = Mocha.prototype;
  const { addTest } = Mocha.Suite.prototype;

  Mocha.Suite.prototype.addTest = function (test) {
    if (test.file) lines.set(test, lineIn(fileOf(test), new Error().stack));
    return addTest.call(this, test);
  };

  // Left alone, Mocha runs nothing if one file cannot be loaded.
  Mocha.prototype.loadFilesAsync = async function (...options) {
    process.env.CBC_INSIDE_RUNNER = "1";
    restoreArguments(process);
    const { files } = this;
    for (const file of files) {
      this.files = [file];
      await loadFilesAsync.apply(this, options).catch((error) => {
        unloadable.add(resolve(file));
        write({ file: resolve(file), titles: [], kind: "load", status: "failed", message: describeError(error) });
        console.error(error);
        // The interface still believes itself inside the `describe` that threw.
        this.ui(this.options.ui);
      });
    }
    this.files = files;
  };

  Mocha.prototype.run = function (...options) {
    Mocha.prototype.run = run;
    prune(this.suite);
    const runner = run.apply(this, options);
    listenTo(runner);
    return runner;
  };
  return Mocha;
};
