import { quote } from "../system/process/shell.js";
import { javascriptRunner } from "./javascript.js";
import { starts } from "./launchers.js";
import type { Runner } from "./runner.js";

const OWN_COVERAGE_FLAGS = / --coverage(\.(enabled|reporter|reportsDirectory)(=\S+)?)?(?= |$)/g;

export const vitest: Runner = javascriptRunner({
  name: "vitest",
  recognises: (words) => starts(/^vitest(\.mjs)?$/, words),
  ordersFiles: true,
  testImports: ['import { it } from "vitest";'],
  coverage: {
    step: (text, folder) =>
      `${text.replace(OWN_COVERAGE_FLAGS, "")} --coverage.enabled --coverage.reporter=json --coverage.reportOnFailure --coverage.reportsDirectory=${quote(`${folder}/vitest`)}`,
    subfolder: "vitest",
    remedy: "install @vitest/coverage-v8",
  },
});
