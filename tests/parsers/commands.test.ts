import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readManifest, withoutLaunchers } from "../../src/runners/package-scripts.js";
import { commandOf, expandScripts } from "../../src/runners/script-steps.js";
import { joinCommands, quote, simpleCommands } from "../../src/system/process/shell.js";
import { damage, garbled, holds, phrase, some } from "./inputs.js";

const sh = (script) => execFileSync("/bin/sh", { input: script, encoding: "utf8", cwd: "/" });
const operator = fc.constantFrom("&&", "||", ";", "|", "\n");
const commands = some(fc.record({ words: some(phrase, 3), next: operator }));
const lineOf = (given) => joinCommands(given.map(({ words, next }) => ({ text: words.map(quote).join(" "), next })));

test("a command line gives back its words and operators", () => {
  holds(
    commands.filter((all) => all.every(({ words }) => !/^\w+=/.test(quote(words[0])))),
    (given) => {
      expect(simpleCommands(lineOf(given)).map(({ words, next }) => ({ words, next }))).toEqual(
        given.with(-1, { ...given.at(-1), next: "" }),
      );
    },
  );
});

test("sh reads a quoted word as we do", () => {
  const words = fc.sample(phrase, 300);
  expect(sh(`printf '%s\\n' ${words.map(quote).join(" ")}`)).toBe(`${words.join("\n")}\n`);
});

test("the commands of a garbled line are parts of it", () => {
  holds(commands, damage, (given, edits) => {
    const line = garbled(lineOf(given), edits);
    for (const { text } of simpleCommands(line)) expect(line).toContain(text);
  });
});

test("scripts that are written out run the same commands, in the same folders, to the same end", () => {
  const chain = (steps) =>
    some(fc.record({ text: fc.constantFrom(...steps), next: fc.constantFrom("&&", "&&", "||", ";") }), 3).map(
      joinCommands,
    );
  const plain = ["echo a", "pwd", "false", "true"];
  const script = (...more) =>
    fc
      .tuple(chain([...plain, "cd /", "cd /usr", ...more]), fc.constantFrom("", "", ";", " # why"))
      .map((parts) => parts.join(""));
  const cases = fc.sample(
    fc.record({
      command: chain([...plain, "npm test", "npm test", "npm run unit"]),
      scripts: fc.record(
        { pretest: script(), test: script("npm run unit"), unit: script() },
        { requiredKeys: ["test", "unit"] },
      ),
    }),
    150,
  );
  // npm gives each script a shell of its own, and stops at a hook that fails.
  const npm = ({ pretest = "true", test: main, unit }) =>
    `npm() { if [ "$1" = test ]; then (${pretest}\n) && (${main}\n); else (${unit}\n); fi; }`;
  const outcomes = (commandFor) =>
    sh(cases.map((one) => `${npm(one.scripts)}\n(${commandFor(one)}\n); echo "$?~"`).join("\n"))
      .split("~")
      .map((output, at) => ({ ...cases[at], output }));
  expect(outcomes(({ command, scripts }) => commandOf(expandScripts(command, { scripts })))).toEqual(
    outcomes(({ command }) => command),
  );
});

test.each([
  ["npm test -- $FILES 'a b' 2>&1", "jest $FILES 'a b' 2>&1"],
  ["cd web && npm test", "cd web && npm test"],
  ["cd web && cd .. && npm test", "cd web && cd .. && (\njest\n)"],
  ["npm run constructor", "npm run constructor"],
])("%j is written out as %j", (command, expected) => {
  expect(commandOf(expandScripts(command, { scripts: { test: "jest" } }))).toBe(expected);
});

test.each([
  ["pnpm vitest run", "vitest run"],
  ["TZ=UTC npx jest --ci && pnpm exec vitest", "TZ=UTC jest --ci && vitest"],
  ["npx jest@30", "npx jest@30"],
  ["npx mocha", "npx mocha"],
  ["pnpm --filter web vitest", "pnpm --filter web vitest"],
  ["cd web && npx jest", "cd web && npx jest"],
])("%j is started as %j", (command, expected) => {
  const manifest = { scripts: {}, devDependencies: { jest: "29", vitest: "4" } };
  expect(commandOf(withoutLaunchers(expandScripts(command, manifest), manifest))).toBe(expected);
});

test("a garbled package.json is no manifest, or one whose scripts can be written out", () =>
  fc.assert(
    fc.asyncProperty(commands, damage, async (given, edits) => {
      const text = garbled(JSON.stringify({ scripts: { test: `${lineOf(given)} && npm test` } }), edits);
      const manifest = await readManifest({ read: async () => text }, "");
      expect(commandOf(expandScripts("npm test", manifest))).not.toBe("");
    }),
  ));
