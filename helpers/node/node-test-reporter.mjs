import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { comparedIn, describeError, request, write } from "./report.cjs";

const record = process.env.CBC_INSIDE_RUNNER ? () => {} : write;
const MAX_STDERR_CHARS = 8000;

const pathOf = (file = "") => (file.startsWith("file:") ? fileURLToPath(file) : resolve(file));

/** Node reports a file as one test if it crashed, or declared none. Only a plain script of assertions really is one. */
function reportFile(file, failed, message) {
  if (request.files && !request.files.includes(file)) return;
  const isScript = !readFileSync(file, "utf8").includes("node:test");
  if (isScript || failed)
    record({ file, titles: [], kind: isScript ? "script" : "load", status: failed ? "failed" : "passed", message });
}

function reportTest({ file, line, skip, todo, details }, titles) {
  const failure = details.error?.failureType;
  const failsItself = failure !== undefined && failure !== "subtestsFailed";
  if (details.type === "suite" && !failsItself) return;
  const cause = details.error?.cause ?? details.error;
  const status = skip || todo ? "skipped" : failsItself ? "failed" : "passed";
  const why = failsItself && {
    message: describeError(cause),
    compared: comparedIn(cause),
    inSetup: failure === "hookFailed",
  };
  record({ file: pathOf(file), titles, line, status, ...why });
}

export default async function* report(events) {
  const titles = [];
  const stderr = new Map();
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stdout" || type === "test:stderr") yield data.message;
    if (type === "test:stderr")
      stderr.set(pathOf(data.file), ((stderr.get(pathOf(data.file)) ?? "") + data.message).slice(-MAX_STDERR_CHARS));
    if (type !== "test:pass" && type !== "test:fail") continue;

    const failed = type === "test:fail";
    const file = pathOf(data.file);
    if (data.nesting === 0 && resolve(data.name) === file) reportFile(file, failed, stderr.get(file));
    else reportTest(data, [...titles.slice(0, data.nesting), data.name]);
    yield `${failed ? "FAIL" : "pass"} ${data.name}\n${failed ? `${describeError(data.details.error?.cause)}\n` : ""}`;
  }
}
