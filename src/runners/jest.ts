import { quote } from "../system/process/shell.js";
import { javascriptRunner } from "./javascript.js";
import { starts } from "./launchers.js";
import type { Runner } from "./runner.js";

export const jest: Runner = javascriptRunner({
  name: "jest",
  recognises: (words) =>
    starts(/^jest(\.js)?$/, words) ||
    (starts(/^(react-scripts|craco|react-app-rewired)$/, words) && words.includes("test")),
  testImports: [],
  coverage: {
    step: (text, folder) =>
      `${text.replace(/ --(no-)?coverage(?= |$)/g, "")} --coverage --coverageReporters=json --coverageDirectory=${quote(folder)}`,
  },
});
