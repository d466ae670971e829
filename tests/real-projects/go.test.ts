// Needs the network, for Go's module proxy.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { canIsolate, has } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";

const TICKET = "server/ticket/ticket.go";
const DESK = {
  "server/go.mod": "module example.test/desk\n\ngo 1.22\n",
  [TICKET]: `package ticket

import "github.com/google/uuid"

func Short(id string) string {
	return uuid.MustParse(id).String()[:8]
}

func IsValid(id string) bool {
	return uuid.Validate(id) == nil
}
`,
  "server/ticket/ticket_test.go": `package ticket

import "testing"

func TestShort(t *testing.T) {
	if got := Short("0A1B2C3D-0000-0000-0000-000000000000"); got != "0a1b2c3d" {
		t.Fatal(got)
	}
}
`,
  "server/hours/hours_test.go": 'package hours\n\nimport "testing"\n\nfunc TestNothing(t *testing.T) {}\n',
};

describe.runIf(canIsolate && has("go"))("a Go service in a subfolder", () => {
  const project = makeProject(DESK);
  const go = (cache, ...words) =>
    execFileSync("go", words, { cwd: join(project.root, "server"), env: { ...project.env, ...cache }, stdio: "pipe" });
  /** As on the machine of whoever wrote the change. */
  function needing(version) {
    go({ GOMODCACHE: join(project.outside, "theirs") }, "get", `github.com/google/uuid@${version}`);
    return Object.fromEntries(["server/go.mod", "server/go.sum"].map((path) => [path, project.read(path)]));
  }
  let [older, base] = [];
  const judge = (change) => project.judge(change, { base, checks: ["go test -C server ./..."] });
  beforeAll(() => {
    [older, base] = [needing("v1.3.0"), needing("v1.6.0")];
  });

  test("before its modules are downloaded, another package's test vouches for nothing", async () => {
    const { verification } = await judge({ [TICKET]: [":8", ":7"] });
    expect(verification.findings[0]).toMatchObject({
      rule: "setup-failed",
      hint: "Run `cd server && go mod download`.",
    });
    go({}, "mod", "download");
  });

  test.each([
    ["a bug that its test catches", () => ({ [TICKET]: [":8", ":7"] }), "FALSIFIED regression"],
    ["a bug in a function that no test runs", () => ({ [TICKET]: ["== nil", "!= nil"] }), "UNPROVEN statement-not-run"],
    ["a version that is not downloaded, and lacks a function", () => older, "FALSIFIED regression"],
  ])("%s", async (_, change, expected) => expect(outcome(await judge(change()))).toBe(expected));
});
