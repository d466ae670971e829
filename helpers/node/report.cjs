// How a JavaScript test runner hears from cbc and answers it. src/runners/helper-report.ts is the other end.
const { appendFileSync, readFileSync } = require("node:fs");
const { join } = require("node:path");

const MAX_MESSAGE_CHARS = 8000;

const request = JSON.parse(readFileSync(process.env.CBC_TEST_REQUEST, "utf8"));
const { stringify } = JSON;

function write(entry) {
  const message = entry.message?.slice(0, MAX_MESSAGE_CHARS);
  appendFileSync(join(request.reports, `${process.pid}.ndjson`), `${stringify({ ...entry, message })}\n`);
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

module.exports = { request, write, describeError, comparedIn };
