export type Grammar = "python" | "javascript" | "typescript" | "tsx" | "go" | "rust" | "java" | "bash";

const GRAMMARS: readonly (readonly [RegExp, Grammar])[] = [
  [/\.pyi?$/, "python"],
  [/\.[cm]?jsx?$/, "javascript"],
  [/\.[cm]?ts$/, "typescript"],
  [/\.tsx$/, "tsx"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
  [/\.(ba)?sh$/, "bash"],
];

export function grammarOf(path: string): Grammar | null {
  return GRAMMARS.find(([pattern]) => pattern.test(path))?.[1] ?? null;
}
