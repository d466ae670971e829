// Loads the command's bundle, with the bytecode that the build has kept. Another Node has none, and compiles as it goes.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { Script } = require("node:vm");

const BUNDLE = join(__dirname, "../dist/cli.cjs");

/** To load bytecode takes time too, so what only prints help has a small file of its own. */
function bytecodeFor(args) {
  const use = args.some((arg) => arg === "--help" || arg === "--version") ? "help" : "work";
  return join(__dirname, `../dist/cli-${use}-${process.versions.v8}-${process.arch}.bytecode`);
}

exports.load = (args) => {
  const bytecode = bytecodeFor(args);
  // The build leaves only ASCII in it, which needs no decoding.
  const source = readFileSync(BUNDLE).toString("latin1");
  const script = new Script(source, {
    filename: BUNDLE,
    cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
  });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, createRequire(BUNDLE), BUNDLE);
  return { main: bundle.exports.main, keepBytecode: () => writeFileSync(bytecode, script.createCachedData()) };
};
