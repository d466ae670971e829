// Tells cbc which of the changed statements run, in every Node process and thread of a check. Whatever loads a changed
// file, be it Node, Jest, Vite or a TypeScript loader, reads a copy with a call before each such statement. The file
// itself stays as it is. src/languages/javascript/watcher.ts is the other end.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { basename, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");

// Taken early, since tests replace them.
const { appendFileSync, readFileSync, realpathSync } = fs;
const { readFile } = fs.promises;

function watch({ root, report, files }) {
  const seen = new Set();
  const names = new Set(Object.keys(files).map((path) => basename(path)));

  // A test runner may give its tests other globals, but it hands `process` on.
  process.cbcRan = (mark) => {
    if (seen.has(mark)) return;
    seen.add(mark);
    try {
      appendFileSync(report, `${mark}\n`);
    } catch {
      // The tests have taken the file system away.
    }
  };

  /** The project's own code gets the true text of a file that it reads. */
  function isReadByProject() {
    const caller = new Error().stack.split("\n").find((line, at) => at > 0 && !line.includes(__filename));
    return caller !== undefined && caller.includes(root) && !caller.includes("/node_modules/");
  }

  function copyOf(file) {
    try {
      const path = file instanceof URL ? fileURLToPath(file) : file;
      if (typeof path !== "string" || !names.has(basename(path))) return file;
      const copy = files[realpathSync(resolve(path))];
      return copy && !isReadByProject() ? copy : file;
    } catch {
      return file; // Reading it will say what is wrong.
    }
  }

  fs.readFileSync = (file, ...rest) => readFileSync(copyOf(file), ...rest);
  fs.promises.readFile = (file, ...rest) => readFile(copyOf(file), ...rest);
  syncBuiltinESMExports();
}

const CHECKS_TEXT = /\/node_modules\/.*\b(eslint|prettier|tsc|vue-tsc|xo|standard|tslint|jshint|tsd)(\.[cm]?js)?$/;
if (process.env.CBC_WATCH_NODE && !CHECKS_TEXT.test(process.argv[1] ?? ""))
  watch(JSON.parse(readFileSync(process.env.CBC_WATCH_NODE, "utf8")));
