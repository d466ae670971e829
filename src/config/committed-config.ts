import { UsageError } from "../core/errors.js";
import { ancestry, joinPath } from "../core/paths.js";
import type { Repository } from "../core/ports/repository.js";
import { parseFile } from "./document.js";
import { OperatorConfig } from "./operator-config.js";
import { type FoundConfig, PROJECT_FILES, ProjectConfig } from "./project-config.js";
import { committedText } from "./text-file.js";

/** The nearest cbc.yaml at or above a folder, as a commit has it. */
export async function readProjectConfig(
  repository: Repository,
  commit: string,
  from: string,
): Promise<FoundConfig | null> {
  for (const folder of ancestry(from)) {
    const paths = PROJECT_FILES.map((name) => joinPath(folder, name));
    const texts = await Promise.all(paths.map((path) => committedText(repository, commit, path)));
    if (!texts.includes(null)) throw new UsageError(`there is both ${paths.join(" and ")}`, "Keep one of the two.");
    for (const [index, path] of paths.entries()) {
      const text = texts[index];
      if (typeof text === "string") return { folder, config: parseCommitted(text, path) };
    }
  }
  return null;
}

function parseCommitted(text: string, path: string): ProjectConfig {
  const isOperators = (key: PropertyKey = ""): boolean => key in OperatorConfig.shape && !(key in ProjectConfig.shape);
  return parseFile(text, path, ProjectConfig, (hint, [key]) => {
    const remedy = isOperators(key) ? "A repository cannot set that: move it to your own config.yaml." : hint;
    return `${remedy} This file is read from the base commit, so the correction must be there too.`;
  });
}
