import picomatch from "picomatch/posix.js";
import { expect, test } from "vitest";
import { matchesWildcard } from "../../src/core/glob.js";
import { matcher } from "../../src/core/paths.js";

const product = (parts, length) =>
  length === 0 ? [[]] : product(parts, length - 1).flatMap((start) => parts.map((part) => [...start, part]));
const joined = (parts) => [1, 2, 3].flatMap((length) => product(parts, length).map((names) => names.join("/")));

test("globs match what picomatch matches, and what is below it", () => {
  const paths = joined(["a", "b", "ab.js", ".c"]);
  for (const glob of joined(["a", "*", "**", "*.js", "?", "{a,*.js}", "[a-b]*", "[^a]", "+(a|b)?(.js)"])) {
    const reference = picomatch([glob, `${glob}/**`], { dot: true });
    // They differ on whether `*/**` matches a lone name, as `a/**` does.
    const compared = paths.filter(
      (path) => !glob.endsWith("/**") || reference(path) || !matcher([glob.replace(/(\/\*\*)+$/, "")])(path),
    );
    expect([glob, compared.filter(matcher([glob]))]).toEqual([glob, compared.filter((path) => reference(path))]);
  }
});

test.each([
  ["app/[id]/*.tsx", "app/[id]/page.tsx", true],
  ["app/(shop)/**", "app/(shop)/page.tsx", true],
  ["src/{a,b/{c,d}}/*", "src/b/d/e", true],
  ["v{1..3}.sql", "v2.sql", true],
  ["src/!(*.test).js", "src/a.js", true],
  ["src/!(*.test).js", "src/a.test.js", false],
  ["a{b/*", "a{b/c", true],
  ["a\\*", "ab", false],
])("%s against %s is %s", (glob, path, expected) => {
  expect(matcher([glob])(path)).toBe(expected);
});

test.each([
  `${"*a".repeat(200)}[b]`,
  `${"**/a/".repeat(50)}[b]`,
  `${"{a,a*}".repeat(200)}[b]`,
  `${"+(".repeat(500)}a|aa${")".repeat(500)}[b]`,
  `${"+(".repeat(15)}a|aa${")".repeat(15)}[b]`,
  "{[(".repeat(30_000),
])("a glob that would backtrack comes to an end (%#)", (glob) => {
  expect(["a".repeat(250), "a/".repeat(100)].some(matcher([glob]))).toBe(false);
});

test.each([
  ["adds * to *", "adds a/b to c", true],
  ["a*a", "a", false],
  ["adds", "adds up", false],
  [`${"*a".repeat(100)}*b`, "a".repeat(1000), false],
])("a title's wildcard (%#)", (pattern, title, expected) => {
  expect(matchesWildcard(pattern, title)).toBe(expected);
});
