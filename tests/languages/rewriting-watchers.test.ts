// Every statement of each program is watched. It must still compile and pass, and report all but the lines marked "never".
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { readSource } from "../../src/languages/outline/outline.js";
import { statementNodes } from "../../src/languages/syntax/statements.js";
import { has } from "../support/needs.js";
import { scratchFolder, writeFiles } from "../support/project.js";

const JAVA = `public class Main {
  record Size(int cm) { Size { assert cm > 0; } }
  Main() { this(1); }
  Main(int n) { super(); }
  static int rank(int n) {
    outer: for (int i = 0; i < 2; i++)
      if (i == n) continue outer;
      else if (i > 5)
        return -1; // never
    switch (n) {
      case 0: n++; break;
      default: n--; // never
    }
    switch (n) {
      case 1 -> n++;
      default -> throw new IllegalStateException(); // never
    }
    try (var in = new java.io.StringReader("")) { synchronized (in) { n++; } }
    return switch (n) {
      case 3 -> 30;
      case 4 -> { yield 40; } // never
      default -> 0; // never
    };
  }
  public static void main(String[] args) {
    Runnable run = () -> { new Main(); new Size(1); };
    run.run();
    System.out.print(rank(0));
  }
}
`;

const RUST = `#![deny(warnings)]
fn rank(n: u32) -> u32 {
    #[cfg(any())]
    let n = missing(); // never
    let double = |a| a * 2;
    match n {
        0 => 0, // never
        1 => { 10 } // never
        _ if n > 9 => return 9, // never
        _ => double(n),
    }
}
const fn limit() -> u32 {
    15 // never
}
fn main() {
    const LIMIT: u32 = limit();
    if LIMIT < 1 {
        panic!("low") // never
    }
    print!("{}", rank(LIMIT / 3) * 3)
}
`;

test.for([
  ["Main.java", JAVA, "javac", "javac -J-XX:TieredStopAtLevel=1 -Xlint:all,-try -Werror Main.java && java Main"],
  ["main.rs", RUST, "rustc", "rustc main.rs && ./main"],
])("%s", async ([path, text, compiler, command], { skip }) => {
  if (!has(compiler)) skip();
  const [root, folder] = [scratchFolder(), scratchFolder()];
  const sh = (script) => execFileSync("sh", ["-c", script], { cwd: root, encoding: "utf8", stdio: "pipe" });
  const source = await readSource(path, text);
  const { watcher } = source.language;
  const file = { path, root: source.root, statements: statementNodes(source.root) };
  const watch = watcher.watch([file], { command, env: {}, root, cwd: "", folder });
  expect(sh(watch.command)).toBe("30");

  const ran = watch.results()[path];
  const missed = file.statements.filter((_, at) => !ran.includes(at)).map(({ line }) => line);
  const never = text.split("\n").flatMap((line, at) => (line.endsWith("// never") ? [at + 1] : []));
  expect([...new Set(missed)]).toEqual(never);

  writeFiles(root, { [path]: watcher.failingAt({ ...file, statements: file.statements.slice(-3) }) });
  expect(() => sh(command)).toThrow(/(AssertionError: |\n)planted/);
});
