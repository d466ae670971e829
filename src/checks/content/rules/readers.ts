// Whether a file that looks like documentation is an input: a template, a prompt, or a page that an agent's rules import.
import { instructsAgent } from "../../../core/agent-files.js";
import { declaresDependencies, isSource, kindOf } from "../../../core/file-kind.js";
import { ancestry, folderOf, joinPath, nameOf } from "../../../core/paths.js";

const SETTINGS = /\.(json|ya?ml|toml|ini|xml|properties)$/;
const COMMENT = /^\s*(\/\/|\/\*|\*|#)/;
const QUOTED = /(["'`])([^\s"'`]+)(?=\1)/g;
const WORD = /[^\s"'`=,;()<>[\]]+/g;
/** Where a path stops being literal: a wildcard, or a value that is put in. */
const VARIABLE = /[*?{$%]/;
/** README.md, CHANGELOG.md and their like lie in every sort of folder, and packaging settings list them. */
const FOR_PEOPLE = /^(readme|licen[cs]e|change(s|log)|contributing)\b/i;

/** Tests, build scripts and manifests name documentation in order to check or publish it. */
export function mayReadDocuments(path: string): boolean {
  const kind = kindOf(path);
  const isSettings = kind === "support" && SETTINGS.test(path) && !/(^|\/)(\.|docs?\/)/.test(path);
  return kind === "shipped" || instructsAgent(path) || (isSettings && !declaresDependencies(path));
}

/** The words of which a file that reads the document must hold one, unless it lies beside it. */
export function namesFor(document: string): string[] {
  return document.split("/");
}

/** The paths that a file names. In code, a comment or a sentence that points a person to a page does not count. */
export function pathsNamedIn(path: string, text: string): string[] {
  const words = (part: string): string[] => part.match(WORD) ?? [];
  if (instructsAgent(path) && !SETTINGS.test(path)) {
    const all = words(text);
    // One word alone is the target of a symbolic link.
    return all.filter((word) => all.length === 1 || word.startsWith("@")).map((word) => word.replace(/^@|\.$/g, ""));
  }
  const needsQuotes = isSource(path) && !/\.(ba)?sh$/.test(path);
  return text.split("\n").flatMap((line) => {
    if (line.startsWith("//go:embed ")) return words(line);
    if (COMMENT.test(line)) return [];
    return needsQuotes ? [...line.matchAll(QUOTED)].map(([, , literal = ""]) => literal) : words(line);
  });
}

/** `codeFolders` are those with source code in or below them. */
export function readsDocument(
  reader: { path: string; named: readonly string[] },
  document: string,
  codeFolders: ReadonlySet<string>,
): boolean {
  const named = reader.named.filter((path) => !path.includes("://"));
  const isForPeople = FOR_PEOPLE.test(nameOf(document));
  const isExact = (path: string): boolean => [joinPath(path), joinPath(folderOf(reader.path), path)].includes(document);
  if (!isSource(reader.path)) return named.some(isExact) && (instructsAgent(reader.path) || !isForPeople);
  if (named.some((path) => endsWithPath(document, path))) return true;
  if (isForPeople) return false;

  const extension = document.slice(document.lastIndexOf("."));
  const buildsNames = named.some((path) => path === extension || (path.endsWith(extension) && VARIABLE.test(path)));
  if (buildsNames && folderOf(reader.path) === folderOf(document) && folderOf(document) !== "") return true;
  // A folder of code is named by imports, and "docs" by routes and links, so their names alone say too little.
  const folders = ancestry(folderOf(document)).filter(
    (folder) => buildsNames || !(codeFolders.has(folder) || /(^|\/)docs?(\/|$)/.test(folder)),
  );
  return named.some((path) => folders.some((folder) => endsWithPath(folder, literalFolder(path))));
}

/** Whether `named` may be `path`, seen from some folder. What comes before its last variable part is not known. */
function endsWithPath(path: string, named: string): boolean {
  const parts = named.split("/");
  const tail = parts.slice(parts.findLastIndex((part) => VARIABLE.test(part) || /^(\.\.|@|~)$/.test(part)) + 1);
  const known = joinPath(...tail);
  return known !== "" && `/${path}`.endsWith(`/${known}`);
}

/** `${root}/mail/${name}.md` names the folder `mail`. */
function literalFolder(named: string): string {
  const parts = named.split("/");
  return parts.slice(0, parts.findLastIndex((part) => part !== "" && !VARIABLE.test(part)) + 1).join("/");
}
