// Steers Jest's main process: its arguments, its files and their order, when it stops, and what it reports.
const { hasStopped, isWanted, likelyFirst, request } = require("./report.cjs");

function jestArguments(given) {
  const lacks = (flag) => !given.some((word) => word.startsWith(flag));
  const cache = process.env.CBC_JEST_CACHE;
  return [
    "--bail=0",
    ...(cache && lacks("--cacheD") && lacks("--cache-d") ? [`--cacheDirectory=${cache}`] : []),
    ...(request.files && lacks("--passWithNoTests") ? ["--passWithNoTests=true"] : []),
    ...given,
  ];
}

/** `--filter` would do the same, but it is among the settings by which Jest keys its transforms. */
function findWantedOnly({ SearchSource, default: UpToJest29 }) {
  const prototype = (SearchSource ?? UpToJest29)?.prototype;
  const getTestPaths = prototype?.getTestPaths;
  if (!getTestPaths || !request.files) return;
  prototype.getTestPaths = async function (...given) {
    const found = await getTestPaths.apply(this, given);
    return { ...found, tests: found.tests.filter(({ path }) => isWanted(path)) };
  };
}

/** Jest's own order is by size and by past durations, so nothing can depend on it. A project's own sequencer stays as it is. */
function sortLikelyFirst({ default: Sequencer }) {
  const { sort } = Sequencer.prototype;
  Sequencer.prototype.sort = function (tests) {
    const sorted = sort.call(this, tests);
    return this.constructor === Sequencer ? likelyFirst(sorted, ({ path }) => path) : sorted;
  };
}

/** Unlike `--bail`, this passes over old failures, and the global teardown still runs. */
function interruptOnceStopped({ TestWatcher, default: UpToJest27 }) {
  const Watcher = TestWatcher ?? UpToJest27;
  if (Watcher && request.stops_at.length > 0) Watcher.prototype.isInterrupted = hasStopped;
}

/**
 * A part of the suite misses any threshold, and to add every file that it did not load takes seconds.
 * The report is still written, since a later step of the command may need the file.
 */
function shortenPartialCoverage({ CoverageReporter }) {
  for (const name of ["_addUntestedFiles", "_checkThreshold"]) {
    const step = CoverageReporter?.prototype[name];
    if (!step) continue;
    CoverageReporter.prototype[name] = function (...given) {
      return request.files || hasStopped() ? undefined : step.apply(this, given);
    };
  }
}

module.exports = { jestArguments, findWantedOnly, sortLikelyFirst, interruptOnceStopped, shortenPartialCoverage };
