// Bundles the command, the library and the dashboard into dist/, and writes the library's types beside them.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildDashboard } from "./build-dashboard.js";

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

await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // These load a binary or WebAssembly file from their own folder.
  external: ["@photostructure/sqlite", "web-tree-sitter"],
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
  // Every command pays for what it has to parse. Names stay, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [englishOnly],
  logLevel: "warning",
});

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: "inherit" });
await buildDashboard();
