import { nameOf } from "../core/paths.js";

const LAUNCHERS =
  /^(npx|pnpx|bunx|env|cross-env|dotenv|exec|time|nyc|c8|xvfb-run|coverage|uv|poetry|pipenv|pdm|hatch|npm|pnpm|yarn|node|python[\d.]*|pypy3?)$/;

/** Whether these words start a program, directly or through a launcher such as `npx`, `uv run` or `python -m`. */
export function starts(program: RegExp, words: readonly string[]): boolean {
  const [first = "", ...rest] = words.map(nameOf);
  return program.test(first) || (LAUNCHERS.test(first) && rest.some((word) => program.test(word)));
}
