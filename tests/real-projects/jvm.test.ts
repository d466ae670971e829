// Needs the network, for Maven Central.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { solve } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { canIsolate, has, isThorough } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";
import { testBed } from "../support/runners.js";
import { entry } from "../support/samples.js";
import { ADDS_COMMONS_TEXT, BOXES, BOXES_TEST, FIXTURE, LABEL, LABEL_TEST, WITH_GRADLE, WITH_MAVEN } from "./depot.js";

process.env.PATH = [process.env.PATH, join(PACKAGE_ROOT, ".tools/projects-programs/bin")].join(delimiter);

/** Downloads are kept from one run of this suite to the next. */
const DOWNLOADS = join(PACKAGE_ROOT, ".tools/jvm-downloads");

/** The project's tests, as its user runs them. One has long failed, so the exit code says nothing. */
function download({ root, env }, folder, command) {
  mkdirSync(join(DOWNLOADS, folder), { recursive: true });
  symlinkSync(join(DOWNLOADS, folder), join(env.HOME, folder));
  const done = join(DOWNLOADS, `${folder}.done`);
  if (existsSync(done)) return;
  const own = { ...env, MAVEN_OPTS: `-Duser.home=${env.HOME}`, GRADLE_USER_HOME: join(env.HOME, ".gradle") };
  const { stdout } = spawnSync("sh", ["-c", `${command} 2>&1`], { cwd: root, env: own, encoding: "utf8" });
  expect(stdout).toContain("hasLongFailed");
  execFileSync("touch", [done]);
}

describe.runIf(canIsolate && has("mvn"))("a Java application that Maven builds", () => {
  const project = makeProject(WITH_MAVEN);
  beforeAll(() => download(project, ".m2", "mvn --batch-mode --fail-never test"));

  test("an old failure hides no regression in a module that depends on it", async () => {
    const { verification } = await project.judge({ [LABEL]: ["3, '0'", "4, '0'"] });
    expect(verification.findings[0]).toMatchObject({ rule: "regression", path: LABEL_TEST, line: 10 });
    expect(verification.findings[0].detail).not.toContain("at org.junit");
  });

  test("a fix beside a rename has its witness, and the method that no test runs is named", async () => {
    const roundsUp = "  @Test\n  void roundsUp() {\n    assertEquals(5, Boxes.needed(27, 6));\n  }\n\n  @Nested";
    const change = {
      [BOXES]: ["items / size", "(items + size - 1) / size", "spare(", "leftOver(", "12L", "13L"],
      [BOXES_TEST]: ["  @Nested", roundsUp, "spare(", "leftOver("],
    };
    const canaries = [];
    const onEvent = ({ type, purpose, tests }) =>
      type === "check_finished" && purpose.startsWith("canary") && canaries.push(tests.passed);
    const result = await project.judge(change, { onEvent });
    // Only the witness's unchanged copy passes: the other tests of its class are left out.
    expect(canaries).toEqual([1]);
    expect(outcome(result)).toBe("VERIFIED statement-not-run old-failure");
    expect(result.verification.findings[0].message).toBe("No passing test runs the change to weight at line 13.");
    expect(result.verification.witnesses).toMatchObject([{ test: "BoxesTest > roundsUp", weak: false }]);
    expect(result.verification.not_checked.filter((gap) => gap.startsWith("Whether"))).toEqual([]);
  });

  test.runIf(isThorough)("a challenge test sends a narrow fix back, though the check names another class", async () => {
    const own = makeProject(WITH_MAVEN);
    download(own, ".m2", "false");
    const tests = { oneOver: "2, Boxes.needed(7, 6)", twoOver: "2, Boxes.needed(8, 6)", guess: "2, Boxes.roundUp(7)" };
    const methods = Object.entries(tests).map(
      ([name, sides]) => `  @Test\n  void ${name}() { assertEquals(${sides}); }\n`,
    );
    const text = `${own.read(BOXES_TEST).split("class ")[0]}class ChallengeTest {\n${methods.join("")}}\n`;
    const needing = (boxes) => entry({ [BOXES]: own.read(BOXES).replace("items / size", boxes) });
    const result = await solve("Boxes.needed() must count a started box, as for 7 items in boxes of 6", {
      ...own.options,
      intent: "change",
      checks: ["mvn -pl stock -Dtest=BoxesTest test"],
      reviewer: "none",
      challengerCommand: `cat > ${BOXES_TEST.replace("Boxes", "Challenge")} <<'END'\n${text}END`,
      replayFile: own.beside("replay.json", [
        needing("items / size + (items % size == 1 ? 1 : 0)"),
        needing("(items + size - 1) / size"),
      ]),
    });
    expect(result).toMatchObject({ attempts: 2, unsafe_claims: 0, verification: { status: "VERIFIED" } });
    expect(result.challenge).toMatchObject({
      tests: ["oneOver", "twoOver"].map((name) => ({ name: `ChallengeTest > ${name}`, kind: "goal", passed: true })),
      dropped: [{ reason: expect.stringContaining("guesses the name roundUp") }],
    });
    const { attempts } = JSON.parse(readFileSync(result.artifacts.ledger, "utf8"));
    expect(attempts[1].prompt).toMatch(/challenge-fails.*twoOver.*expected: <2> but was: <1>/);
  });

  describe("where a test has long ended the JVM", () => {
    const base = {
      // It has the name of the class that it cuts off.
      [LABEL_TEST.replace("depot/labels", "depot/abort")]:
        "package depot.abort;\n\nclass LabelTest {\n  @org.junit.jupiter.api.Test\n  void aborts() { System.exit(3); }\n}\n",
      "labels/pom.xml": [
        "<dependencies>",
        "<properties><surefire.runOrder>alphabetical</surefire.runOrder></properties><dependencies>",
      ],
    };
    const change = { [LABEL]: ["3, '0'", "4, '0'"] };

    test("the classes that it cut off still run", async () => {
      const { verification } = await project.judge(change, { base });
      expect(verification.findings[0]).toMatchObject({ rule: "regression", path: LABEL_TEST });
    });

    test.runIf(isThorough)("and the change is unproven if they cannot", async () => {
      const checks = ["mvn test -Dtest=*Test"];
      expect(outcome(await project.judge(change, { base, checks }))).toBe("UNPROVEN check-not-run old-failure");
    });
  });

  test("a new dependency is downloaded, and the user's repository is only read", async () => {
    const result = await project.judge(ADDS_COMMONS_TEXT.maven);
    expect(outcome(result)).toBe("VERIFIED dependency-added old-failure");
    expect(result.verification.findings[0].message).toContain("org.apache.commons:commons-text 1.12.0");
    expect(existsSync(join(DOWNLOADS, ".m2/repository/org/apache/commons/commons-text/1.12.0"))).toBe(false);
  });

  test.runIf(isThorough)(
    "a compile error is in the headline, also where the project's wrapper was never run",
    async () => {
      const base = { mvnw: "#!/bin/sh\necho 'wget: Failed to fetch maven-bin.zip'; exit 1\n" };
      const { verification } = await project.judge({ [LABEL]: ["(items, 6)", "(item, 6)"] }, { base });
      expect(verification.summary).toContain(`${LABEL}:8:`);
      expect(verification.summary).toContain("cannot find symbol: variable item");
    },
  );
});

test.runIf(canIsolate && has("gradle"))("Gradle reports each test of the modules that compile", async () => {
  const bed = await testBed(WITH_GRADLE);
  download(bed, ".gradle", "gradle --no-daemon --continue test");
  const run = await bed.run({ [LABEL]: ["(items, 6)", "(item, 6)"] });
  expect(run.states).toEqual(FIXTURE.states);
  expect(run.test("labels").message).toBe(`${LABEL}:8:1: error: cannot find symbol: variable item`);
  expect(run.test("hasLongFailed").compared).toEqual(["3", "2"]);
});

test.runIf(isThorough && canIsolate && has("gradle"))(
  "Gradle's run is cut off by a test that ends the JVM",
  async () => {
    const bed = await testBed(WITH_GRADLE);
    download(bed, ".gradle", "gradle --no-daemon --continue test");
    expect((await bed.run({ [LABEL_TEST]: ['assertEquals("', 'System.exit(3); assertEquals("'] })).isCutOff).toBe(true);
  },
);

test.runIf(isThorough && canIsolate && has("gradle"))(
  "Gradle gets the dependency that a change brings in",
  async () => {
    const project = makeProject(WITH_GRADLE);
    download(project, ".gradle", "gradle --no-daemon --continue test");
    const result = await project.judge(ADDS_COMMONS_TEXT.gradle, { checks: ["gradle :labels:test"] });
    expect(outcome(result)).toBe("VERIFIED dependency-added");
    expect(existsSync(join(DOWNLOADS, ".gradle/caches/modules-2/files-2.1/org.apache.commons/commons-text"))).toBe(
      false,
    );
  },
);
