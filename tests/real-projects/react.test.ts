// Needs the network, for npm.
import { execFileSync } from "node:child_process";
import { beforeAll, describe, expect, test } from "vitest";
import { canIsolate, isThorough } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";

const BADGE = "src/Badge.jsx";
const MENU = {
  ".gitignore": "node_modules\ndist\n.env\n",
  ".env": "VITE_CURRENCY=kr\n",
  "package.json": JSON.stringify(
    {
      type: "module",
      scripts: { test: "vitest", build: "vite build" },
      dependencies: { clsx: "2.1.1", react: "19.1.0", "react-dom": "19.1.0" },
      devDependencies: { vite: "6.4.1", vitest: "3.2.4" },
    },
    null,
    2,
  ),
  "vite.config.js": 'export default { esbuild: { jsx: "automatic" } };\n',
  "index.html": '<div id="root"></div><script type="module" src="/src/main.jsx"></script>\n',
  "src/main.jsx": `import { createRoot } from "react-dom/client";
import { Badge } from "./Badge.jsx";
import "./menu.css";

createRoot(document.getElementById("root")).render(<Badge price={9} />);
`,
  "src/menu.css": ".cheap { color: green }\n",
  [BADGE]: `import { clsx } from "clsx";

export function Badge({ price }) {
  return <b className={clsx({ cheap: price < 10 })}>{price + import.meta.env.VITE_CURRENCY}</b>;
}
`,
  "src/Badge.test.jsx": `import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Badge } from "./Badge.jsx";

test("is a function", () => expect(Badge).toBeTypeOf("function"));
test("marks what is cheap", () => expect(renderToStaticMarkup(<Badge price={9} />)).toBe('<b class="cheap">9kr</b>'));
`,
};

describe.runIf(canIsolate)("a React application that needs its ignored .env", () => {
  const project = makeProject(MENU);
  const npm = (...words) => execFileSync("npm", [...words, "--no-audit"], { cwd: project.root, env: project.env });
  let base;
  beforeAll(() => {
    npm("install");
    base = { "package-lock.json": project.read("package-lock.json") };
  });

  test.each([
    ["a bug that its test catches", { [BADGE]: ["< 10", "> 10"] }, "FALSIFIED regression"],
    ["another colour", { "src/menu.css": ["green", "teal"] }, "VERIFIED"],
    [
      "a style sheet that breaks the build",
      { "src/menu.css": '@import "./absent.css";\n' },
      "FALSIFIED new-diagnostic",
    ],
  ])("%s", async (_, change, expected) => expect(outcome(await project.judge(change, { base }))).toBe(expected));

  test.runIf(isThorough)("a dependency at a version that lacks what it imports", async () => {
    npm("install", "--package-lock-only", "--save-exact", "clsx@1.1.1");
    const change = Object.fromEntries(["package.json", "package-lock.json"].map((path) => [path, project.read(path)]));
    project.git("checkout", ".");
    expect(outcome(await project.judge(change, { base }))).toBe("FALSIFIED regression");
  });
});
