// How a JavaScript test runner hears from cbc and answers it. src/runners/helper-report.ts is the other end.
const { existsSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { threadId } = require("node:worker_threads");

const MAX_MESSAGE_CHARS = 8000;

const request = JSON.parse(readFileSync(process.env.CBC_TEST_REQUEST, "utf8"));
const { stringify } = JSON;
const nameOf = ({ file, titles }) => stringify([file, titles]);
const [crashed, stopsAt, only] = [request.skip, request.stops_at, request.only].map(
  (tests) => tests && new Set(tests.map(nameOf)),
);
const givenArguments = [...process.argv];
let descriptor;

/** Unbuffered, since the next test may end the process. */
function write({ willRetry, ...entry }) {
  if (isUnasked(entry) && ["started", "skipped"].includes(entry.status)) return;
  if (entry.status === "failed" && !willRetry) stopIfAskedAt(entry);
  descriptor ??= openSync(join(request.reports, `${process.pid}-${threadId}.ndjson`), "a");
  writeSync(descriptor, `${stringify({ ...entry, message: entry.message?.slice(0, MAX_MESSAGE_CHARS) })}\n`);
}

/** Until the function that it returns is called, an end of this process cuts tests off, though none may have started. */
function markUnfinished() {
  const mark = join(request.reports, `${process.pid}.unfinished`);
  writeFileSync(mark, "");
  return () => rmSync(mark, { force: true });
}

/** The runner has read what we added to its arguments. Code under test that parses them must not find that. */
function restoreArguments({ argv }) {
  argv.splice(0, Infinity, ...givenArguments);
}

const isWanted = (file) => !request.files || request.files.includes(file);
const isUnasked = (entry) => only !== null && !only.has(nameOf(entry));
const isLeftOut = (entry) => crashed.has(nameOf(entry)) || isUnasked(entry);

/** A file tells every process of the run, and cbc, that the run is no longer whole. */
const hasStopped = () => stopsAt.size > 0 && existsSync(request.stopped);

function stopIfAskedAt(failed) {
  if (stopsAt.has(nameOf(failed))) writeFileSync(request.stopped, "");
}

/** The test files, with those that hold the likely failures moved to the front. */
function likelyFirst(items, fileOf) {
  const files = [...new Set(request.stops_at.map(({ file }) => file))];
  const places = new Map(files.map((file, at) => [file, at]));
  const placeOf = (item) => places.get(fileOf(item)) ?? files.length;
  return [...items].sort((a, b) => placeOf(a) - placeOf(b));
}

function describeError(error) {
  const message = String(error?.message ?? error);
  const stack = String(error?.stack ?? "");
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

/** Source text for both sides of a failed equality, where they are primitives. */
function comparedIn(error) {
  const literal = (value) =>
    ["string", "boolean"].includes(typeof value) || Number.isFinite(value) ? stringify(value) : null;
  return [literal(error?.actual), literal(error?.expected)];
}

/** The innermost line of a file that a stack passes through. */
function lineIn(file, stack = "") {
  const after = stack.split(`${file}:`)[1] ?? stack.split(`${pathToFileURL(file).href}:`)[1];
  return Number.parseInt(after, 10) || undefined;
}

module.exports = {
  request,
  write,
  markUnfinished,
  restoreArguments,
  isWanted,
  isLeftOut,
  hasStopped,
  stopIfAskedAt,
  likelyFirst,
  describeError,
  comparedIn,
  lineIn,
};
