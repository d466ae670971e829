import { javascriptRunner } from "./javascript.js";
import { starts } from "./launchers.js";
import { readManifest } from "./package-scripts.js";
import type { Runner } from "./runner.js";

/** AVA's TAP shows a `test.failing` as a pass and names no file, so helpers/node/ava-reporter.cjs reports instead. */
export const ava: Runner = javascriptRunner({
  name: "ava",
  recognises: (words) => starts(/^ava$/, words),
  async detect(project) {
    const manifest = await readManifest(project, "");
    return manifest?.devDependencies.ava ? [{ command: "ava", cwd: "" }] : [];
  },
  // AVA fails a test that makes none of its own assertions.
  testImports: ['import test from "ava";', "const it = (title, body) => test(title, (t) => t.notThrowsAsync(body));"],
});
