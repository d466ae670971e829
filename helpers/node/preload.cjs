// Loaded into every Node process of a check. Where that process is a test runner, it adds our reporter to its
// arguments, so the project's own command reports each test through any number of scripts and wrappers.
const { join, resolve } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const reporter = (name) => join(__dirname, name);
const has = (flag) => process.argv.some((argument) => argument.startsWith(flag));

const RUNNERS = [
  {
    program: /\/vitest(\.mjs)?$/,
    arguments: (files) => [
      ...files,
      ...(has("--reporter") ? [] : ["--reporter=default"]),
      `--reporter=${reporter("vitest-reporter.mjs")}`,
    ],
  },
];

function start() {
  const { request } = require("./report.cjs");
  const program = process.argv[1] ?? "";
  const runner = RUNNERS.find((candidate) => candidate.program.test(program));
  const isTestFile = process.env.NODE_TEST_CONTEXT !== undefined;
  // A runner that the project's tests start is their business.
  if (runner || isTestFile) process.env.CBC_INSIDE_RUNNER = "1";
  if (runner)
    process.argv.push(...runner.arguments(request.files?.filter((file) => file.startsWith(process.cwd())) ?? []));
  if (isTestFile && request.files && !request.files.includes(resolve(program))) process.exit(0);
}

if (isMainThread && process.env.CBC_TEST_REQUEST && !process.env.CBC_INSIDE_RUNNER) start();
