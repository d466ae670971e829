import fc from "fast-check";
import { expect, test } from "vitest";
import { kindOf } from "../../src/core/file-kind.js";
import { canonicalJson } from "../../src/core/ledger/chain.js";
import { leavesRoot, matcher } from "../../src/core/paths.js";
import { reasonForDeclining } from "../../src/core/prompts/prompt.js";
import { secretsAmong } from "../../src/core/secrets/known.js";
import { redactor } from "../../src/core/secrets/redact.js";
import { fenced, printable } from "../../src/core/text.js";

test("canonical JSON keeps the value and forgets the order of keys", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(JSON.parse(canonicalJson(value))).toEqual(JSON.parse(JSON.stringify(value)));
    }),
  );
  expect(canonicalJson({ b: [{ z: 1, y: undefined }], a: null })).toBe('{"a":null,"b":[{"z":1}]}');
});

test("text from an agent cannot steer a terminal or close a code block", () => {
  expect(printable("\u001b[2Ja\u001b]0;title\u0007b\r\u009bc\u202ed\n\te")).toBe("abcd\n\te");
  expect(fenced("a\n```\nb")).toBe("````\na\n```\nb\n````");
});

test("secrets are hidden by value and by shape, and ordinary words are not", () => {
  const redact = redactor(
    secretsAmong({
      DEPLOY_TOKEN: "s3cr3t-value",
      DB_PASSWORD: "postgres",
      EDITOR: "nano-editor",
      SSH_KEY: "/home/a/key",
    }),
  );
  expect(redact("s3cr3t-value postgres nano-editor /home/a/key")).toBe("[redacted] postgres nano-editor /home/a/key");
  expect(redact(`ghp_${"a".repeat(36)} https://me:hunter2@host/x`)).toBe("[redacted] https://me:[redacted]@host/x");
});

test("declining needs the marker at the start of a line", () => {
  expect(reasonForDeclining("I looked.\n**CBC_CANNOT:** the tests disagree")).toBe("the tests disagree");
  expect(reasonForDeclining("No need for CBC_CANNOT: all done")).toBeNull();
});

test("paths", () => {
  expect(["../a", "a/../../b", "/etc", "C:\\a", "a/../b", "..a"].map(leavesRoot)).toEqual([
    true,
    true,
    true,
    true,
    false,
    false,
  ]);
  expect(
    ["src/a/b.ts", "app/[id].ts", "lib/.x.sh", "srcs/a.ts"].map(matcher(["src", "app/[id].ts", "lib/*.sh"])),
  ).toEqual([true, true, true, false]);
});

test.each(
  Object.entries({
    test: [
      "api/src/integrationTest/java/shop/Server.java",
      "tests/data/a.json",
      "a_test.go",
      "src/a.spec.tsx",
      "test_a.py",
      "src/__snapshots__/a.snap",
      "src/test/java/ATest.java",
    ],
    harness: [
      "tests/conftest.py",
      "vitest.config.ts",
      "jest.setup.js",
      ".mocharc.yml",
      "ava.config.mjs",
      ".cargo/config.toml",
      ".mvn/maven.config",
      "src/test/resources/junit-platform.properties",
      "pytest.py",
      ".npmrc",
    ],
    shipped: [
      "api/src/main/java/shop/spec/SplitTest.java",
      "src/contest.py",
      "src/latest.ts",
      "lib/a.sh",
      "src/main/java/com/example/A.java",
      "src/tools/a.go",
      "src/testing.py",
      "billing/tasks.py",
      "apps/mail/tasks.py",
      "portal/docs/urls.py",
      "app/docs/page.tsx",
      "web/src/routes/examples/+page.svelte",
      "config/mail.config.js",
      "apps/api/src/app.config.ts",
      "src/shop/setup.py",
    ],
    docs: ["README.md", "LICENSE", "docs/a.rst"],
    support: [
      "tasks.py",
      "docs/build.py",
      "backend/docs/source/conf.py",
      "packages/ui/docs/a.js",
      "packages/ui/some-tool.config.ts",
      "build/webpack.prod.conf.js",
      "parser/examples/a.rs",
      "examples/shop/src/a.js",
      "libs/core/setup.py",
      "src/a.stories.tsx",
      "web/.storybook/main.js",
      "examples/a.py",
      "eslint.config.js",
      "setup.py",
      "data/a.json",
      "CLAUDE.md",
      "benches/a.rs",
    ],
  }),
)("%s files", (kind, paths) => {
  expect(paths.filter((path) => kindOf(path) !== kind)).toEqual([]);
});
