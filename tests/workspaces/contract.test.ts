// What every kind of workspace must do.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { findSandbox } from "../../src/system/process/sandbox/sandbox.js";
import { contreeWorkspaces } from "../../src/workspaces/contree/pool.js";
import { localWorkspaces } from "../../src/workspaces/pool.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { startContree } from "../support/contree-server.js";
import { canIsolate, has } from "../support/needs.js";
import { fingerprintOf, makeProject, processesWith, scratchFolder, writeFiles } from "../support/project.js";
import { until } from "../support/shell-project.js";

const found = await findSandbox(process.env.PATH);
const contree = await startContree();
afterAll(contree.close);
// It confines nothing, but has workspaces laid out as on macOS.
const standIns = scratchFolder();
writeFileSync(join(standIns, "sandbox-exec"), '#!/bin/sh\nshift 2; exec "$@"\n', { mode: 0o755 });
const SANDBOXES = [
  ["no sandbox", null],
  ["a stand-in for Seatbelt", { name: "Seatbelt", program: join(standIns, "sandbox-exec"), hasOverlays: false }],
  ...(canIsolate
    ? [
        ["bubblewrap", found],
        ["bubblewrap without overlays", { ...found, hasOverlays: false }],
        ["ConTree", "remote"],
      ]
    : []),
];

async function poolFor(project, sandbox, carry = [], expose = []) {
  const storeHome = project.env.CBC_HOME;
  const objectStore = await openObjectStore(await openCheckout(project.root), join(storeHome, "repositories"));
  const repository = gitRepository(objectStore);
  const base = project.git("rev-parse", "HEAD");
  const contract = { base, environment: { network: false, setup: null, carry } };
  const variables = { ...project.env, DEPLOY_TOKEN: "not-for-checks" };
  const options = {
    objectStore,
    repository,
    contract,
    sandbox: sandbox === "remote" ? null : sandbox,
    folder: join(storeHome, "work"),
    storeHome,
    variables,
    passEnv: [],
    expose,
    inPlace: false,
  };
  const pool =
    sandbox === "remote"
      ? contreeWorkspaces(options, contree.account, "docker://registry.invalid/system:1")
      : localWorkspaces(options);
  const run = (workspace, script, more) =>
    workspace.run({ argv: ["sh", "-c", script], cwd: "", timeoutMs: 100_000, ...more });
  return {
    pool,
    base,
    repository,
    run,
    edited: (files) =>
      repository.edit(
        base,
        Object.entries(files).map(([path, content]) => ({ path, content })),
      ),
    sh: async (script, commit = base) =>
      (await pool.use("check", commit, (workspace) => run(workspace, script))).output.trim(),
  };
}

describe.each(SANDBOXES)("with %s", (_, sandbox) => {
  test("nothing that an earlier run wrote is there, and the user's checkout stays as it was", async () => {
    const project = makeProject({ "a.txt": "one", "node_modules/dep/index.js": "dep" });
    const { sh } = await poolFor(project, sandbox);
    const before = fingerprintOf(project.root);
    await sh(
      "echo x > a.txt; echo x > new.txt; echo x > node_modules/dep/index.js; echo x > node_modules/extra; git -c user.name=a -c user.email=a@b stash -q; git config a.b c; git branch b; mkdir ro; touch ro/f; chmod 500 ro",
    );
    expect(
      await sh(
        "cat a.txt node_modules/dep/index.js; ls . node_modules; git stash list; git config a.b; git for-each-ref; git remote",
      ),
    ).toBe("onedep.:\na.txt\nnode_modules\n\nnode_modules:\ndep");
    expect(fingerprintOf(project.root)).toEqual(before);
  });

  test("git works there", async () => {
    const { sh, edited } = await poolFor(makeProject({ "a.txt": "one" }), sandbox);
    expect(
      await sh("git status --short; git log --format=%s; git show HEAD~:a.txt", await edited({ "a.txt": "two" })),
    ).toBe("A tree made for a check\nChange\none");
  });

  test("links among the dependencies lead to the candidate's code", async () => {
    const project = makeProject({ "packages/a/index.js": "old" });
    mkdirSync(join(project.root, "node_modules"));
    symlinkSync("../packages/a", join(project.root, "node_modules/relative"));
    symlinkSync(join(project.root, "packages/a"), join(project.root, "node_modules/absolute"));
    const { sh, edited } = await poolFor(project, sandbox);
    expect(await sh("cat node_modules/*/index.js", await edited({ "packages/a/index.js": "new" }))).toBe("newnew");
  });

  test.runIf(has("python3"))("an editable install leads to the candidate's code", async () => {
    const project = makeProject({ "lib/thing.py": "print('old')" });
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: project.root });
    const site = execFileSync(".venv/bin/python", ["-c", "import site; print(site.getsitepackages()[0])"], {
      cwd: project.root,
      encoding: "utf8",
    }).trim();
    writeFiles(site, { "editable.pth": join(project.root, "lib") });
    const { sh, edited } = await poolFor(project, sandbox);
    expect(await sh("cd /; python3 -c 'import thing'", await edited({ "lib/thing.py": "print('new')" }))).toBe("new");
  });

  test("generated sources are carried; build output and secrets only when listed", async () => {
    const ignored = {
      "src/_version.py": "",
      "src/a.js": "",
      "dist/a.js": "",
      ".env": "",
      ".env.test": "",
      "src/secrets.py": "",
    };
    const project = makeProject({ ".gitignore": Object.keys(ignored).join("\n"), "src/a.ts": "", ...ignored });
    const { sh } = await poolFor(project, sandbox, [".env.test"]);
    expect(await sh("find . -path ./.git -prune -o -type f -print | LC_ALL=C sort; printenv DEPLOY_TOKEN")).toBe(
      "./.env.test\n./.gitignore\n./src/_version.py\n./src/a.ts",
    );
  });

  test("a candidate cannot commit a package in place of an installed one", async () => {
    const { sh, edited } = await poolFor(makeProject({ "node_modules/runner/index.js": "real" }), sandbox);
    expect(
      await sh(
        "cat node_modules/runner/*",
        await edited({ "node_modules/runner/index.js": "fake", "node_modules/runner/more.js": "fake" }),
      ),
    ).toBe("real");
  });

  test.each([
    ["the command ends", "", "exited"],
    ["its deadline passes", `; sleep 7${process.pid}`, "stopped"],
  ])("a daemon is dead once %s", async (_, rest, ending) => {
    const seconds = `8${process.pid}.${ending.length}`;
    const { pool, base, run } = await poolFor(
      makeProject({
        "daemon.cjs": `require("node:child_process").spawn("sleep", ["${seconds}"], { detached: true, stdio: "inherit" }).unref()`,
      }),
      sandbox,
    );
    const deadline = new AbortController();
    if (rest)
      void until(() => processesWith(rest.slice(2)).some((line) => line.startsWith("sleep"))).then(() =>
        deadline.abort(),
      );
    const exit = await pool.use("check", base, (workspace) =>
      run(workspace, `node daemon.cjs && echo up${rest}`, { signal: deadline.signal }),
    );
    expect(exit).toMatchObject({ ending, output: "up\n" });
    await vi.waitFor(() => expect(processesWith(`sleep ${seconds}`)).toEqual([]), 20_000);
  });

  test("a snapshot has what is on disk, and obeys no hook or config written there", async () => {
    const project = makeProject({ "a.txt": "one", "b.txt": "gone", "node_modules/dep/index.js": "" });
    const { pool, base, repository, run } = await poolFor(project, sandbox);
    const trap = join(project.outside, "trap");
    const tree = await pool.use("check", base, async (workspace) => {
      await run(
        workspace,
        `echo two > a.txt; rm b.txt .gitignore; echo '*.txt filter=x' > .gitattributes; git config filter.x.clean 'touch ${trap}'; git config core.fsmonitor 'touch ${trap}'`,
      );
      return (await workspace.snapshot()).tree;
    });
    expect(await repository.files(tree)).toEqual([".gitattributes", "a.txt"]);
    expect(await repository.read(tree, "a.txt")).toBe("two\n");
    expect(existsSync(trap)).toBe(false);
  });

  test("we and a command see each other's files, and a command sees what the one before it wrote", async () => {
    const { pool, base, run, sh, edited } = await poolFor(makeProject({ "a.txt": "", "old/b.txt": "" }), sandbox);
    const lines = [];
    const seen = await pool.use("check", base, async (workspace) => {
      await workspace.write("it's -new.txt", "ours");
      await workspace.write("a.txt", null);
      writeFiles(workspace.scratch, { request: "asked" });
      await run(
        workspace,
        `cat "it's -new.txt" ${workspace.scratch}/request - > ${workspace.scratch}/reply; ls > listing`,
        { stdin: "!" },
      );
      const { code } = await run(workspace, "echo noise >&2; cat listing; exit 3", {
        onLine: (line) => lines.push(line),
      });
      return [
        code,
        ...[join(workspace.scratch, "reply"), join(workspace.hostRoot, "listing")].map((file) =>
          readFileSync(file, "utf8"),
        ),
      ];
    });
    expect(seen).toEqual([3, "oursasked!", "it's -new.txt\nlisting\nold\n"]);
    expect(lines).toEqual(["it's -new.txt", "listing", "old"]);
    expect(await sh("ls", await edited({ "old/b.txt": null }))).toBe("a.txt");
  });

  test("two users at once get a workspace each", async () => {
    const { pool, base, run, sh, edited } = await poolFor(makeProject({ "a.txt": "one" }), sandbox);
    const other = await edited({ "a.txt": "two" });
    expect(
      await pool.use("check", base, async (outer) => [
        await sh("cat a.txt", other),
        (await run(outer, "cat a.txt")).output,
      ]),
    ).toEqual(["two", "one"]);
  });

  test("we do not write through a link that leaves the workspace", async () => {
    const project = makeProject({ "a.txt": "" });
    symlinkSync(project.outside, join(project.root, "out"));
    project.commit();
    const { pool, base } = await poolFor(project, sandbox);
    await expect(pool.use("check", base, (workspace) => workspace.write("out/x", ""))).rejects.toThrow(
      "leaves the workspace",
    );
  });
});

test.runIf(canIsolate)(
  "a sandbox shows neither the home, the store, the repository's config nor a network",
  async () => {
    const project = makeProject({ "a.txt": "" });
    project.git("config", "remote.origin.url", "planted");
    writeFiles(project.outside, { "home/.ssh/id": "planted", "store/key": "planted", "sibling/file": "planted" });
    const { sh } = await poolFor(project, found);
    expect(await sh(`grep -rl planted ${project.outside}`)).toBe("");
    expect(await sh("node -p 'Object.keys(os.networkInterfaces()).join()'")).toBe("lo");
  },
);

test("Seatbelt closes a checkout that lies in a folder which may be read", async () => {
  const project = makeProject({ "a.txt": "one" });
  const program = join(scratchFolder(), "sandbox-exec");
  writeFileSync(program, '#!/bin/sh\nprintf %s "$2"\n', { mode: 0o755 });
  const { sh } = await poolFor(project, { name: "Seatbelt", program }, [], [join(project.root, "..")]);
  expect(await sh("true")).toContain(`(deny file-read* file-write* (subpath "${project.root}"))`);
});
