// Loaded into every Node process of a check. Where that process is a test runner, it adds our reporter, so the
// project's own command reports each test through any number of scripts and wrappers.
const { realpathSync } = require("node:fs");
const Module = require("node:module");
const { join, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { isMainThread } = require("node:worker_threads");

const helper = (name) => join(__dirname, name);
// Vite refuses to load a file outside the project, but leaves a data: URL to Node.
const loadedByNode = (file) =>
  `data:text/javascript;base64,${btoa(`export { default } from "${pathToFileURL(file).href}";`)}`;
const withoutBail = (given) =>
  given.filter((word, at) => !/^(-b|--bail(=.*)?)$/.test(word) && !(/^\d+$/.test(word) && given[at - 1] === "--bail"));

const jest = () => require("./jest.cjs");
const jestArguments = (given) => jest().jestArguments(withoutBail(given));

/** For react-scripts and any other program that starts Jest as a library. */
function withJestArguments(library) {
  const run = (given = process.argv.slice(2), ...rest) => library.run(jestArguments(given), ...rest);
  return Object.defineProperty({ ...library, run }, "__esModule", { value: true });
}

/** Programs whose arguments we add to. */
const PROGRAMS = [
  {
    path: /\/vitest(\.mjs)?$/,
    reportsForWorkers: true,
    arguments: (given, { files }) => [
      ...given,
      ...(files?.filter((file) => file.startsWith(process.cwd())) ?? []),
      ...(given.some((word) => word.startsWith("--reporter")) ? [] : ["--reporter=default"]),
      `--reporter=${loadedByNode(helper("vitest-reporter.mjs"))}`,
    ],
  },
  { path: /\/jest(\.js)?$/, arguments: jestArguments },
  {
    path: /\/_?mocha(\.js)?$/,
    arguments: (given) => [...withoutBail(given).filter((word) => !/^(-p|--parallel)$/.test(word)), "--no-parallel"],
  },
];

/** Modules of Jest's main process that we change, or replace, as they are loaded. */
const JEST_MODULES = [
  { path: /\/node_modules\/jest\/build\/(jest|index)\.js$/, change: withJestArguments },
  { path: /\/@jest\/core\/build\/(SearchSource|index)\.js$/, change: (own) => jest().findWantedOnly(own) },
  { path: /\/@jest\/test-sequencer\/build\/index\.js$/, change: (own) => jest().sortLikelyFirst(own) },
  {
    path: /\/(jest-watcher\/build\/index|@jest\/core\/build\/TestWatcher)\.js$/,
    change: (own) => jest().interruptOnceStopped(own),
  },
  { path: /\/@jest\/reporters\/build\/index\.js$/, change: (own) => jest().shortenPartialCoverage(own) },
];

/** Modules that run the tests, and get our reporter. What loads after one of them is left alone. */
const MODULES = [
  { path: /\/jest-circus\/(build\/)?runner\.js$/, wrapper: "jest-reporter.cjs" },
  { path: /\/mocha\/lib\/mocha\.c?js$/, wrapper: "mocha-reporter.cjs" },
  // Up to AVA 3.
  { path: /\/ava\/lib\/api\.js$/, wrapper: "ava-reporter.cjs" },
];

function wrapModules() {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    load.call(this, file);
    const changed = JEST_MODULES.find(({ path }) => path.test(file))?.change(this.exports);
    if (changed) this.exports = changed;
    const known = MODULES.find(({ path }) => path.test(file));
    if (!known) return;
    Module.prototype.load = load;
    this.exports = require(helper(known.wrapper))(this.exports);
  };
}

/** AVA's modules are ES modules, which `wrapModules` never sees. Its program imports the same instance as we do. */
async function wrapAva(script) {
  const [, root] = /^(.*\/ava)\/entrypoints\/cli\.m?js$/.exec(realpathSync(script)) ?? [];
  if (root) require(helper("ava-reporter.cjs"))((await import(pathToFileURL(`${root}/lib/api.js`))).default);
}

function steerProgram() {
  const { isWanted, request } = require("./report.cjs");
  const [, script = "", ...given] = process.argv;
  const program = PROGRAMS.find(({ path }) => path.test(script));
  const isTestFile = process.env.NODE_TEST_CONTEXT !== undefined;
  // A runner that the project's tests start is their business.
  if (program?.reportsForWorkers || isTestFile) process.env.CBC_INSIDE_RUNNER = "1";
  if (program) process.argv.splice(2, Infinity, ...program.arguments(given, request));
  if (/\/ava(\/entrypoints\/cli\.m?js)?$/.test(script)) void wrapAva(script);
  if (isTestFile && !isWanted(resolve(script))) process.exit(0);
}

if (process.env.CBC_TEST_REQUEST && !process.env.CBC_INSIDE_RUNNER) {
  if (isMainThread) steerProgram();
  if (!process.env.CBC_INSIDE_RUNNER) wrapModules();
}
