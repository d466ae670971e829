import { spawn } from "node:child_process";
import { once } from "node:events";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { fromPs, killDescendants } from "../../src/system/process/descendants.js";
import { BoundedOutput, LineSplitter } from "../../src/system/process/output.js";
import { runProcess } from "../../src/system/process/process.js";
import { quote, simpleCommands } from "../../src/system/process/shell.js";
import { processesWith } from "../support/project.js";

const launch = (...argv) => runProcess({ argv, cwd: "/", env: { PATH: process.env.PATH }, timeoutMs: 200_000 });

test("a gigabyte of output is kept as its start and its end", async () => {
  const { code, output } = await launch("sh", "-c", "echo first; head -c 1073741824 /dev/zero; echo last");
  expect(code).toBe(0);
  expect(output).toMatch(/^first\n[^]*bytes cut[^]*last\n$/);
  expect(output.length).toBeLessThan(300_000);
});

test("output and lines do not depend on how the stream was cut", () => {
  const lines = Array.from({ length: 40_000 }, (_, number) => `é ${number}`);
  const bytes = Buffer.from(lines.join("\n"));
  const feed = (size) => {
    const seen = [];
    const sinks = [new BoundedOutput(), new LineSplitter((line) => seen.push(line))];
    for (let at = 0; at < bytes.length; at += size) for (const sink of sinks) sink.add(bytes.subarray(at, at + size));
    sinks[1].end();
    return [sinks[0].text(), seen.join("\n")];
  };
  const [whole] = feed(bytes.length);
  expect(whole.endsWith("é 39998\né 39999")).toBe(true);
  fc.assert(
    fc.property(fc.integer({ min: 50, max: 300_000 }), (size) => {
      expect(feed(size)).toEqual([whole, lines.join("\n")]);
    }),
    { numRuns: 20 },
  );
});

test("a program that does not exist has not started", async () => {
  expect(await launch("no-such-program")).toMatchObject({ ending: "not_started", code: null });
});

test("with no /proc, ps finds a daemon that left its group", async () => {
  const seconds = `9${process.pid}.5`;
  const daemon = `require("node:child_process").spawn("sleep", [process.env.SECONDS], { detached: true, stdio: "ignore" }).unref()`;
  const parent = spawn(process.execPath, ["-e", daemon], {
    detached: true,
    env: { ...process.env, SECONDS: seconds, MARK: `mark-${seconds}` },
  });
  await once(parent, "exit");
  expect(processesWith(`sleep ${seconds}`)).toHaveLength(1);
  killDescendants(parent.pid, `mark-${seconds}`, fromPs);
  await vi.waitFor(() => expect(processesWith(`sleep ${seconds}`)).toEqual([]), 20_000);
});

test("a command line is split at its operators, and not inside quotes", () => {
  expect(
    simpleCommands(`A=1 jest -t 'a && b' 2>&1 && echo "$(a; b)" | cat`).map(({ words, next }) => [words, next]),
  ).toEqual([
    [["jest", "-t", "a && b", "2>&1"], "&&"],
    [["echo", "$(a; b)"], "|"],
    [["cat"], ""],
  ]);
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      expect(simpleCommands(["run", ...words.map(quote)].join(" "))[0].words).toEqual(["run", ...words]);
    }),
  );
});
