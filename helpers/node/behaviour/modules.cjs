// Bundles the project's own modules, whatever their syntax, into one function. Each call of it loads them afresh.
const { readFileSync } = require("node:fs");
const { createRequire, isBuiltin } = require("node:module");
const { dirname, extname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { probes } = require("./probes.cjs");

const AsyncFunction = (async () => {}).constructor;
const ASSETS = [".css", ".scss", ".less", ".svg", ".png", ".jpg", ".webp"];
const LOADERS = { ".ts": "ts", ".mts": "ts", ".cts": "ts", ".tsx": "tsx" };

/** Installed packages stay outside the bundle, and Node loads them. A workspace's own packages go in. */
const installedPackages = {
  name: "installed-packages",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, async ({ path, pluginData, kind, resolveDir, importer }) => {
      if (pluginData) return undefined;
      const found = isBuiltin(path) ? {} : await build.resolve(path, { kind, resolveDir, importer, pluginData: true });
      if (found.path && !found.path.includes("/node_modules/")) return { path: found.path };
      return { path: found.path || path, namespace: "installed" };
    });
    build.onLoad({ filter: /^/, namespace: "installed" }, ({ path }) => ({
      contents: `module.exports = __cbc.require(${JSON.stringify(path)});`,
    }));
  },
};

/** In a bundle, a module no longer knows where its file is. */
const ownLocation = {
  name: "own-location",
  setup(build) {
    build.onLoad({ filter: /\.[cm]?[jt]sx?$/, namespace: "file" }, ({ path }) => {
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), env: {} };
      const text = readFileSync(path, "utf8").replace(/\bimport\.meta\b/g, () => `Object(${JSON.stringify(meta)})`);
      const located = (name, key) => (new RegExp(`\\b${name}\\s*=[^=]`).test(text) ? name : JSON.stringify(meta[key]));
      const contents = text.replace(/\b__(dirname|filename)\b/g, located);
      return { contents, loader: LOADERS[extname(path)] ?? "jsx" };
    });
  },
};

async function bundle(esbuild, root, paths) {
  const entries = paths.map((path) => `${JSON.stringify(path)}: () => import(${JSON.stringify(join(root, path))})`);
  const { outputFiles } = await esbuild.build({
    stdin: { contents: `__cbc.provide({ ${entries.join(", ")} });`, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    write: false,
    format: "esm",
    platform: "node",
    target: `node${process.versions.node}`,
    keepNames: true,
    ignoreAnnotations: true,
    loader: Object.fromEntries(ASSETS.map((extension) => [extension, "empty"])),
    logLevel: "silent",
    plugins: [installedPackages, ownLocation],
  });
  const isStrict = (path) => /^\s*(import|export)\s|["']use strict["']/m.test(readFileSync(join(root, path), "utf8"));
  return new AsyncFunction("__cbc", "require", `${paths.every(isStrict) ? '"use strict";' : ""}${outputFiles[0].text}`);
}

async function compile({ root, modules, esbuild: home }) {
  const esbuild = require(home);
  const requireHere = createRequire(join(root, modules[0] ?? "index.js"));
  const unbuilt = {};
  const built = await bundle(esbuild, root, modules).catch(async () => {
    for (const path of modules) await bundle(esbuild, root, [path]).catch((error) => (unbuilt[path] = error.message));
    return bundle(
      esbuild,
      root,
      modules.filter((path) => !(path in unbuilt)),
    );
  });
  await esbuild.stop();

  return async function load() {
    const [exported, locals, failures] = [{}, {}, { ...unbuilt }];
    let loaders;
    const bridge = {
      hit: probes.hit,
      require: requireHere,
      provide: (given) => (loaders = given),
      expose: (path, getters) => (locals[path] = getters),
    };
    await built(bridge, requireHere);
    for (const [path, loader] of Object.entries(loaders))
      exported[path] = await loader().catch((error) => void (failures[path] = String(error)));
    const find = (path, name) => {
      const local = Object.hasOwn(locals[path] ?? {}, name) ? locals[path][name]() : undefined;
      return local ?? exported[path]?.[name] ?? exported[path]?.default?.[name];
    };
    return { find, failures };
  };
}

module.exports = { compile };
