// How each test runner is asked for coverage.
import { quote } from "../../system/process/shell.js";

export interface Instrument {
  /** The files that it measures. One of them that is in no report was never loaded. */
  reads: RegExp;
  /** Rewrites the part of the test command that starts the runner. `folder` is for reports. */
  step?(text: string, folder: string): string;
  env?(folder: string, root: string, given: Readonly<Record<string, string>>): Record<string, string>;
  /** What to do if no report appears. */
  remedy?: string;
}

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;

const python: Instrument = {
  reads: /\.py$/,
  // Python has one tracer at a time, so a `coverage run` in the command makes way.
  step: (text) =>
    text
      .replace(/\b(python[\d.]* -m )?coverage run\b.*?(?= -m )/, "python3")
      .replace(/\s-m\s+unittest\b/, " -m cbc_cover$&"),
  env: (folder, root, { PYTEST_PLUGINS }) => ({
    CBC_COVERAGE: folder,
    CBC_COVERAGE_ROOT: root,
    PYTEST_PLUGINS: [PYTEST_PLUGINS ?? [], "cbc_cover"].flat().join(","),
  }),
};

/** nyc and c8 keep V8's counts from us, so they are asked for their own. */
const v8: Instrument = {
  reads: JAVASCRIPT,
  step: (text, folder) =>
    text.replace(/\b(nyc|c8)(?=\s)/, (name) => `${name} --reporter=json --report-dir=${quote(folder)}`),
  env: (folder) => ({ NODE_V8_COVERAGE: `${folder}/v8` }),
};

export const INSTRUMENTS: Readonly<Record<string, Instrument>> = {
  pytest: python,
  unittest: python,
  "node:test": v8,
  mocha: v8,
  vitest: {
    reads: JAVASCRIPT,
    step: (text, folder) =>
      `${text.replace(/ --coverage(\.(enabled|reporter|reportsDirectory)(=\S+)?)?(?= |$)/g, "")} --coverage.enabled --coverage.reporter=json --coverage.reportOnFailure --coverage.reportsDirectory=${quote(`${folder}/vitest`)}`,
    remedy: "install @vitest/coverage-v8",
  },
  jest: {
    reads: JAVASCRIPT,
    step: (text, folder) =>
      `${text.replace(/ --(no-)?coverage(?= |$)/g, "")} --coverage --coverageReporters=json --coverageDirectory=${quote(folder)}`,
  },
  "go test": {
    reads: /\.go$/,
    step: (text, folder) =>
      text.replace(/\bgo test\b/, () => `go test -coverpkg=./... -coverprofile=${quote(`${folder}/go.out`)}`),
  },
};
