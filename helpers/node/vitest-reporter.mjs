import { describeError, request, write } from "./report.cjs";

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

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...(vitest.projects ?? [])])
      Object.assign(config, { includeTaskLocation: true, bail: Number(request.stops_at.length > 0) });
  }

  // Vitest calls the first from version 3 on, and the second up to version 3.
  onTestRunEnd() {
    this.onFinished();
  }

  onFinished() {
    if (this.reported) return;
    this.reported = true;
    const { state } = this.vitest;
    for (const file of state.getFiles()) report(file, file.filepath, file.projectName ? [file.projectName] : []);
    const errors = this.vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors();
    if (errors.length > 0)
      write({ kind: "exit", status: "failed", titles: [], message: errors.map(describeError).join("\n") });
  }
}
