// Bundles the command, the library and the dashboard into dist/, and writes the library's types beside them.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { buildDashboard } from "./build-dashboard.js";
import { writeLicences } from "./licences.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
// The dashboard's own build knows when it is out of date.
for (const name of existsSync("dist") ? readdirSync("dist") : [])
  if (name !== "web") rmSync(`dist/${name}`, { recursive: true, force: true });

/** Zod's messages in some fifty other languages would be a fifth of the bundle. */
const englishOnly = {
  name: "english-only",
  setup(bundler) {
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** Secretlint loads a megabyte of cryptography on demand, for a rule that we do not run. */
const withoutP12Reader = {
  name: "without-p12-reader",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/index-/ }, ({ kind, importer }) =>
      kind === "dynamic-import" && importer.includes("@secretlint") ? { external: true } : undefined,
    );
  },
};

/** A command uses one or two of the library's functions, so each export starts its module only when it is asked for. */
const lazyLibrary = {
  name: "lazy-library",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\.\/index\.js$/ }, ({ importer }) =>
      importer === resolve("src/cli/main.ts") ? { path: "library", namespace: "lazy" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "lazy" }, async () => {
      const { code } = await transform(readFileSync("src/index.ts"), { loader: "ts" });
      const getters = [...code.matchAll(/export \{([^}]+)\} from (".+");/g)].flatMap(([, names, from]) =>
        names.match(/\w+/g).map((name) => `get ${name}() { return require(${from}).${name}; }`),
      );
      return { contents: `module.exports = { ${getters.join(",")} };`, resolveDir: "src" };
    });
  },
};

const inputs = [];
const listInputs = {
  name: "list-inputs",
  setup: (bundler) => bundler.onEnd(({ metafile }) => void inputs.push(...Object.keys(metafile?.inputs ?? {}))),
};

const common = {
  bundle: true,
  platform: "node",
  target: "node20",
  // These load a binary or WebAssembly file from their own folder, or are seldom needed. What is bundled is a
  // development dependency, so that users need not install it.
  external: ["@photostructure/sqlite", "web-tree-sitter", "pg"],
  // Every start pays for what it has to read. Names stay, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  plugins: [englishOnly, withoutP12Reader, listInputs],
  logLevel: "warning",
};

await build({
  ...common,
  entryPoints: ["src/index.ts"],
  outdir: "dist",
  splitting: true,
  format: "esm",
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
});

/** One script, since that is what V8 can keep the bytecode of. What it imports dynamically is still run only on demand. */
async function buildCommand(file, leftOut) {
  const { outputFiles } = await build({
    ...common,
    entryPoints: ["src/cli/main.ts"],
    external: [...common.external, "tar", ...leftOut],
    plugins: [...common.plugins, lazyLibrary],
    write: false,
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url" },
    banner: {
      js: '(function (module, require, __filename) { "use strict"; const __url = require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: "})" },
  });
  // Esbuild escapes what is not ASCII everywhere but in regular expressions.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(file, outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
}

// The servers are over a third of the code, so only their own commands read them; bin/load.js names those.
await buildCommand("dist/cli.cjs", ["*/server/serve.js", "*/mcp/server.js", "*/lsp/server.js", "*/fleet/worker.js"]);
await buildCommand("dist/cli-servers.cjs", []);
// Temporal's SDK bundles these once more, with its own code, on the worker's machine.
await build({
  entryPoints: ["src/fleet/workflows.ts"],
  outfile: "dist/workflows.js",
  bundle: true,
  format: "esm",
  external: ["@temporalio/workflow"],
  logLevel: "warning",
});
writeLicences("dist/licenses.md", inputs);
// The command works without it, only more slowly.
spawnSync(process.execPath, ["scripts/warm-up.js"], { stdio: "ignore" });

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"], {
  stdio: "inherit",
});
await buildDashboard();
