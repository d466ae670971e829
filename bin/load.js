// Loads the command's bundle, with the bytecode that the build has kept. Another Node has none, and compiles as it goes.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { Script } = require("node:vm");

const SERVERS = ["serve", "api", "demo", "mcp", "lsp", "worker"];

/** To load bytecode takes time too, so what only prints help has a smaller file of its own. */
function useOf(args) {
  if (SERVERS.includes(args[0])) return "servers";
  return args.some((arg) => arg === "--help" || arg === "--version") ? "help" : "work";
}

exports.load = (args) => {
  const use = useOf(args);
  const file = join(__dirname, `../dist/${use === "servers" ? "cli-servers" : "cli"}.cjs`);
  const bytecode = join(__dirname, `../dist/cli-${use}-${process.versions.v8}-${process.arch}.bytecode`);
  // The build leaves only ASCII in it, which needs no decoding.
  const source = readFileSync(file).toString("latin1");
  const script = new Script(source, {
    filename: file,
    cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
  });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, createRequire(file), file);
  return {
    main: bundle.exports.main,
    hasBytecode: script.cachedDataRejected === false,
    keepBytecode: () => writeFileSync(bytecode, script.createCachedData()),
  };
};
