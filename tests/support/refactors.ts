import { makeProject } from "./project.js";

/**
 * Judges many edits as one refactor, each in a module of its own, since most of the time goes into starting up.
 * A row is `[old code, [old text, new text, …]]`. Gives what was said of each: "same", a difference, or why it was not compared.
 */
export async function judgeRefactors(rows, { extension, files = {}, runners = false, ...options }) {
  const each = (pick) => Object.fromEntries(Object.entries(rows).map(([name, row]) => [name + extension, row[pick]]));
  const { verification } = await makeProject({ ...each(0), ...files }, { runners }).judge(each(1), {
    intent: "refactor",
    ...options,
  });
  const compared = verification.findings.find(({ rule }) => rule === "behaviour-compared")?.detail ?? "";
  const said = (path) =>
    verification.findings.find((found) => found.rule === "behaviour-differs" && found.path === path)?.message ??
    verification.not_checked
      .find((text) => text.startsWith(`The behaviour of ${path}::`))
      ?.replace(/^.*?: /, "not compared: ") ??
    (compared.includes(`${path}::`) ? "same" : verification.summary);
  return { verification, said: Object.fromEntries(Object.keys(rows).map((name) => [name, said(name + extension)])) };
}
