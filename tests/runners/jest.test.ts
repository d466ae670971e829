import { expect, test } from "vitest";
import { testBed } from "../support/runners.js";

test("a program that starts Jest as a library runs only the files that are asked for", async () => {
  const bed = await testBed(
    {
      "package.json": "{}",
      "start.js": 'require("jest").run(["--runInBand"]);\n',
      "a.test.js": 'test("a", () => {});\n',
      "b.test.js": 'test("b", () => {});\n',
    },
    { runners: true },
  );
  const run = await bed.run({}, { command: "node start.js", runner: "jest", files: ["a.test.js"] });
  expect(run.states).toEqual({ "a.test.js::a": "passed" });
});

test("a script gets the options for Node that .npmrc sets", async () => {
  const bed = await testBed(
    {
      "package.json": '{ "scripts": { "test": "npx mocha a.js" }, "devDependencies": { "mocha": "*" } }',
      ".npmrc": 'fund=false\r\nnode-options = "--expose-gc"\r\n',
      "a.js": 'it("collects", () => gc());\n',
    },
    { runners: true },
  );
  expect((await bed.run()).states).toEqual({ "a.js::collects": "passed" });
});
