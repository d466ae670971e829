import { edited, type TextEdit } from "../../core/outline.js";
import { type Language, languageOf, type Source } from "../outline/outline.js";
import { argumentsOf, calleeOf, isCall } from "../syntax/expressions.js";

/** Each makes a file fail when it is loaded or linked, and show a mark as it does. */
const BREAKERS: Record<Language, (text: string, mark: string) => string> = {
  // It gets past any `except Exception` around an optional import.
  python: (text, mark) => atTop(text, `raise BaseException("${mark}")`),
  javascript: (text, mark) => atTop(text, `throw new Error("${mark}");`),
  // Variables are set before any init function runs, so all of a package's broken files show their marks.
  go: (text, mark) =>
    `${text}\nvar _ = func() int { println("${mark}"); return 0 }()\n\nfunc init() { panic("broken on purpose") }\n`,
  rust: (text, mark) => `${text}\ncompile_error!("${mark}");\n`,
  shell: (text, mark) => atTop(text, `echo ${mark} >&2; exit 97`),
};

/** A `#!` line, and Python's `from __future__`, have to stay first. */
export function atTop(text: string, statement: string): string {
  return text.replace(/^(([^]*\n)?from __future__ .*\r?\n|#!.*\r?\n)?/, (first) => `${first}${statement}\n`);
}

/** In a language that we do not know, a line of nonsense will do. */
export function broken(path: string, text: string, mark: string): string {
  const language = languageOf(path);
  return language ? BREAKERS[language](text, mark) : `) ${mark} (\n${text}\n<script>) ${mark} (</script>\n`;
}

const PLANTED_STATUS = 97;

const LAST_WORDS: Partial<Record<Language, string>> = {
  python: `raise SystemExit(${PLANTED_STATUS})`,
  javascript: `process.exitCode = ${PLANTED_STATUS};`,
  shell: `exit ${PLANTED_STATUS}`,
};

/** A script that fails wherever it would have ended by itself. If it still passes, something else ended it. */
export function failingAtItsEnd({ language, root, text }: Source): string | null {
  const ending = LAST_WORDS[language];
  if (!ending || /\b(unittest|pytest)\.main\(/.test(text)) return null;
  const exits = root.walk().flatMap((node): TextEdit[] => {
    if (language === "shell") {
      const name = node.type === "command" ? node.field("name") : undefined;
      if (name?.text === "exit") return [{ ...node.span, text: ending }];
      return name?.text === "exec" && node.field("argument") ? [{ ...name.span, text: "" }] : [];
    }
    if (node.type === "assignment_expression" && node.field("left")?.text === "process.exitCode") {
      return [{ ...node.span, text: `process.exitCode = [${node.field("right")?.text}, ${PLANTED_STATUS}][1]` }];
    }
    if (!isCall(node) || !/^((sys|process)\.exit|exit|quit|SystemExit|os\._exit)$/.test(calleeOf(node))) return [];
    return [{ ...node.span, text: `${calleeOf(node)}([${argumentsOf(node)[0]?.text ?? 0}, ${PLANTED_STATUS}][1])` }];
  });
  return `${edited(text, exits)}\n${ending}\n`;
}
