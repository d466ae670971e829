// Builds web/ into dist/web, unless nothing that went into the last build has changed.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { relative } from "node:path";

const RECORD = "node_modules/.cache/dashboard.json";

/** The record is kept apart from dist/, which may hold another build. The page names each asset by its content. */
function digestOf(inputs) {
  const hash = createHash("sha256");
  for (const file of [...inputs, "dist/web/index.html"])
    hash.update(existsSync(file) ? readFileSync(file) : "gone").update("\0");
  return hash.digest("hex");
}

export async function buildDashboard() {
  const last = existsSync(RECORD) && JSON.parse(readFileSync(RECORD, "utf8"));
  if (last && last.digest === digestOf(last.inputs)) return;

  // All of web/, and whatever it turns out to import from src/.
  const inputs = [
    "package-lock.json",
    ...readdirSync("web", { recursive: true, encoding: "utf8" }).map((path) => `web/${path}`),
  ].filter((path) => statSync(path).isFile());
  const listInputs = {
    name: "list-inputs",
    buildEnd() {
      const own = [...this.getModuleIds()].filter((id) => existsSync(id)).map((id) => relative(".", id));
      inputs.push(...own.filter((path) => path.startsWith("src")));
    },
  };
  // A caller's "test" or "development" would have React's slow build shipped.
  process.env.NODE_ENV = "production";
  const { build } = await import("vite");
  await build({ configFile: "web/vite.config.js", plugins: [listInputs] });
  mkdirSync("node_modules/.cache", { recursive: true });
  writeFileSync(RECORD, JSON.stringify({ inputs, digest: digestOf(inputs) }));
}
