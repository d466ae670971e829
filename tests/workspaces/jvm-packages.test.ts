import { expect, test } from "vitest";
import { addedPackages, newSources, packageChanges } from "../../src/workspaces/packages/change.js";
import { coordinatesOf, gradle } from "../../src/workspaces/packages/gradle.js";
import { missingIn } from "../../src/workspaces/packages/maven.js";

const pom = (body, version = 1) => `<project><groupId>own</groupId><version>${version}</version>${body}</project>`;
const uses = (group, version = "") =>
  `<dependencies><dependency><groupId>${group}</groupId><artifactId>b</artifactId>${version && `<version>${version}</version>`}</dependency></dependencies>`;
const property = (version) => `<properties><b.version>${version}</b.version></properties>`;
const REPOSITORY = "<repositories><repository><id>r</id><url>https://r.invalid/m</url></repository></repositories>";

test.each([
  ["a release", "maven", pom(uses("a", "1"), 2), null],
  ["a comment", "maven", pom(`<!-- ${uses("c")} -->${uses("a", "1")}`), null],
  ["a pom that no check uses", "gradle", pom(uses("c")), null],
  ["a move", "maven", pom(uses("a", "2")), []],
  ["a property for a parent", "maven", pom(uses("a", "1") + property("2.0")), []],
  ["another module", "maven", pom(uses("own")), []],
  ["a dependency", "maven", pom(uses("c", "${b.version}") + property("2.0")), ["c:b 2.0"]],
  ["a plugin", "maven", pom("<plugin><artifactId>p</artifactId></plugin>"), ["org.apache.maven.plugins:p null"]],
  ["a repository", "maven", pom(uses("a", "1") + REPOSITORY), ["https://r.invalid/m"]],
])("what a pom brings in with %s", async (_, runner, text, expected) => {
  const [base, candidate] = [pom(uses("a", "1")), text].map((own) => ({ files: ["pom.xml"], read: async () => own }));
  const checks = [{ runner, cwd: "", command: "" }];
  const trees = { base, candidate, checkout: base, isInCheckout: async () => false };
  const [change] = await packageChanges(trees, ["pom.xml"], checks);
  const added = change && addedPackages(change).map(({ name, version }) => `${name} ${version}`);
  expect(change ? [...added, ...newSources(change, "")] : null).toEqual(expected);
});

test.each([
  ["[WARNING] The POM for a:b:jar:1.0 is missing, no dependency information available", ["a:b:jar:1.0"]],
  ["for project own:m:jar:1: Cannot access central and the artifact a:b:pom:2 has not been downloaded", ["a:b:pom:2"]],
  [
    "artifacts could not be resolved: a:b:jar:1 (absent), a:c:jar:linux:2 (absent): Cannot",
    ["a:b:jar:1", "a:c:jar:linux:2"],
  ],
])("what Maven lacks where it says %j", (output, expected) => {
  expect(missingIn(output)).toEqual(expected);
});

test.each([
  [{ "build.gradle": 'api "a:b:1.0" // "a:c:1"\napi("x.y:z")\ndependsOn "app:test"' }, ["a:b:1.0", "x.y:z"]],
  [{ "build.gradle": "api group: 'a', name: 'b', version: '2'" }, ["a:b:2"]],
  [{ "build.gradle": 'api "a:b:${bVersion}"', "gradle.properties": "version=9.0\nbVersion=1.2" }, ["a:b:1.2"]],
  [{ "build.gradle.kts": 'plugins { id("p.q") version "3" }' }, ["p.q:p.q.gradle.plugin:3"]],
  [{ "gradle.lockfile": "# a:c:1\na:b:1.0=compileClasspath\nempty=" }, ["a:b:1.0"]],
  [
    {
      "libs.versions.toml":
        '[versions]\nv = "2"\n[libraries]\nb = { module = "a:b", version.ref = "v" }\nc = "a:c:1"\n[plugins]\np = "p:3"',
    },
    ["a:b:2", "a:c:1", "p:p.gradle.plugin:3"],
  ],
])("the coordinates in %j", (files, expected) => {
  expect(coordinatesOf(Object.entries(files).flatMap(([file, text]) => gradle.pinsIn(file, text)))).toEqual(expected);
});
