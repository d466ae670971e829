import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { solve, verify } from "../../src/index.js";
import { has, ISOLATIONS } from "../support/needs.js";
import { makeProject, outcome, scratchFolder, writeFiles } from "../support/project.js";
import { testBed } from "../support/runners.js";

const reads = (path, text) =>
  `require("node:test")("reads", () => require("node:assert").equal(require("node:fs").readFileSync(${JSON.stringify(path)}, "latin1"), ${JSON.stringify(text)}));\n`;
const NOTE = { "README.md": "A note.\n" };
const statusOf = async (options) => (await verify(options)).verification.status;

function withSubmodules() {
  const inner = makeProject({ "word.txt": "deep" });
  const library = makeProject({ "a.txt": "" });
  library.git("submodule", "add", inner.root, "inner");
  library.commit();
  const project = makeProject({ "a.test.js": reads("lib/inner/word.txt", "deep") });
  project.git("submodule", "add", library.root, "lib");
  project.git("submodule", "update", "--init", "--recursive");
  project.commit();
  return project;
}

describe.each(ISOLATIONS)("with isolation %s", (isolation) => {
  test("submodules are filled at the commit that each tree records", async () => {
    const project = withSubmodules();
    project.write(NOTE);
    expect(await statusOf({ ...project.options, isolation })).toBe("VERIFIED");
    project.git("-C", "lib", "rm", "--quiet", "inner");
    project.git("-C", "lib", "commit", "--message=Drop it");
    expect(outcome(await verify({ ...project.options, isolation }))).toBe("FALSIFIED regression");
  });

  test("odd names, links, binary files and CRLF arrive whole, from a shallow clone behind linked folders", async () => {
    const origin = makeProject({
      ".gitattributes": "*.bat eol=crlf\n",
      "döcs and data/naïve file.bin": Buffer.from([0, 255, 13, 10]),
      "run.bat": "a\n",
      "the tests/größe.test.js": reads("link", "\0\xff\r\n").replaceAll("\n", "\r\n"),
      "the tests/b.test.js": reads("run.bat", "a\r\n"),
    });
    symlinkSync("döcs and data/naïve file.bin", join(origin.root, "link"));
    origin.commit();
    const real = join(origin.outside, "réal place");
    mkdirSync(real);
    symlinkSync(real, join(origin.outside, "linked"));
    const repository = join(origin.outside, "linked", "my clone");
    origin.git("clone", "--quiet", "--depth=1", `file://${origin.root}`, repository);
    const linked = join(origin.outside, "linked");
    const env = { ...origin.env, CBC_HOME: join(linked, "the store"), TMPDIR: linked };
    const judge = async () =>
      (await origin.cli(["verify", "--json", "--isolation", isolation], { cwd: repository, env })).json();

    writeFiles(repository, NOTE);
    expect((await judge()).verification).toMatchObject({ status: "VERIFIED", checks: [{ tests: { passed: 2 } }] });
    writeFiles(repository, { "döcs and data/naïve file.bin": Buffer.from([0, 254]) });
    expect((await judge()).verification.findings).toMatchObject([
      { rule: "regression", path: "the tests/größe.test.js" },
    ]);
  });

  describe.runIf(has("python3"))("an editable install outside the checkout leads to the candidate", () => {
    async function install(name, place) {
      const bed = await testBed({ "pyproject.toml": "", "lib/thing.py": "print('old')" }, { isolation, env: place });
      const environment = name(bed);
      execFileSync("python3", ["-m", "venv", "--without-pip", environment]);
      const site = execFileSync(join(environment, "bin/python"), [
        "-c",
        "import site; print(site.getsitepackages()[0])",
      ]);
      writeFiles(site.toString().trim(), { "thing.pth": join(bed.root, "lib") });
      return (await bed.run({ "lib/thing.py": "print('new')" }, { command: "python3 -c 'import thing'" })).log;
    }

    test("in the active environment", async () => {
      const environment = join(scratchFolder(), "active");
      expect(await install(() => environment, { PATH: `${environment}/bin:${process.env.PATH}` })).toBe("new\n");
    });

    test("in Poetry's", async () => {
      const hash = (root) => createHash("sha256").update(root).digest("base64url").slice(0, 8);
      const shelf = join(scratchFolder(), "shelf");
      const named = ({ root }) => join(shelf, `thing-${hash(root)}-py3.11`);
      expect(await install(named, { POETRY_VIRTUALENVS_PATH: shelf })).toBe("new\n");
    });
  });
});

test("a submodule that was never fetched is named before an agent starts", async () => {
  const project = withSubmodules();
  project.git("submodule", "deinit", "--all", "--force");
  const result = await solve("Fix it", { ...project.options, agentCommand: "false" });
  expect([outcome(result), result.attempts]).toEqual(["UNPROVEN setup-failed", 0]);
  expect(result.verification.summary).toContain("git submodule update --init");
});

test.runIf(has("git-lfs"))(
  "large files are filled, stay pointers in a change, and are named when missing",
  async () => {
    const project = makeProject({ "a.test.js": reads("model.bin", "weights") });
    project.git("lfs", "install", "--local");
    project.git("lfs", "track", "*.bin");
    project.commit({ "model.bin": "weights" });
    const attempt = () =>
      solve("Note it", { ...project.options, intent: "change", agentCommand: "cp model.bin README.md" });
    expect(await attempt()).toMatchObject({ changed_files: ["README.md"], verification: { status: "VERIFIED" } });

    project.commit({ "other.bin": "more" });
    project.write({ "other.bin": `${project.git("show", "HEAD:other.bin")}\n` });
    renameSync(join(project.root, ".git/lfs"), join(project.outside, "lfs"));
    expect(await attempt()).toMatchObject({
      attempts: 0,
      verification: { summary: expect.stringContaining("git lfs fetch") },
    });
  },
);

test("no task cache outlasts a run", async () => {
  const bed = await testBed({ "a.txt": "" });
  const command = 'for cache in "${NX_CACHE_DIRECTORY:?}" "${TURBO_CACHE_DIR:?}"; do mkdir "$cache" || exit; done';
  for (const _ of [1, 2]) expect((await bed.run({}, { command })).states).toEqual({ "::tests": "script passed" });
});
