// What package.json and the lockfiles of npm, pnpm, Yarn and Bun ask for.
import { nameOf } from "../../core/paths.js";
import { sha256 } from "../../system/files.js";
import { entriesOf, type Pin, textAt, valueAt } from "./ecosystem.js";

const LISTS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const OVERRIDES = ["overrides", "resolutions", "pnpm"];
const URL = /\b[a-z][a-z+]*:\/\/[^\s"',}]+|\b(?:git@|github:)[^\s"',}]+/g;
const USUAL_REGISTRY = /^https:\/\/registry\.(npmjs\.org|yarnpkg\.com)\//;
/** A package's name and version, as each text lockfile has them. */
const ENTRIES: Readonly<Record<string, RegExp>> = {
  "pnpm-lock.yaml": /^ {2}'?\/?((?:@[^/\s]+\/)?[^@/\s]+)[@/](\d[^:('_\s]*)/gm,
  "yarn.lock": /^"?((?:@[^/\s]+\/)?[^@\s"]+)@(?!workspace:).*:\n +version:? "?([^"\s]+)/gm,
  "bun.lock": /^ +"[^"]+": \["((?:@[^/]+\/)?[^@"]+)@(\d[^"]*)"/gm,
};

export function pinsIn(file: string, text: string): Pin[] {
  const name = nameOf(file);
  if (name === "package.json") return declaredIn(file, JSON.parse(text));
  if (name.endsWith(".json")) return lockedIn(file, JSON.parse(text));
  const entry = ENTRIES[name];
  return [
    // No version says whether a patch, or a lockfile that we cannot read, has been applied.
    { name: entry || name.endsWith(".yaml") ? "" : file, version: null, detail: sha256(text), file },
    ...(entry ? [...text.matchAll(entry)] : []).map(([, name = "", version = ""]) => ({
      name,
      version,
      detail: "",
      file,
    })),
    ...(/\.(lock|yaml)$/.test(name) ? sourcesIn(file, text.replace(/^ *(#|deprecated:).*/gm, "")) : []),
  ];
}

function declaredIn(file: string, manifest: unknown): Pin[] {
  const overrides = JSON.stringify(OVERRIDES.map((key) => valueAt(manifest, key)));
  const listed = LISTS.flatMap((list) =>
    entriesOf(valueAt(manifest, list)).map(([name, wanted]): Pin => {
      const range = String(wanted);
      const isElsewhere =
        /[/:]/.test(range) && !/^(npm|workspace|file|link|catalog|patch|portal):|^\.\.?\//.test(range);
      const version = /^\d+\.\d+\.\d+[\w.+-]*$/.test(range) ? range : null;
      return { name, version, detail: `${list} ${range}`, file, group: file, source: isElsewhere ? range : undefined };
    }),
  );
  return [...listed, { name: "", version: null, detail: overrides, file }, ...sourcesIn(file, overrides)];
}

/** The project's own packages are left out, so that a release is no change of dependencies. */
function lockedIn(file: string, lock: unknown): Pin[] {
  const pinOf = (place: string, entry: unknown): Pin => ({
    name: place.replace(/^.*node_modules\//, ""),
    version: textAt(entry, "version") ?? null,
    detail: `${place} ${textAt(entry, "integrity")}`,
    file,
    source: sourceOf(textAt(entry, "resolved")?.match(URL)?.[0] ?? textAt(entry, "version")?.match(URL)?.[0]),
  });
  const nested = (outer: unknown, place: string): Pin[] =>
    entriesOf(valueAt(outer, "dependencies")).flatMap(([name, entry]) => {
      const own = `${place}node_modules/${name}`;
      return [pinOf(own, entry), ...nested(entry, `${own}/`)];
    });
  const packages = entriesOf(valueAt(lock, "packages"));
  if (packages.length === 0) return nested(lock, "");
  return packages.flatMap(([place, entry]) => (place.includes("node_modules/") ? [pinOf(place, entry)] : []));
}

function sourcesIn(file: string, text: string): Pin[] {
  const sources = new Set((text.match(URL) ?? []).flatMap((url) => sourceOf(url) ?? []));
  return [...sources].map((source) => ({ name: "", version: null, detail: "", file, source }));
}

/** A registry is one source for all of its packages. Anything else may run code as it is fetched, so each address counts. */
function sourceOf(url: string | undefined): string | undefined {
  if (url === undefined || USUAL_REGISTRY.test(url)) return undefined;
  return /^(https?:\/\/[^/]+)\/.*\/-\/.*\.tgz/.exec(url)?.[1] ?? url;
}
