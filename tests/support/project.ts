import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { verify } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";

export const scratchFolder = () => mkdtempSync(join(tmpdir(), "t-"));

/** A string is a whole file, `[old, new, …]` replaces text, and null removes the file. */
export function writeFiles(root, files) {
  for (const [path, edit] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (edit === null) rmSync(file);
    else writeFileSync(file, Array.isArray(edit) ? replaced(readFileSync(file, "utf8"), edit) : edit);
  }
}

function replaced(text, [before, after, ...rest]) {
  if (before === undefined) return text;
  if (text.split(before).length !== 2) throw new Error(`${JSON.stringify(before)} must occur exactly once`);
  return replaced(
    text.replace(before, () => after),
    rest,
  );
}

/** Every name, link and byte below a folder. */
export function fingerprintOf(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return [path, ...fingerprintOf(path)];
    const content = entry.isSymbolicLink() ? readlinkSync(path) : readFileSync(path);
    return [`${path} ${lstatSync(path).mode} ${createHash("sha1").update(content).digest("hex")}`];
  });
}

/** A real repository with one commit on main, and a store and a home of its own. */
export function makeProject(files, { git: isRepository = true, runners = false } = {}) {
  const outside = scratchFolder();
  const root = join(outside, "project");
  const env = { ...process.env, HOME: join(outside, "home"), CBC_HOME: join(outside, "store") };
  for (const folder of [root, env.HOME]) mkdirSync(folder);

  const identity = [
    "-c",
    "user.name=Tests",
    "-c",
    "user.email=tests@example.invalid",
    "-c",
    "protocol.file.allow=always",
  ];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (edits) => writeFiles(root, edits);
  const commit = (edits = {}) => {
    write(edits);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message=Change");
    return git("rev-parse", "HEAD");
  };

  write({ ...(isRepository && { ".gitignore": "node_modules\n.venv\n__pycache__\ntarget\n" }), ...files });
  if (runners) symlinkSync(join(PACKAGE_ROOT, ".tools/runners/node_modules"), join(root, "node_modules"));
  if (isRepository) git("init", "--quiet", "--initial-branch=main");
  const start = isRepository && commit();

  return {
    root,
    outside,
    env,
    git,
    write,
    commit,
    read: (path) => readFileSync(join(root, path), "utf8"),
    options: { repository: root, env },
    cli: (args, more) => startCli(args, { cwd: root, env, ...more }).finished,

    /** Writes a file beside the project, as JSON unless it is text, and gives its path. */
    beside(name, content) {
      writeFiles(outside, { [name]: typeof content === "string" ? content : JSON.stringify(content) });
      return join(outside, name);
    },

    /** Judges `change` against the first commit with `base` on top, and leaves the checkout at that base. */
    judge(change, { base = {}, ...options } = {}) {
      git("checkout", "--quiet", "--detach", start);
      const revisions = { base: commit(base), head: commit(change) };
      git("checkout", "--quiet", revisions.base);
      return verify({ repository: root, env, ...revisions, ...options });
    },
  };
}

export function startCli(args, options) {
  const child = spawn(process.execPath, [join(PACKAGE_ROOT, "bin/cbc.js"), ...args], {
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
  });
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (seen[stream] += chunk));
  const finished = new Promise((done) =>
    child.on("close", (code) => done({ code, ...seen, json: () => JSON.parse(seen.stdout) })),
  );
  return { child, finished };
}

/** A verdict and the rules that it found, as in "FALSIFIED regression". */
export const outcome = ({ verification }) =>
  [verification.status, ...new Set(verification.findings.map(({ rule }) => rule))].join(" ");

/** The running processes whose command line holds this text. */
export const processesWith = (text) =>
  execFileSync("ps", ["-axww", "-o", "command="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(text));
