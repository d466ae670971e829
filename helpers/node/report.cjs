// How a JavaScript test runner hears from cbc and answers it. src/runners/helper-report.ts is the other end.
const { openSync, readFileSync, writeSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { threadId } = require("node:worker_threads");

const MAX_MESSAGE_CHARS = 8000;

const request = JSON.parse(readFileSync(process.env.CBC_TEST_REQUEST, "utf8"));
const { stringify } = JSON;
const crashed = new Set(request.skip.map(({ file, titles }) => stringify([file, titles])));
const givenArguments = [...process.argv];
let descriptor;

/** Unbuffered, since the next test may end the process. */
function write(entry) {
  descriptor ??= openSync(join(request.reports, `${process.pid}-${threadId}.ndjson`), "a");
  writeSync(descriptor, `${stringify({ ...entry, message: entry.message?.slice(0, MAX_MESSAGE_CHARS) })}\n`);
}

/** The runner has read what we added to its arguments. Code under test that parses them must not find that. */
function restoreArguments({ argv }) {
  argv.splice(0, Infinity, ...givenArguments);
}

const isWanted = (file) => !request.files || request.files.includes(file);
const hasCrashed = ({ file, titles }) => crashed.has(stringify([file, titles]));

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

module.exports = { request, write, restoreArguments, isWanted, hasCrashed, describeError, comparedIn, lineIn };
