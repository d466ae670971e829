import { javascriptRunner } from "./javascript.js";
import { starts } from "./launchers.js";
import type { Runner } from "./runner.js";

export const mocha: Runner = javascriptRunner({
  name: "mocha",
  isLight: true,
  sharesProcess: () => true,
  recognises: (words) => starts(/^(_|ts-)?mocha(\.js)?$/, words),
  testImports: [],
});
