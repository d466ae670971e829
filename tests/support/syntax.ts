import { languageOf } from "../../src/languages/registry.js";
import { parse } from "../../src/languages/syntax/parse.js";

const EXTENSIONS = { python: "py", javascript: "js", typescript: "ts", rust: "rs", bash: "sh" };

export const pathFor = (parser) => `a.${EXTENSIONS[parser] ?? parser}`;
export const languageFor = (parser) => languageOf(pathFor(parser));
export const syntaxOf = (parser, text) => parse(languageFor(parser), pathFor(parser), text);
