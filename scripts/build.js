// Bundles the command, the library and the dashboard into dist/, and writes the library's types beside them.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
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

const { metafile } = await build({
  entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts", schemas: "src/library/setup/schemas.ts" },
  outdir: "dist",
  bundle: true,
  // What a command imports dynamically, such as a server, is read only when it is needed.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // These load a binary or WebAssembly file from their own folder, or are seldom needed. What is bundled is a
  // development dependency, so that users need not install it.
  external: ["@photostructure/sqlite", "web-tree-sitter", "pg", "tar"],
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
  // Names stay, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  plugins: [englishOnly, withoutP12Reader],
  logLevel: "warning",
});
// Temporal's SDK bundles these once more, with its own code, on the worker's machine.
await build({
  entryPoints: ["src/fleet/workflows.ts"],
  outfile: "dist/workflows.js",
  bundle: true,
  format: "esm",
  external: ["@temporalio/workflow"],
  logLevel: "warning",
});
writeLicences("dist/licenses.md", Object.keys(metafile.inputs));

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"], {
  stdio: "inherit",
});
await buildDashboard();
