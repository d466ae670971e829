// Listens to the events of a run in AVA's main process, since AVA takes no custom reporter.
const { stripVTControlCharacters } = require("node:util");
const { isWanted, write } = require("./report.cjs");

const NOT_FINISHED = "The test file ended before this test did.";

/** AVA 8 passes a listener the event's name and data, and earlier versions only the data. */
const subscribe = (emitter, name, listener) =>
  emitter.on(name, (event) => listener(event.name === name ? event.data : event));

/** What was thrown comes first. AVA's own frames, and the bare "Error" above an assertion's, tell a reader nothing. */
function messageOf({ message = "", stack = "", ...error }) {
  const [heading, ...frames] = stack.split(/\n(?= +at )/);
  const details = (error.formattedDetails ?? error.values ?? []).map(
    ({ label, formatted }) => `${label}\n${formatted}`,
  );
  const parts = [
    /^Error:? ?$/.test(heading) ? "" : heading,
    [heading, ...details].some((part) => part.includes(message)) ? "" : message,
    error.formattedError ?? error.formatted,
    ...details,
    ...frames.filter((frame) => !frame.includes("/node_modules/ava/")),
  ];
  return stripVTControlCharacters(parts.filter(Boolean).join("\n"));
}

/** The message of each event that fails a file outside any test. */
const FILE_ERRORS = {
  "hook-failed": ({ title, err }) => `${messageOf(err)}\nIn ${title}`,
  "uncaught-exception": ({ err }) => messageOf(err),
  "unhandled-rejection": ({ err }) => messageOf(err),
  "internal-error": ({ err }) => messageOf(err),
  "missing-ava-import": () => 'The file does not import "ava".',
  "process-exit": ({ stack }) => stack,
  timeout: ({ period }) => `AVA timed out after ${period} ms without progress.`,
};

/** One test file, from its worker's first event to its last. */
class FileReport {
  /** Declared, and left out by a `test.only` or by `--match`. */
  unselected = new Set();
  pending = new Set();
  errors = [];
  hasStarted = false;

  constructor(file) {
    this.file = file;
  }

  read(event) {
    const { type, title } = event;
    if (type === "declared-test") this.unselected.add(title);
    if (type === "selected-test") {
      this.unselected.delete(title);
      if (event.skip || event.todo) this.writeTest(title, { status: "skipped" });
      else this.pending.add(title);
    }
    if (/^(test|hook)-/.test(type)) this.hasStarted = true;
    if (type === "test-passed") this.writeTest(title, { status: event.knownFailing ? "xfailed" : "passed" });
    if (type === "test-failed") this.writeTest(title, { status: "failed", message: messageOf(event.err) });
    if (type in FILE_ERRORS) this.errors.push({ hook: title, message: FILE_ERRORS[type](event) });
    if (type === "worker-failed" && this.errors.length === 0) {
      const status = event.signal ?? `exit code ${event.nonZeroExitCode}`;
      this.errors.push({ message: event.err ? messageOf(event.err) : `The test file ended with ${status}.` });
    }
  }

  /** AVA gives no result for a test that a hook, a crash or a timeout kept from finishing. */
  end({ matching }) {
    const [first] = this.errors;
    if (first && !this.hasStarted) return this.writeFailure("load", first);
    if (!matching) for (const title of this.unselected) this.writeTest(title, { status: "skipped" });
    const unexplained = new Set(this.errors);
    for (const title of this.pending) {
      const cause =
        this.errors.find(({ hook }) => hook?.endsWith(` for ${title}`)) ??
        this.errors.find(({ hook }) => !hook) ??
        first;
      unexplained.delete(cause);
      this.writeTest(title, {
        status: "failed",
        inSetup: Boolean(cause?.hook),
        message: cause?.message ?? NOT_FINISHED,
      });
    }
    for (const error of unexplained) this.writeFailure("exit", error);
  }

  writeTest(title, outcome) {
    this.pending.delete(title);
    write({ file: this.file, titles: [title], ...outcome });
  }

  writeFailure(kind, { message }) {
    write({ file: this.file, titles: [], kind, status: "failed", message });
  }
}

/** AVA goes on to run the very list that it announces. Its reporter throws if that list has become empty. */
function selectFiles({ files }) {
  const wanted = files.filter(isWanted);
  if (wanted.length === 0 && files.length > 0) process.exit(0);
  files.splice(0, Infinity, ...wanted);
}

function listenTo(plan) {
  const running = new Map();
  subscribe(plan.status, "stateChange", (event) => {
    const { type, testFile } = event;
    if (type === "timeout") for (const report of running.values()) report.read(event);
    if (!testFile) return;
    if (!running.has(testFile)) running.set(testFile, new FileReport(testFile));
    running.get(testFile).read(event);
    if (type !== "worker-finished" && type !== "worker-failed") return;
    running.get(testFile).end(plan);
    running.delete(testFile);
  });
}

module.exports = (Api) => {
  const { run } = Api.prototype;
  Api.prototype.run = function (...options) {
    // The cache is in node_modules, which may be read-only, and it makes the order of files depend on the last run.
    Object.assign(this.options, { failFast: false, cacheEnabled: false });
    process.env.CBC_INSIDE_RUNNER = "1";
    subscribe(this, "run", (plan) => {
      selectFiles(plan);
      listenTo(plan);
    });
    return run.apply(this, options);
  };
  return Api;
};
