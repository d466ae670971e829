// To read a pom is to run its extensions, and those of its parents. So the project's own build only says, offline, what it
// lacks, and a build of ours downloads that.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { nameOf } from "../../core/paths.js";
import { childText, descendants, parseXml, type XmlElement } from "../../languages/xml.js";
import { SKIPS_STYLE_CHECKS, settingsFlags } from "../../runners/jvm/settings.js";
import { runnerNamed } from "../../runners/registry.js";
import { emptyFolder } from "../../system/files.js";
import { quote } from "../../system/process/shell.js";
import { mavenRepositoryIn } from "../../system/toolchains.js";
import type { Ecosystem, InstallJob, Pin } from "./ecosystem.js";

const NAMES_ARTIFACT = /^(dependency|plugin|parent|extension|path|annotationProcessorPath)$/;
const MISSING =
  /(?:The POM for|the artifact|artifacts could not be resolved:) ((?:[\w.-]+(?::[\w.+-]+){3,4}(?: \(.*?\))?(?:, )?)+)/g;
/** Any goal would do that resolves a project's dependencies and runs none of them. */
const RESOLVE = "org.apache.maven.plugins:maven-compiler-plugin:3.12.1:testCompile -Dmaven.test.skip";
/** Each round gets at least one step further: a parent, a plugin, the dependencies, Surefire's provider. */
const MAX_ROUNDS = 40;

/** The poms alone decide what is needed, so one empty test takes the place of the sources. Surefire wants one. */
const WITHOUT_SOURCES = `find . -type f -path '*/src/*' \\( -name '*.java' -o -name '*.kt' -o -name '*.groovy' -o -name '*.scala' \\) -delete
find . -type d -path '*/src/test' | while read -r tests; do
  mkdir -p "$tests/java" && echo 'class EmptyTest {}' > "$tests/java/EmptyTest.java"
done`;

export const maven: Ecosystem = {
  source: "Main.java",
  runner: runnerNamed("maven"),
  linksToUserCache: true,
  isPinFile: (path) => nameOf(path) === "pom.xml",
  // All builds share one local repository.
  folderOf: async () => "",
  pinsIn,
  takes: (path) => nameOf(path) === "pom.xml",
  settings: { files: [".m2/settings.xml", ".m2/settings-security.xml"], variables: /^MVNW_\w+$/ },

  async install(job) {
    const { cwds, kept, scratch, env, build, ask } = job;
    const home = env.HOME ?? "/";
    const repository = join(kept, "repository");
    // The wrappers are copied before any code of the change can edit them. Maven rewrites its own notes, so those are no links.
    await build(`for cwd in ${cwds.map((cwd) => quote(cwd || ".")).join(" ")}; do
  mkdir -p ${quote(kept)}/builds/"$cwd"
  cp -R "$cwd/mvnw" "$cwd/.mvn" ${quote(kept)}/builds/"$cwd" 2>/dev/null || true
done
${WITHOUT_SOURCES}
mkdir ${quote(repository)}
cd ${quote(mavenRepositoryIn(home) ?? join(home, ".m2/repository"))} 2>/dev/null || exit 0
cp -Rs "$PWD/." ${quote(repository)}
find . -type f \\( -name '*.repositories' -o -name '*.lastUpdated' -o -name 'resolver-status.*' -o -name 'maven-metadata*' \\) |
  tar -cf - -T - | tar -xf - -C ${quote(repository)}`);
    // This writes to `scratch`, so it too comes before any code of the change.
    const settings = settingsFlags({ isolated: true, env, scratch });
    for (const cwd of cwds) await downloadMissing(job, cwd, repository, settings);
    await ask("git clean -fdXq");
    return { downloads: { CBC_MAVEN_REPOSITORY: repository } };
  },
};

async function downloadMissing(job: InstallJob, cwd: string, repository: string, settings: string[]): Promise<void> {
  const { commands, before, kept, ask, download } = job;
  const words = commands.join(" ");
  const mvn = `mvn=mvn; ./mvnw --version >/dev/null 2>&1 && mvn=./mvnw
$mvn --batch-mode -Dmaven.repo.local=${quote(repository)}`;
  const flags = [
    ...settings,
    ...SKIPS_STYLE_CHECKS,
    ...(words.match(/(?<=\s)-P ?\S+/g) ?? []).map((flag) => flag.replace(" ", "")),
    ...["--offline", "--fail-at-end", "-Dmaven.test.failure.ignore", "-DfailIfNoTests=false"],
    /\sverify\b/.test(words) ? "verify" : "test",
  ];
  const quickStart = { MAVEN_OPTS: "-XX:TieredStopAtLevel=1" };
  const folder = join(kept, "builds", cwd);
  const asked = new Set<string>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const output = await ask(`${mvn} ${flags.map(quote).join(" ")}`, { cwd, env: quickStart });
    const missing = missingIn(output).filter((artifact) => !asked.has(artifact));
    if (missing.length === 0) return;
    for (const artifact of missing) asked.add(artifact);
    writeBuild(folder, missing, before);
    // A build gets by without a jar's pom, so only a failed build needs all that it asked for.
    const onFailure = output.includes("BUILD SUCCESS") ? "--fail-never" : "--fail-at-end";
    await download(`cd ${quote(folder)}\n${mvn} --quiet --update-snapshots ${onFailure} ${RESOLVE}`, {
      env: quickStart,
    });
  }
}

/** Each as `group:name:type:version`, with any classifier before the version. */
export function missingIn(output: string): string[] {
  return unique([...output.matchAll(MISSING)].flatMap(([, list = ""]) => list.match(/[\w.-]+(:[\w.+-]+){3,4}/g) ?? []));
}

/** A module for each artifact, so that two versions of one can be fetched. The repositories are the base's. */
function writeBuild(folder: string, artifacts: readonly string[], base: readonly Pin[]): void {
  const tag = (name: string, content = ""): string => content && `<${name}>${content}</${name}>`;
  const pom = (name: string, body: string): string =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>cbc</groupId><artifactId>${name}</artifactId><version>1</version><packaging>pom</packaging>${body}</project>`;
  const byId = new Map(
    base.flatMap(({ source, detail }) => (source ? [[childText(parseXml(detail), "id"), detail]] : [])),
  );
  const repositories = tag("repositories", [...byId.values()].join(""));
  emptyFolder(join(folder, "modules"));
  const modules = artifacts.map((artifact, at) => {
    const [groupId, artifactId, type, ...rest] = artifact.split(":");
    const fields = Object.entries({ groupId, artifactId, type, version: rest.pop(), classifier: rest.pop() });
    const dependency = tag("dependency", fields.map(([name, value]) => tag(name, value)).join(""));
    mkdirSync(join(folder, `modules/${at}`));
    writeFileSync(join(folder, `modules/${at}/pom.xml`), pom(`m${at}`, repositories + tag("dependencies", dependency)));
    return tag("module", `modules/${at}`);
  });
  writeFileSync(join(folder, "pom.xml"), pom("downloads", tag("modules", modules.join(""))));
}

function pinsIn(file: string, xml: string): Pin[] {
  const project = parseXml(xml);
  const elements = descendants(project);
  const childrenOf = (name: RegExp): XmlElement[] =>
    elements.flatMap((element) => (name.test(element.name) ? element.children : []));
  const properties = childrenOf(/^properties$/);
  const filled = (text: string): string =>
    text.replace(/\$\{([^}]+)\}/g, (whole, key) => properties.find(({ name }) => name === key)?.text ?? whole);
  const parent = project.children.find(({ name }) => name === "parent");
  const ownGroup = childText(project, "groupId") ?? childText(parent ?? project, "groupId");

  const artifacts = elements.flatMap((element): Pin[] => {
    const [group = "org.apache.maven.plugins", artifact, version] = ["groupId", "artifactId", "version"].map((key) =>
      childText(element, key),
    );
    if (!NAMES_ARTIFACT.test(element.name) || !artifact) return [];
    const isOwn = group === ownGroup || group.startsWith("${project.");
    const parts = descendants({
      ...element,
      children: element.children.filter(({ name }) => name !== "configuration"),
    });
    const detail = parts.map(({ text }) => text).join(" ");
    const name = isOwn ? "" : filled(`${group}:${artifact}`);
    return [{ name, version: version ? filled(version) : null, detail, file, group: file }];
  });
  // A property may set a version in another pom, as in a parent's.
  const versions = properties
    .filter(({ text }) => /^\d+\.\d/.test(text))
    .map(({ name, text }) => ({ name: file, version: text, detail: name, file }));
  const repositories = childrenOf(/^(repositories|pluginRepositories)$/).flatMap((element) => {
    const [url, declared] = [childText(element, "url"), filled(xml.slice(element.start, element.end))];
    const detail = declared.replaceAll("pluginRepository>", "repository>");
    return url ? [{ name: "", version: null, detail, file, source: filled(url) }] : [];
  });
  return [...artifacts, ...versions, ...repositories];
}
