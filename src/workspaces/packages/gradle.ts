// A Gradle script is code. So the change's scripts are only read for coordinates, and the base's build downloads those.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { unique } from "../../core/collections.js";
import { OWN_HOME } from "../../runners/jvm/settings.js";
import { runnerNamed } from "../../runners/registry.js";
import { HELPERS } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import { type Ecosystem, entriesOf, inEach, type Pin, textAt, valueAt } from "./ecosystem.js";

/** `group:name`, and a version if there is one. */
type Coordinates = [name: string, version: string | undefined];

const COMMENT = /^\s*\/\*[^]*?\*\/|(?<!\S)\/\/.*/gm;
const LITERAL = /["']([a-z][\w.-]*:[a-z][\w.-]*)(?::([\d$][^"'\s@]*))?["']/gi;
const NAMED_PARTS =
  /\bgroup\s*[:=]\s*["'](.+?)["'],\s*name\s*[:=]\s*["'](.+?)["'](?:,\s*version\s*[:=]\s*["'](.+?)["'])?/g;
const PLUGIN = /\b(id|kotlin)[\s(]+["']([\w.-]+)["'][\s).]+version[\s(]+["'](.+?)["']/g;
const LOCKED = /^([\w.-]+:[\w.-]+):([^=\s]+)/gm;
/** A variable that holds a version, other than the project's own. */
const VERSION_VARIABLE = /\b(?!version\b)(\w+)["'\]]*\s*[=,]\s*["']?(\d+\.\d[\w.+-]*)/g;
const REPOSITORY = /\bmaven\s*(?:\(|\{[^}]*?\b(?:url|setUrl)\b)[^"'\n]*["']([a-z]+:\/\/[^"']+)/g;

export const gradle: Ecosystem = {
  source: "Main.java",
  runner: runnerNamed("gradle"),
  linksToUserCache: true,
  isPinFile: (path) => /\.gradle(\.kts)?$|\.versions\.toml$|(^|[/-])gradle\.(lockfile|properties)$/.test(path),
  // All builds share one cache.
  folderOf: async () => "",
  pinsIn,
  takes: () => false,
  settings: { files: [".gradle/gradle.properties"], variables: /^ORG_GRADLE_PROJECT_\w+$/ },

  async install({ cwds, before, pins, kept, scratch, download }) {
    const [old, own] = [coordinatesOf(before), coordinatesOf(pins)];
    const [request, cache] = [join(scratch, "request.json"), join(kept, "modules-2")];
    const [added, removed] = [own.filter((one) => !old.includes(one)), old.filter((one) => !own.includes(one))];
    writeFileSync(request, JSON.stringify({ added, removed }));
    const script = join(HELPERS, "gradle/download.gradle");
    const flags = `--no-daemon --quiet -Dorg.gradle.configuration-cache=false --init-script ${quote(script)}`;
    // A check can have one read-only cache, so this one has links to all of the user's packages.
    await download(
      `set +e\n${OWN_HOME}set -e
unset GRADLE_RO_DEP_CACHE
mkdir -p "$GRADLE_USER_HOME/caches" ${quote(cache)}
ln -s ${quote(cache)} "$GRADLE_USER_HOME/caches"
ln -s "$HOME/.gradle/gradle.properties" "$GRADLE_USER_HOME"
if [ -d "$theirs/caches/modules-2" ]; then
  cp -Rs "$theirs"/caches/modules-2/files-* ${quote(cache)}
  cp -R "$theirs"/caches/modules-2/metadata-* ${quote(cache)}
fi
${inEach(cwds, `gradle=gradle && { ./gradlew --version >/dev/null 2>&1 && gradle=./gradlew; $gradle ${flags} cbcDownload; }`)}
rm -f ${quote(cache)}/*.lock
git clean -fdXq || true`,
      { env: { CBC_GRADLE_HOME: join(scratch, "gradle"), CBC_GRADLE_REQUEST: request } },
    );
    return { downloads: { CBC_GRADLE_CACHE: kept } };
  },
};

/** With the variables of all the files filled in. */
export function coordinatesOf(pins: readonly Pin[]): string[] {
  const variables = new Map(
    pins.flatMap(({ name, file, detail, version }) => (name === file ? [[detail, version]] : [])),
  );
  const filled = (text: string): string =>
    text.replace(/\$\{?(?:\w+\.)*(\w+)\}?/g, (whole, key) => variables.get(key) ?? whole);
  const packages = pins.filter(({ name, file }) => name !== "" && name !== file);
  return unique(packages.map(({ name, version }) => (version ? `${name}:${filled(version)}` : name)));
}

function pinsIn(file: string, text: string): Pin[] {
  const pinOf = ([name, version]: Coordinates): Pin => ({
    name,
    version: version ?? null,
    detail: "",
    file,
    group: file,
  });
  if (file.endsWith(".toml")) return inCatalogue(parse(text)).map(pinOf);
  const code = text.replace(COMMENT, "");
  const all = (pattern: RegExp): RegExpExecArray[] => [...code.matchAll(pattern)];
  if (file.endsWith(".lockfile"))
    return all(LOCKED).map(([, name = "", version]) => ({ ...pinOf([name, version]), group: undefined }));
  return [
    // With no version and no dot, it may as well be a task's path.
    ...all(LITERAL).flatMap(([, name = "", version]) => (version || name.includes(".") ? pinOf([name, version]) : [])),
    ...all(NAMED_PARTS).map(([, group, name, version]) => pinOf([`${group}:${name}`, version])),
    ...all(PLUGIN).map(([, kind, id = "", version]) =>
      pinOf([markerOf(kind === "id" ? id : `org.jetbrains.kotlin.${id}`), version]),
    ),
    ...all(VERSION_VARIABLE).map(([, detail = "", version = ""]) => ({ name: file, version, detail, file })),
    ...all(REPOSITORY).map(([, source]) => ({ name: "", version: null, detail: "", file, source })),
  ];
}

/** The artifact by which Gradle finds a plugin. */
const markerOf = (id: string): string => `${id}:${id}.gradle.plugin`;

function inCatalogue(catalogue: unknown): Coordinates[] {
  const versionOf = (entry: unknown): string | undefined => {
    const reference = textAt(entry, "version", "ref");
    const version = reference ? valueAt(catalogue, "versions", reference) : valueAt(entry, "version");
    return textAt(version) ?? textAt(version, "strictly") ?? textAt(version, "require") ?? textAt(version, "prefer");
  };
  const libraries = entriesOf(valueAt(catalogue, "libraries")).map(([, entry]): Coordinates => {
    const text = textAt(entry) ?? textAt(entry, "module") ?? `${textAt(entry, "group")}:${textAt(entry, "name")}`;
    const [group, name, version = versionOf(entry)] = text.split(":");
    return [`${group}:${name}`, version];
  });
  const plugins = entriesOf(valueAt(catalogue, "plugins")).map(([, entry]): Coordinates => {
    const [id = "", version = versionOf(entry)] = (textAt(entry) ?? textAt(entry, "id") ?? "").split(":");
    return [markerOf(id), version];
  });
  return [...libraries, ...plugins];
}
