#!/usr/bin/env node
// CommonJS, since starting Node's loader of ES modules would take a quarter of the time of `cbc --help`.
const { load } = require("./load.js");

const args = process.argv.slice(2);
void load(args)
  .main(args)
  .then((code) => (process.exitCode = code));
