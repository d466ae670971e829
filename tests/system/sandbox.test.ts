import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { verify } from "../../src/index.js";
import { findProgram } from "../../src/system/process/process.js";
import { findSandbox, runSandboxed } from "../../src/system/process/sandbox/sandbox.js";
import { listeningPortsIn, seatbeltProfile } from "../../src/system/process/sandbox/seatbelt-profile.js";
import { syncFolder } from "../../src/workspaces/sync-folder.js";
import { canIsolate, has } from "../support/needs.js";
import { scratchFolder, writeFiles } from "../support/project.js";
import { shellProject } from "../support/shell-project.js";

/** A folder for PATH with one shell script in it. */
function programNamed(name, script) {
  const folder = scratchFolder();
  writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, name), 0o755);
  return folder;
}

const IDLE_BWRAP = 'until [ "$1" = -- ]; do [ "$1" = --chdir ] && cd "$2"; shift; done; shift; exec "$@"';
const IDLE_SEATBELT = 'shift 2; exec "$@"';
const EVERY_ESCAPE = "let a trial write outside its workspace and read the store and connect to a server";

test.runIf(canIsolate)("a sandboxed program can find its own cgroup under /sys", async () => {
  const folder = scratchFolder();
  const { output } = await runSandboxed(
    await findSandbox(process.env.PATH, scratchFolder()),
    { mounts: [], network: false, privateFolder: folder },
    { argv: ["/bin/cat", "/proc/self/cgroup"], cwd: "/", env: {}, timeoutMs: 10_000 },
  );
  expect(output).toBe(readFileSync("/proc/self/cgroup", "utf8"));
});

describe("the trial", () => {
  test.runIf(canIsolate)("passes bubblewrap, and leaves nothing in a store behind a link and a space", async () => {
    const [store, link] = [join(scratchFolder(), "Application Support"), join(scratchFolder(), "link")];
    mkdirSync(store);
    symlinkSync(store, link);
    expect(await findSandbox(process.env.PATH, link)).toMatchObject({ name: "bubblewrap" });
    expect(readdirSync(store)).toEqual([]);
  });

  test.runIf(canIsolate).each([
    ["--share-net", "connect to a server"],
    ['--ro-bind "$PWD/secret" "$PWD/secret"', "read the store"],
  ])("catches a bubblewrap with %s", async (leak, how) => {
    const adding = `for word; do shift; [ "$word" = --chdir ] && set -- "$@" ${leak}; set -- "$@" "$word"; done`;
    const path = programNamed("bwrap", `${adding}; exec ${findProgram("bwrap", process.env.PATH)} "$@"`);
    expect(await findSandbox(path, scratchFolder())).toEqual({ unavailable: `bubblewrap let a trial ${how}` });
  });

  test("does not pass a sandbox that runs nothing", async () => {
    expect(await findSandbox(programNamed("bwrap", "echo refused"), scratchFolder())).toEqual({
      unavailable: "bubblewrap cannot start: refused",
    });
  });

  test("catches a Seatbelt that confines nothing", async () => {
    vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
    onTestFinished(() => vi.restoreAllMocks());
    expect(await findSandbox(programNamed("sandbox-exec", IDLE_SEATBELT), scratchFolder())).toEqual({
      unavailable: `Seatbelt ${EVERY_ESCAPE}`,
    });
  });

  test("has the record say that a run was not isolated, or refuses it", async () => {
    const project = shellProject();
    project.write({ "add.sh": "echo $(($1 + $2))\n" });
    const env = { ...project.env, PATH: [programNamed("bwrap", IDLE_BWRAP), project.env.PATH].join(delimiter) };
    const options = { ...project.options, env };
    expect(await verify({ ...options, isolation: "auto" })).toMatchObject({ isolated: false });
    await expect(verify({ ...options, isolation: "required" })).rejects.toThrow(EVERY_ESCAPE);
  });
});

describe("Seatbelt", () => {
  const write = (at) => ({ kind: "write", from: at, at });
  const read = (at) => ({ kind: "read", from: at, at });

  test("has rules for real paths as plain text, with inner folders last", () => {
    const [store, link] = [join(scratchFolder(), 'a "b" [c]'), join(scratchFolder(), "link")];
    mkdirSync(store);
    symlinkSync(store, link);
    const profile = seatbeltProfile(
      [read(`${link}/tree/.git`), write(`${link}/tree`), { kind: "blank", at: link }],
      "open",
    );
    const rules = profile.replaceAll(JSON.stringify(store).slice(1, -1), "STORE").split("\n");
    expect(rules.slice(0, 2).join()).toMatch(/^\(version 1\),\(deny default/);
    expect(rules.filter((rule) => /file-.*subpath "(\/"|STORE)/.test(rule))).toEqual([
      '(deny file-read* file-write* (subpath "/"))',
      '(deny file-read* file-write* (subpath "STORE"))',
      '(allow file-read* file-write* (subpath "STORE/tree"))',
      '(allow file-read* (subpath "STORE/tree/.git"))',
      '(deny file-write* (subpath "STORE/tree/.git"))',
    ]);
  });

  test("closes the user's other processes and terminals, which the library's rules leave open", () => {
    const rules = seatbeltProfile([], "open").split("\n");
    expect(rules.filter((rule) => rule.includes("process-info")).slice(-2)).toEqual([
      "(deny process-info-pidinfo)",
      "(allow process-info-pidinfo (target same-sandbox))",
    ]);
    expect(rules.filter((rule) => /\/dev(\/ttys|")/.test(rule)).slice(-2)).toEqual([
      '(deny file-read* file-write* (regex #"^/dev/ttys"))',
      '(allow file-read* file-write* (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))',
    ]);
  });

  test.each([
    [
      [
        "tcp4   0  0  127.0.0.1.5432   *.*            LISTEN",
        "tcp46  0  0  *.8080           *.*            LISTEN",
        "tcp4   0  0  127.0.0.1.50123  127.0.0.1.443  ESTABLISHED",
      ],
      ["allow localhost:*", "deny localhost:5432", "deny localhost:8080"],
    ],
    [["Active LOCAL (UNIX) domain sockets"], []],
  ])("with no network, and the sockets %j, allows %j", (lines, expected) => {
    const profile = seatbeltProfile([], { closedPorts: listeningPortsIn(lines) });
    const rules = [...profile.matchAll(/\((\w+) network.*remote ip "(.*?)"/g)];
    expect(rules.map(([, action, address]) => `${action} ${address}`)).toEqual(expected);
  });

  test("gives a command a home with only what it may read, which is gone afterwards", async () => {
    const HOME = scratchFolder();
    writeFiles(HOME, { ".gitconfig": "", ".local/lib/tool/a": "" });
    const program = join(programNamed("sandbox-exec", IDLE_SEATBELT), "sandbox-exec");
    const mounts = [
      { kind: "blank", at: HOME },
      ...["lib/tool", "lib", "lib/absent"].map((path) => read(join(HOME, ".local", path))),
    ];
    const { output } = await runSandboxed(
      { name: "Seatbelt", program },
      { mounts, network: true },
      {
        argv: ["/bin/sh", "-c", "cd; touch new; pwd; find -L . -type f | sort"],
        cwd: HOME,
        env: { HOME },
        timeoutMs: 60_000,
      },
    );
    const [home, ...files] = output.trim().split("\n");
    expect(files).toEqual(["./.local/lib/tool/a", "./new"]);
    expect(() => readdirSync(home)).toThrow("ENOENT");
    expect(readdirSync(HOME, { recursive: true })).toHaveLength(5);
  });
});

test.runIf(has("python3"))("a virtual environment's scripts start in a copy whose path has a space", () => {
  const [source, seenAt] = [scratchFolder(), join(scratchFolder(), "Application Support")];
  const original = join(source, "env");
  execFileSync("python3", ["-m", "venv", "--without-pip", original]);
  const code = "import sys; print(sys.prefix)\n";
  writeFiles(original, {
    "bin/short": `#!${original}/bin/python -E\n${code}`,
    "bin/long": `#!/bin/sh\n'''exec' ${original}/bin/python "$0" "$@"\n' '''\n${code}`,
  });
  for (const name of ["short", "long"]) chmodSync(join(original, "bin", name), 0o755);
  mkdirSync(seenAt);
  syncFolder(original, join(seenAt, "env"), { source, installedAt: source, seenAt });
  const script = 'env/bin/short; env/bin/long; . env/bin/activate; echo "$VIRTUAL_ENV"';
  expect(execFileSync("sh", ["-ec", script], { cwd: seenAt, encoding: "utf8" })).toBe(`${seenAt}/env\n`.repeat(3));
});
