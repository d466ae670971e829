import { describeError, hasStopped, likelyFirst, request, stopIfAskedAt, write } from "./report.cjs";

const STATUS = { pass: "passed", fail: "failed" };

const messageOf = (task) =>
  task.result?.errors?.map((error) => [describeError(error), error.diff].filter(Boolean).join("\n")).join("\n");

/** Vitest has turned both sides into text. Only the quotes in its message tell which were strings before. */
function comparedIn({ message = "", actual, expected } = {}) {
  const sides = /^expected (.+?) to (?:be|(?:deeply |strictly )?equal) (.+?)(?: \/\/ .*)?$/s.exec(message);
  const literal = (text, shown) =>
    shown.startsWith("'")
      ? JSON.stringify(text)
      : /^([+-]?[\d.]+|true|false)$/.test(text)
        ? text.replace("+", "")
        : null;
  return sides && [literal(actual, sides[1]), literal(expected, sides[2])];
}

function report(task, file, titles, failedHook) {
  const entry = {
    file,
    titles,
    line: task.location?.line,
    message: messageOf(task),
    compared: comparedIn(task.result?.errors?.[0]),
  };
  if (task.tasks) {
    for (const child of task.tasks) report(child, file, [...titles, child.name], entry.message ?? failedHook);
    if (entry.message && task.tasks.length === 0) write({ ...entry, kind: "load", status: "failed", titles: [] });
    return;
  }
  const status =
    STATUS[task.result?.state] ??
    (["skip", "todo"].includes(task.mode) || task.result?.state === "skip" ? "skipped" : "started");
  // Vitest shows the tests behind a failed hook as skipped.
  if (failedHook && status !== "failed")
    write({ ...entry, status: "failed", inSetup: status !== "passed", message: failedHook });
  else write({ ...entry, status: status === "passed" && task.fails ? "xfailed" : status });
}

function titlesOf(task) {
  if (task.filepath) return task.projectName ? [task.projectName] : [];
  // Vitest 1 puts a suite with no id between a file and its tests.
  return [...titlesOf(task.suite?.id ? task.suite : task.file), task.name];
}

/** Vitest's own order is by size and by past durations, so nothing can depend on it. Any other stays as it is. */
function sortLikelyFirst({ sequence }) {
  if (sequence.sequencer?.name !== "BaseSequencer") return;
  sequence.sequencer = class extends sequence.sequencer {
    async sort(files) {
      // Up to Vitest 2, each is a pair of a project and a path.
      return likelyFirst(await super.sort(files), (file) => file.moduleId ?? file[1]);
    }
  };
}

function namePattern(tests) {
  const names = tests.map(({ titles }) => titles.at(-1).replace(/\W/g, "\\$&"));
  return new RegExp(`(${names.join("|")})$`);
}

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) {
      Object.assign(config, { includeTaskLocation: true, bail: 0 });
      if (request.only) config.testNamePattern ??= namePattern(request.only);
    }
    if (request.stops_at.length > 0) sortLikelyFirst(vitest.config);
  }

  onTaskUpdate(updates) {
    const failed = updates.flatMap(
      ([id, result]) => (result?.state === "fail" && this.vitest.state.idMap.get(id)) || [],
    );
    for (const task of failed) stopIfAskedAt({ file: task.file?.filepath, titles: titlesOf(task) });
    if (failed.length > 0 && hasStopped()) void this.vitest.cancelCurrentRun("test-failure");
  }

  // Vitest calls the first from version 3 on, and the second up to version 3.
  onTestRunEnd() {
    this.onFinished();
  }

  onFinished() {
    if (this.reported) return;
    this.reported = true;
    const { state } = this.vitest;
    for (const file of state.getFiles()) report(file, file.filepath, titlesOf(file));
    const errors = this.vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors();
    if (errors.length > 0)
      write({ kind: "exit", status: "failed", titles: [], message: errors.map(describeError).join("\n") });
  }
}
