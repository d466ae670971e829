// What requirements files, pyproject.toml, setuptools' files and the lockfiles of uv, Poetry and PDM ask for.
import { parse } from "smol-toml";
import { nameOf } from "../../core/paths.js";
import { entriesOf, type Pin, textAt, valueAt } from "./ecosystem.js";

const PYPI = /^https:\/\/pypi\.org\/simple\/?$/;
const INDEX_OPTION = /^(?:-[if]|--(?:(?:extra-)?index-url|find-links|trusted-host))[ =]*(\S+)|^--no-index$/;

export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

/** The `detail` of a pin that has a `group` is a line for a requirements file. */
export function pinsIn(file: string, text: string): Pin[] {
  const listed = (group: string, lines: readonly unknown[]): Pin[] =>
    lines.flatMap((line) => (typeof line === "string" ? pinOf(file, `${file} ${group}`, line.trim()) : []));
  switch (nameOf(file)) {
    case "pyproject.toml": {
      const project = parse(text);
      const lists = [
        ["dependencies", valueAt(project, "project", "dependencies")] as const,
        ["dev-dependencies", valueAt(project, "tool", "uv", "dev-dependencies")] as const,
        ...entriesOf(valueAt(project, "project", "optional-dependencies")),
        ...entriesOf(valueAt(project, "dependency-groups")),
      ];
      // An extra may take in the project's others, and a workspace's members are its own code.
      const own = [textAt(project, "project", "name") ?? "", ...localIn(valueAt(project, "tool", "uv", "sources"))];
      return [
        ...lists.flatMap(([group, lines]) => listed(group, Array.isArray(lines) ? lines : [])),
        ...poetryListsIn(valueAt(project, "tool", "poetry")).flatMap(([group, names]) => listed(group, names)),
      ].filter(({ name }) => !own.map(normalName).includes(name));
    }
    case "setup.py": {
      const [, list = ""] = /install_requires *= *\[((?:[^\]"']|"[^"]*"|'[^']*')*)/.exec(text) ?? [];
      return listed(
        "",
        [...list.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, double, single]) => double ?? single),
      );
    }
    case "setup.cfg":
      return listed("", /^install_requires *=(.*(?:\n[ \t].*)*)/m.exec(text)?.[1]?.split("\n") ?? []);
    default:
      if (file.endsWith(".lock")) return lockedIn(file, parse(text));
      return listed(
        "",
        text
          .replace(/(^|\s)#.*/g, "")
          .replace(/\\\n/g, " ")
          .split("\n"),
      );
  }
}

function pinOf(file: string, group: string, line: string): Pin[] {
  const detail = line.replace(/\s+/g, " ");
  const option = INDEX_OPTION.exec(detail);
  if (option)
    return [
      { name: "", version: null, detail, file, group, source: PYPI.test(option[1] ?? "") ? undefined : option[1] },
    ];
  const source = /\b[a-z+]+:\/\/\S+/.exec(detail)?.[0];
  const name = /^[a-z\d][\w.-]*(?=$|[\s[=<>~!;@(])/i.exec(detail)?.[0] ?? /#egg=([\w.-]+)/.exec(detail)?.[1] ?? source;
  const version = /^[^;,<>~!]*?== ?([\w.+!]+)(?![\w.*,])/.exec(detail)?.[1] ?? null;
  return name === undefined ? [] : [{ name: normalName(name), version, detail, file, group, source }];
}

function localIn(table: unknown): string[] {
  return entriesOf(table).flatMap(([name, from]) => (valueAt(from, "workspace") || valueAt(from, "path") ? name : []));
}

/** Poetry has its own way to write a range. Its lockfile gives the version. */
function poetryListsIn(poetry: unknown): [string, string[]][] {
  const groups = [["main", poetry] as const, ...entriesOf(valueAt(poetry, "group"))];
  return groups.map(([group, own]) => {
    const table = valueAt(own, "dependencies");
    const skipped = ["python", ...localIn(table)];
    return [group, entriesOf(table).flatMap(([name]) => (skipped.includes(name) ? [] : name))];
  });
}

function lockedIn(file: string, lock: unknown): Pin[] {
  return entriesOf(valueAt(lock, "package")).flatMap(([, entry]) => {
    const from = valueAt(entry, "source");
    const index = textAt(from, "registry") ?? (textAt(from, "type") === "legacy" ? textAt(from, "url") : undefined);
    const address = textAt(from, "git") ?? textAt(from, "url");
    const isOwn = from !== undefined && index === undefined && !address?.includes("://");
    const source = index ?? (address && `${address}#${textAt(from, "resolved_reference") ?? ""}`);
    const pin = { name: normalName(textAt(entry, "name") ?? ""), version: textAt(entry, "version") ?? null, file };
    return isOwn
      ? []
      : [{ ...pin, detail: index ? "index" : "", source: PYPI.test(source ?? "") ? undefined : source }];
  });
}
