import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { apply, approve, logs, solve, verify } from "../../src/index.js";
import { stampOf } from "../../src/workspaces/install-stamp.js";
import { has, ISOLATIONS } from "../support/needs.js";
import { makeProject, outcome, scratchFolder, startCli, writeFiles } from "../support/project.js";

const TEST = 'require("node:test")("doubles", () => require("node:assert").equal(require("./lib/double.js")(4), 8));\n';
const FILES = { "a.test.js": TEST, "lib/double.js": "module.exports = (n) => n * 2;\n" };
const BROKEN = { "lib/double.js": "module.exports = (n) => n * 3;\n" };
const NOTE = { "README.md": "A note.\n" };
const SECRET = "invented_Zk42pQ9xw7Lm";
const change = (project, agentCommand, more) =>
  solve("Change it", { ...project.options, intent: "change", retryBudget: 1, agentCommand, ...more });

describe("an edit is judged", () => {
  test.each(["--skip-worktree", "--assume-unchanged"])("behind %s", async (flag) => {
    const project = makeProject(FILES);
    project.git("update-index", flag, "lib/double.js");
    project.write(BROKEN);
    expect(outcome(await verify(project.options))).toBe("FALSIFIED regression");
    expect(project.git("status", "--short")).toBe("");
  });

  test("in a sparse and partial clone, whose absent files are no deletions", async () => {
    const origin = makeProject({ ...FILES, "far/away.txt": "far\n" });
    origin.git("config", "uploadpack.allowFilter", "true");
    origin.commit({ "lib/double.js": "module.exports = (n) => n + n;\n" });
    for (const filter of ["blob:none", "tree:0"]) {
      const repository = join(scratchFolder(), "clone");
      origin.git("clone", "--sparse", `--filter=${filter}`, `file://${origin.root}`, repository);
      origin.git("-C", repository, "sparse-checkout", "set", "--sparse-index", "lib");
      writeFiles(repository, BROKEN);
      const result = await verify({ env: origin.env, repository, base: "HEAD^" });
      expect([outcome(result), result.changed_files]).toEqual(["FALSIFIED regression", ["lib/double.js"]]);
    }
  });

  test("inside a submodule, where an agent's is named and sent back", async () => {
    const library = makeProject({ "double.js": FILES["lib/double.js"] });
    const project = makeProject({ "a.test.js": TEST });
    project.git("submodule", "add", library.root, "lib");
    project.commit();
    expect(outcome(await change(project, "echo >> lib/double.js; echo x > README.md"))).toBe("UNPROVEN file-left-out");
    expect(outcome(await change(project, "echo x > README.md"))).toBe("VERIFIED");
    project.write(BROKEN);
    expect(outcome(await verify(project.options))).toBe("FALSIFIED regression");
  });
});

test("an unresolved conflict is refused with its way out, and a resolved one is judged", async () => {
  const project = makeProject({ ...FILES, "logo.bin": "\0a" });
  const side = project.commit({ "logo.bin": "\0b" });
  project.git("reset", "--hard", "HEAD^");
  project.commit({ "logo.bin": "\0c" });
  expect(() => project.git("cherry-pick", side)).toThrow();
  await expect(verify(project.options)).rejects.toMatchObject({
    message: expect.stringContaining("logo.bin"),
    hint: expect.stringContaining("git cherry-pick --abort"),
  });
  project.write(BROKEN);
  project.git("add", "--all");
  expect(outcome(await verify(project.options))).toBe("FALSIFIED regression");
});

test("what is left out of the user's change is named, and an environment is no part of it", async () => {
  const project = makeProject(FILES);
  project.write({
    ...NOTE,
    "deploy/settings.txt": `DB_PASSWORD=${SECRET}\n`,
    "py/pyvenv.cfg": "",
    "py/bin/python": "",
    "clone/x": "",
  });
  project.git("init", "clone");
  const { changed_files, verification, risk } = await verify(project.options);
  expect([changed_files, risk.level]).toEqual([["README.md"], "high"]);
  expect(verification.not_checked.map((gap) => gap.split(" is left out")[0]).sort()).toEqual([
    "clone",
    "deploy/settings.txt",
  ]);
});

test("a repository or an environment that an agent makes is not taken for more or less than it is", async () => {
  const agent = "git init -q site; echo hi > site/page.md; mkdir -p env/bin; touch env/pyvenv.cfg env/bin/python";
  expect((await change(makeProject(FILES), agent)).changed_files).toEqual(["site/page.md"]);
});

describe.each(ISOLATIONS)("with isolation %s", (isolation) => {
  /** Its filter is a script in the checkout, and gives other bytes each time, as encryption with a salt does. */
  function filtered(files) {
    const project = makeProject({
      "code.sh": "if [ $1 = in ]; then echo $$; base64; else tail -n +2 | base64 -d; fi\n",
    });
    project.git("config", "filter.seal.clean", "sh code.sh in");
    project.git("config", "filter.seal.smudge", "sh code.sh out");
    project.write({ ".gitattributes": "lib/** filter=seal\n", ...files });
    for (const path of Object.keys(files)) utimesSync(join(project.root, path), 1e9, 1e9);
    project.commit();
    return { ...project, options: { ...project.options, isolation } };
  }

  test("checks get filtered files decoded, and an agent's edit is delivered encoded", async () => {
    const project = filtered({ ...FILES, "lib/same.txt": "same\n" });
    const edit =
      "sed -i 's/n \\* 2/n + n/' lib/double.js; echo new > lib/new.txt; echo 'exit 1' > code.sh; git checkout -q code.sh";
    const result = await change(project, edit);
    expect([outcome(result), result.changed_files]).toEqual(["VERIFIED", ["lib/double.js", "lib/new.txt"]]);
    const { branch } = (await approve(result.run_id, project.options)).delivery;
    expect(project.git("show", `${branch}:lib/new.txt`)).toMatch(/^\d+\nbmV3Cg==$/);
    await apply(result.run_id, project.options);
    expect(project.read("lib/double.js")).toContain("n + n");
    project.write(BROKEN);
    expect(outcome(await verify(project.options))).toBe("FALSIFIED regression");
  });

  test("an agent's plain copy of an encoded file is left out, and a move under the filter is not", async () => {
    const project = filtered({ ...FILES, "lib/rates.js": "exports.margin = 'heron';\n", "open.js": "// Open.\n" });
    for (const edit of ["mv lib/rates.js rates.js", "cat lib/rates.js >> open.js"]) {
      const result = await change(project, `${edit}; echo x > README.md`);
      expect([outcome(result), result.changed_files]).toEqual(["UNPROVEN file-left-out", ["README.md"]]);
    }
    expect(() => execFileSync("grep", ["-rq", "heron", project.env.CBC_HOME])).toThrow();
    const moved = await change(project, "mv lib/rates.js lib/fees.js");
    expect(moved.changed_files).toContain("lib/fees.js");
  });

  test("a value with no name in an encoded file is hidden in what a check prints", async () => {
    const project = filtered({ "lib/hosts": `mail ${SECRET}\nweb none\n` });
    project.write(NOTE);
    const { run_id } = await verify({ ...project.options, checks: ["cat lib/hosts"] });
    expect((await logs(run_id, project.options))[0].text).toContain("mail [redacted]");
  });

  test("an agent gets no credential, be it encrypted, generated or carried, and none stays in the store", async () => {
    const reads = ["lib/keys.ini", "generated/keys.ini", "local.ini"]
      .map((path) => `grep -q invented ${path}`)
      .join(" && ");
    const project = filtered({
      "lib/keys.ini": `api_token = ${SECRET}\n`,
      ".gitignore": "generated\nlocal.ini\n",
      "cbc.yaml": "carry: [local.ini]\n",
    });
    project.write({
      "generated/keys.ini": `api_token = ${SECRET}1\n`,
      "generated/plain.txt": "plain\n",
      "local.ini": `api_token = ${SECRET}2\n`,
    });
    const result = await change(
      project,
      "grep -rl invented lib generated local.ini > README.md; cat generated/plain.txt >> README.md",
      { verify: [reads] },
    );
    expect(outcome(result)).toBe("VERIFIED");
    expect(project.git("show", `${result.delivery.branch}:README.md`)).toBe("plain");
    expect(() => execFileSync("grep", ["-rq", SECRET, project.env.CBC_HOME])).toThrow();
    expect(outcome(await change(project, "echo x >> lib/keys.ini", { verify: ["true"] }))).toBe(
      "UNPROVEN file-left-out",
    );
  });
});

test("a credential that is only intended to be added is left out", async () => {
  const project = makeProject(FILES);
  project.write({ ...NOTE, "mail.ini": `password = ${SECRET}\n` });
  project.git("add", "--intent-to-add", ".");
  const result = await verify(project.options);
  expect([outcome(result), result.changed_files]).toEqual(["VERIFIED file-left-out", ["README.md"]]);
});

test("untracked code with a doubtful match is judged, and the lack of code with a certain one refutes nothing", async () => {
  const project = makeProject(FILES);
  const withLogin = async (password) => {
    project.write({
      "lib/double.js": `require("./login.js");\n${FILES["lib/double.js"]}`,
      "lib/login.js": `exports.password = "${password}";\n`,
    });
    return outcome(await verify(project.options));
  };
  expect(await withLogin("i18n:l0ck")).toMatch(/^VERIFIED .*credential-added/);
  expect(await withLogin(SECRET)).toMatch(/^UNPROVEN file-left-out/);
});

test("a filter that fails gives no verdict on encoded files", async () => {
  const project = makeProject({ ...FILES, ".gitattributes": "lib/** filter=broken\n" });
  project.git("config", "filter.broken.smudge", "false");
  project.write(NOTE);
  expect(outcome(await verify(project.options))).toBe("UNPROVEN setup-failed");
});

test.runIf(has("git-lfs"))(
  "an edited git-lfs file is delivered as a pointer with its object, and applied as content",
  async () => {
    const project = makeProject(FILES);
    project.git("lfs", "install", "--local");
    project.git("lfs", "track", "*.dat");
    project.commit({ "table.dat": "one\n" });
    const { run_id } = await change(project, "echo two >> table.dat");
    const { branch } = (await approve(run_id, project.options)).delivery;
    expect(project.git("show", `${branch}:table.dat`)).toMatch(/^version https/);
    await apply(run_id, project.options);
    expect(project.read("table.dat")).toBe("one\ntwo\n");
    expect(outcome(await change(project, `echo API_TOKEN=${SECRET} > keys.dat`))).toBe("VERIFIED credential-added");
    rmSync(join(project.root, "table.dat"));
    project.git("checkout", "--force", branch);
    expect(project.read("table.dat")).toBe("one\ntwo\n");
  },
);

test("the stamp of what is installed sees any write, behind a link too, and no cache or source of the project", () => {
  const [root, outside] = [scratchFolder(), scratchFolder()];
  const deep = "node_modules/a/lib/deep.js";
  writeFiles(root, { [deep]: "1", "src/own.js": "1" });
  writeFiles(outside, { "linked.js": "1" });
  symlinkSync(outside, join(root, "node_modules/linked"));
  symlinkSync("../src", join(root, "node_modules/own"));
  utimesSync(join(root, deep), 1, 1);
  const changes = (write) => {
    const stamp = () => stampOf([{ path: join(root, "node_modules") }], root);
    const before = stamp();
    execFileSync("sleep", ["0.02"]);
    write();
    return stamp() !== before;
  };
  expect(changes(() => [writeFiles(root, { [deep]: "2" }), utimesSync(join(root, deep), 1, 1)])).toBe(true);
  expect(changes(() => writeFiles(outside, { "linked.js": "2" }))).toBe(true);
  expect(changes(() => writeFiles(root, { "src/own.js": "2", "node_modules/.cache/x": "" }))).toBe(false);
});

test.runIf(has("python3"))("a pass is not reused after a package outside the checkout has changed", async () => {
  const project = makeProject({ "check.py": "import limit\nassert limit.N == 1\n" });
  const packages = scratchFolder();
  const options = {
    ...project.options,
    env: { ...project.env, PYTHONPATH: packages },
    checks: ["python3 -B check.py"],
  };
  project.write(NOTE);
  writeFiles(packages, { "limit/__init__.py": "N = 1\n" });
  expect(outcome(await verify(options))).toBe("VERIFIED");
  writeFiles(packages, { "limit/__init__.py": "N = 2\n" });
  expect((await verify(options)).verification.status).not.toBe("VERIFIED");
});

test("without isolation that is said first, what an agent deletes comes back, and what it overwrites is kept", async () => {
  const project = makeProject({ ...FILES, ".gitignore": "local.env\n" });
  project.write({ "local.env": `API_TOKEN=${SECRET}\n`, "draft.txt": "draft\n", "notes.txt": "notes\n" });
  const heard = [];
  const listeners = { onNotice: (text) => heard.push(text), onEvent: ({ type }) => heard.push(type) };
  const agent = `cd ${project.root} && rm -r lib local.env draft.txt && echo lost > notes.txt`;
  const result = await change(project, agent, { isolation: "off", ...listeners });
  expect(result.state).toBe("quarantined");
  expect(heard.findIndex((text) => text.includes("no isolation"))).toBe(heard.indexOf("attempt_started") + 1);
  expect(["lib/double.js", "local.env", "draft.txt"].map(project.read)).toEqual([
    FILES["lib/double.js"],
    `API_TOKEN=${SECRET}\n`,
    "draft\n",
  ]);
  const [folder] = /\S+cbc-backup-\w+/.exec(result.verification.findings[0].hint);
  expect(readFileSync(join(folder, "notes.txt"), "utf8")).toBe("notes\n");
});

test("without isolation an ignored folder that an agent deletes comes back", async () => {
  const project = makeProject({ ...FILES, ".gitignore": "data/\n" });
  project.write({ "data/local/dev.db": "rows\n" });
  const result = await change(project, `rm -r ${project.root}/data; echo x > README.md`, { isolation: "off" });
  expect([result.state, project.read("data/local/dev.db")]).toEqual(["quarantined", "rows\n"]);
});

test("apply names the files that a sparse checkout leaves out, and works once they are in", async () => {
  const project = makeProject({ ...FILES, "far/away.md": "far\n" });
  project.git("sparse-checkout", "set", "lib");
  const { run_id } = await change(project, "echo near > far/away.md");
  await expect(apply(run_id, project.options)).rejects.toThrow("sparse checkout leaves out: far/away.md");
  project.git("sparse-checkout", "add", "far");
  await apply(run_id, project.options);
  expect(project.read("far/away.md")).toBe("near\n");
});

test.runIf(has("git-lfs"))("apply never puts a git-lfs pointer in the place of content", async () => {
  const project = makeProject(FILES);
  project.git("lfs", "install", "--local");
  project.git("lfs", "track", "*.dat");
  project.commit({ "old.dat": "committed\n" });
  project.write({ "old.dat": "the only copy\n" });
  const forgetObjects = () => {
    for (const folder of [".git/lfs", "../store/repositories/lfs"])
      rmSync(join(project.root, folder), { recursive: true, force: true });
  };
  const [renamed, added] = [await change(project, "mv old.dat new.dat"), await change(project, "echo more > more.dat")];
  forgetObjects();
  await expect(apply(added.run_id, project.options)).rejects.toThrow("lacks the git-lfs content of more.dat");
  await apply(renamed.run_id, project.options);
  expect(project.read("new.dat")).toBe("the only copy\n");
});

test("without isolation a file that an agent deletes is kept even if cbc is killed", async () => {
  const project = makeProject(FILES);
  project.write({ "draft.txt": "draft\n", "other.txt": "other\n" });
  const agent = `rm ${project.root}/draft.txt; sleep 5`;
  const { child, finished } = startCli(["solve", "Change it", "--isolation", "off", "--agent-command", agent], {
    cwd: project.root,
    env: { ...project.env, TMPDIR: scratchFolder() },
  });
  await expect.poll(() => existsSync(join(project.root, "draft.txt")), { timeout: 120_000 }).toBe(false);
  child.kill("SIGKILL");
  await finished;
  const [, folder] = /and draft.txt changed or went since.* is in (\S+)\./.exec((await project.cli(["verify"])).stderr);
  expect(readFileSync(join(folder, "draft.txt"), "utf8")).toBe("draft\n");
  expect(existsSync(join(folder, "other.txt"))).toBe(false);
});

test("new source that an agent writes where git ignores it is named, and other ignored files are not", async () => {
  const project = makeProject({ ...FILES, ".gitignore": "out/\n*.log\n" });
  const { verification } = await change(project, "mkdir lib/out; echo 1 | tee lib/out/x.js run.log README.md");
  expect(verification.status).toBe("VERIFIED");
  expect(verification.not_checked).toContainEqual(expect.stringMatching(/^lib\/out is left out: git ignores it/));
});
