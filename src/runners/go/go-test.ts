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
const CHOOSES_TESTS = /\s--?run\b/;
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
  canNarrow: (command) => isPlain(command) && !CHOOSES_TESTS.test(command),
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

  prepare: (request) => sessionFor(request, {}),
};

/** What a second try does otherwise. */
interface RunMode {
  /** The compiler stops at the tenth error, and the flag that lifts this would miss the user's build cache. */
  listsAllErrors?: boolean;
  /** Named outright, a folder whose files are all for another platform is an error. A pattern links more packages. */
  usesPatterns?: boolean;
}

async function sessionFor(request: RunRequest, mode: RunMode): Promise<Session> {
  const events = new GoEvents();
  const exactly = (titles: readonly string[]): string => titles.map((title) => `^${escapeRegExp(title)}$`).join("/");
  const skip = request.skip.map(({ titles }) => exactly(titles)).join("|");
  // The project's own flags come later, and win.
  const flags = [
    "-json -count=1",
    // The whole run vets the code.
    ...(request.files ? ["-vet=off"] : []),
    ...(mode.listsAllErrors ? ["-gcflags=-e"] : []),
    ...(skip ? [quote(`-skip=${skip}`)] : []),
  ].join(" ");
  const needed: RunMode = {};
  return {
    command: (await narrowed(request, mode))
      .replace(/\s--?failfast(=\w+)?/g, "")
      .replace(GO_TEST, (start) => `${start.replace(/test\s+(-C.*)/, "$1 test")} ${flags}`),
    env: {},
    onLine: (line) => events.readLine(line),
    log: ({ output }) => readable(output),
    async results({ output }) {
      const results = await resultsOf(events, readable(output), request);
      needed.usesPatterns = request.files !== null && output.includes("build constraints exclude all Go files");
      needed.listsAllErrors = results.some(
        ({ kind, message }) => kind === "load" && message?.includes(": too many errors"),
      );
      return results;
    },
    async fallback() {
      if (needed.usesPatterns && !mode.usesPatterns) return sessionFor(request, { ...mode, usesPatterns: true });
      return needed.listsAllErrors && !mode.listsAllErrors
        ? sessionFor(request, { ...mode, listsAllErrors: true })
        : null;
    },
  };
}

function isPlain(command: string): boolean {
  return simpleCommands(command).length === 1 && !/\s-C\b/.test(command);
}

/** The command for the wanted files alone, where it is plain enough to be narrowed. */
async function narrowed({ command, files, only, project, check }: RunRequest, mode: RunMode): Promise<string> {
  const [present, moduleOf] = [new Set(project.files), moduleFolders(project)];
  const isOurs = (path: string): boolean =>
    isWithin(check.cwd, path) && present.has(path) && moduleOf(path) === moduleOf(check.cwd);
  const wanted = files?.filter(isOurs) ?? [];
  if (wanted.length === 0 || !wanted.every(isGoTest) || !isPlain(command)) return command;

  const folders = unique(wanted.map((path) => relativeTo(check.cwd, folderOf(path))));
  const packages = folders.map((folder) => quote(`./${joinPath(folder, mode.usesPatterns ? "..." : "")}`));
  const declared = await declarationsIn(project, wanted);
  const canSelect = !CHOOSES_TESTS.test(command) && wanted.every((path) => declared.some(({ file }) => file === path));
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
