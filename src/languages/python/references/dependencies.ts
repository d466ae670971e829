import { folderOf } from "../../../core/paths.js";
import type { DependencyRules } from "../../references/reader.js";
import { MODULES } from "./standard.js";

const MANIFEST =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|[\w.-]*requirements([\w.-]*|\/[^/]+)\.(txt|in))$/;

/** Well-known modules whose name is no part of their distribution's. */
const DISTRIBUTIONS: Readonly<Record<string, string>> = {
  bs4: "beautifulsoup",
  bson: "pymongo",
  cv2: "opencv",
  fitz: "pymupdf",
  google: "protobuf",
  MySQLdb: "mysqlclient",
  pkg_resources: "setuptools",
  skimage: "scikitimage",
  sklearn: "scikitlearn",
};

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

export const dependencies: DependencyRules = {
  packageOf(specifier) {
    const name = /^[a-z]\w*/i.exec(specifier)?.[0];
    return name === undefined || MODULES.has(name) ? null : name;
  },
  scopeOf: (path) => (MANIFEST.test(path) ? folderOf(path).replace(/(^|\/)requirements$/, "") : null),
  // A requirement is quoted, or starts a line or a value, in each of these formats.
  declaredIn: (text) => text.replace(/(^|\s)#.*/g, "").match(/(?<=(^[ \t-]{0,12}|["'[,=] ?))[a-z][\w.-]*/gim) ?? [],
  // Only an installed distribution says which modules it holds. Most have the name in theirs, as PyYAML has `yaml`.
  provides: (declared, imported) =>
    [imported, DISTRIBUTIONS[imported]].some(
      (name) => typeof name === "string" && plain(declared).includes(plain(name)),
    ),
};
