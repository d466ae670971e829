// Keeps generated inputs from acting on the world: nothing is written, started, signalled or connected to.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { format } = require("node:util");

const CHANGES_FILES =
  /^(appendFile|[lf]?chmod|[lf]?chown|copyFile|cp|createWriteStream|link|mkdir|mkdtemp|rename|rm|rmdir|symlink|f?truncate|unlink|[lf]?utimes|writeFile)(Sync)?$/;

/** What the current call tried, and what it printed. */
const seen = { attempts: [], printed: "" };

function forbid(owner, names, applies = () => true) {
  for (const name of names) {
    const original = owner[name];
    if (typeof original !== "function") continue;
    owner[name] = function (...args) {
      if (!applies(...args)) return original.apply(this, args);
      seen.attempts.push(name);
      throw new Error(`${name} is not allowed while cbc tries generated inputs`);
    };
  }
}

function install() {
  const isForWriting = (_, flags = "r") =>
    typeof flags !== "function" && flags !== "r" && flags !== fs.constants.O_RDONLY;
  for (const owner of [fs, fs.promises]) {
    forbid(
      owner,
      Object.keys(owner).filter((name) => CHANGES_FILES.test(name)),
    );
    forbid(owner, ["open", "openSync"], isForWriting);
  }
  const children = require("node:child_process");
  forbid(children, ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"]);
  forbid(require("node:net").Socket.prototype, ["connect"]);
  forbid(require("node:net").Server.prototype, ["listen"]);
  forbid(require("node:dgram"), ["createSocket"]);
  for (const dns of [require("node:dns"), require("node:dns").promises])
    forbid(
      dns,
      Object.keys(dns).filter((name) => /^(lookup|resolve|reverse)/.test(name)),
    );
  forbid(require("node:worker_threads"), ["Worker"]);
  forbid(process, ["exit", "kill", "abort", "chdir"]);
  forbid(globalThis, ["fetch"]);
  syncBuiltinESMExports();

  process.stdout.write = (text) => Boolean((seen.printed += text));
  console.log = console.info = (...parts) => void process.stdout.write(`${format(...parts)}\n`);
  console.warn = console.error = console.debug = () => {};
}

module.exports = { install, seen };
