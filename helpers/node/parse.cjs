// Says of each text in a request whether the parsers that the project has can read it. Nothing is run.
const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { createRequire, stripTypeScriptTypes } = require("node:module");

/** Each gives an error, or null. It throws where it cannot say. */
function typescript(path, text) {
  const ts = createRequire(path)("typescript");
  const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  const [error] = source.parseDiagnostics;
  if (!error) return null;
  const message = ts.flattenDiagnosticMessageText(error.messageText, " ");
  return { line: source.getLineAndCharacterOfPosition(error.start).line + 1, message };
}

function esbuild(path, text) {
  const { transformSync } = requireNear(path, "esbuild", ["vite", "vitest", "tsx"]);
  try {
    transformSync(text, { loader: path.endsWith(".tsx") ? "tsx" : path.endsWith("ts") ? "ts" : "jsx" });
    return null;
  } catch ({ errors: [error] }) {
    return { line: error.location.line, message: error.text };
  }
}

function requireNear(path, name, carriers) {
  const local = createRequire(path);
  for (const carrier of [name, ...carriers]) {
    try {
      return createRequire(local.resolve(`${carrier}/package.json`))(name);
    } catch {
      // The next may have it.
    }
  }
  throw new Error(`${name} is not installed`);
}

function node(path, text) {
  if (/\.[jt]sx$/.test(path) || /<\/\w*>|\/>/.test(text)) throw new Error("Node cannot read JSX");
  if (path.endsWith("ts")) {
    try {
      stripTypeScriptTypes(text, { mode: "transform" });
      return null;
    } catch (error) {
      if (error.code !== "ERR_INVALID_TYPESCRIPT_SYNTAX") throw error;
      return { line: Number(/:(\d+)\n/.exec(error.stack)?.[1] ?? 1), message: error.message };
    }
  }
  const errors = ["module", "commonjs"].map((type) =>
    program(
      process.execPath,
      ["--check", `--input-type=${type}`],
      text,
      /:(?<line>\d+)\n[^]*?^SyntaxError: (?<message>.*)/m,
    ),
  );
  // Read as the wrong kind of module, a file fails at its first import.
  return errors.includes(null) ? null : errors.sort((a, b) => b.line - a.line)[0];
}

function program(command, args, input, form) {
  const { status, stderr } = spawnSync(command, args, { input, encoding: "utf8" });
  if (status === 0) return null;
  const { line, message } = form.exec(stderr).groups;
  return { line: Number(line), message };
}

const PARSERS = [
  [/\.[cm]?tsx?$/, [typescript, esbuild, node]],
  [/\.[cm]?jsx?$/, [node, esbuild, typescript]],
  [/\.go$/, [(_, text) => program("gofmt", [], text, /:(?<line>\d+):\d+: (?<message>.*)/)]],
  [
    /\.rs$/,
    [(_, text) => program("rustfmt", ["--edition=2021"], text, /^error: (?<message>.*)\n.*<stdin>:(?<line>\d+)/m)],
  ],
  [/\.(ba)?sh$/, [(_, text) => program("bash", ["-O", "extglob", "-n"], text, /line (?<line>\d+): (?<message>.*)/)]],
];

/** One parser that accepts a text clears it: the others may be older than its syntax. */
function answer({ path, text }) {
  if (text === null) return null;
  if (/@flow\b/.test(text)) return "unknown";
  const errors = [];
  for (const parse of PARSERS.find(([pattern]) => pattern.test(path))?.[1] ?? []) {
    try {
      const error = parse(path, text);
      if (error === null) return null;
      errors.push(error);
    } catch {
      // This parser is not here, or cannot read this kind of file.
    }
  }
  return errors[0] ?? "unknown";
}

console.log(JSON.stringify(JSON.parse(readFileSync(process.argv[2], "utf8")).map(answer)));
