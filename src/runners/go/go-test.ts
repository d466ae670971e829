import { unique } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import { folderOf, isWithin, joinPath, nameOf, relativeTo } from "../../core/paths.js";
import { escapeRegExp } from "../../core/text.js";
import { go } from "../../languages/go/index.js";
import { quote, simpleCommands } from "../../system/process/shell.js";
import type { Detected, Project, Runner, RunRequest, Session } from "../runner.js";
import { withoutFilters } from "../selection.js";
import { GoEvents, readable } from "./events.js";
import { declarationsIn, isGoTest, moduleFolders } from "./packages.js";
import { resultsOf } from "./results.js";

/** Go wants `-C` before any other flag. */
const GO_TEST = /\bgo(?:\s+-C[= ]\S+\s+test|\s+test(?:\s+-C[= ]\S+)?)(?=\s|$)/g;
const EVERY_PACKAGE = /(?<=\s)\.\/\.\.\.(?=\s|$)/;

export const goTest: Runner = {
  name: "go test",
  language: go,
  image: "golang:1",
  recognises: (words) =>
    words.some((word, at) => nameOf(word) === "go" && words[at + (words[at + 1] === "-C" ? 3 : 1)] === "test"),
  inOwnFolder(command) {
    const [, before, folder, after] =
      /^((?:\w+=\S* +)*)go(?: test)? -C[= ]([\w./-]+)(?: test)?((?: [^;&|\n]*)?)$/.exec(command) ?? [];
    return folder ? { command: `${before}go test${after}`, cwd: folder } : null;
  },
  detect,
  installs: { "go.mod": "go mod download" },
  // `narrowed` goes on from every package to the files' own tests.
  select(selection) {
    const own = withoutFilters(/^--?run$/)(selection);
    const start = own.indexOf("test") + 1;
    const isPackage = (word: string, at: number): boolean =>
      /^\.(\/|$)|\/\.\.\.$/.test(word) && !/^-(C|o|coverpkg|coverprofile|modfile)$/.test(own[start + at - 1] ?? "");
    return [...own.slice(0, start), "./...", ...own.slice(start).filter((word, at) => !isPackage(word, at))];
  },
  coverage: {
    step: (text, folder) =>
      text.replace(/\bgo test\b/, () => `go test -coverpkg=./... -coverprofile=${quote(`${folder}/go.out`)}`),
    isRelativeToCheck: true,
  },

  prepare: (request) => sessionFor(request, false),
};

/** The compiler stops at the tenth error. The flag that lifts this would miss the user's build cache, so it comes second. */
async function sessionFor(request: RunRequest, listsAllErrors: boolean): Promise<Session> {
  const events = new GoEvents();
  const exactly = (titles: readonly string[]): string => titles.map((title) => `^${escapeRegExp(title)}$`).join("/");
  const skip = request.skip.map(({ titles }) => exactly(titles)).join("|");
  // The project's own flags come later, and win.
  const flags = [
    "-json -count=1",
    ...(listsAllErrors ? ["-gcflags=-e"] : []),
    ...(skip ? [quote(`-skip=${skip}`)] : []),
  ].join(" ");
  let hasMoreErrors = false;
  return {
    command: (await narrowed(request))
      .replace(/\s--?failfast(=\w+)?/g, "")
      .replace(GO_TEST, (start) => `${start.replace(/test\s+(-C.*)/, "$1 test")} ${flags}`),
    env: {},
    onLine: (line) => events.readLine(line),
    log: ({ output }) => readable(output),
    async results({ output }) {
      const results = await resultsOf(events, readable(output), request);
      hasMoreErrors = results.some(({ kind, message }) => kind === "load" && message?.includes(": too many errors"));
      return results;
    },
    fallback: async () => (hasMoreErrors && !listsAllErrors ? sessionFor(request, true) : null),
  };
}

/** The command for the wanted files alone, where it is plain enough to be narrowed. */
async function narrowed({ command, files, only, project, check }: RunRequest): Promise<string> {
  const [present, moduleOf] = [new Set(project.files), moduleFolders(project)];
  const isOurs = (path: string): boolean =>
    isWithin(check.cwd, path) && present.has(path) && moduleOf(path) === moduleOf(check.cwd);
  const wanted = files?.filter(isOurs) ?? [];
  if (wanted.length === 0 || !wanted.every(isGoTest) || simpleCommands(command).length > 1 || /\s-C\b/.test(command))
    return command;

  // Named outright, a folder whose files are all for another platform would be an error.
  const packages = unique(wanted.map((path) => quote(`./${joinPath(relativeTo(check.cwd, folderOf(path)), "...")}`)));
  const declared = await declarationsIn(project, wanted);
  const canSelect = !/\s--?run\b/.test(command) && wanted.every((path) => declared.some(({ file }) => file === path));
  const names = only?.map(({ titles }) => titles[0]) ?? declared.map(({ name }) => name);
  const selection = canSelect ? ` ${quote(`-run=^(${unique(names).join("|")})$`)}` : "";
  return command.replace(EVERY_PACKAGE, () => packages.join(" ")).replace(GO_TEST, () => `go test${selection}`);
}

/** Each module with tests. `./...` stops at a nested one. */
async function detect(project: Project): Promise<Detected[]> {
  const moduleOf = moduleFolders(project);
  const modules = unique(project.files.filter(isGoTest).flatMap((path) => moduleOf(path) ?? []));
  return modules
    .filter((folder) => kindOf(joinPath(folder, "main.go")) === "shipped")
    .map((cwd) => ({ command: "go test ./...", cwd }));
}
