// How Maven and Gradle are set up in a workspace, for a check and for an install alike.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../core/ports/workspace.js";
import { readIfPresent } from "../../system/files.js";

/** Plugins that check a file's layout before it is compiled, and would reject a probe's edits. */
const STYLE_CHECKS = ["checkstyle", "spotless.check", "spring-javaformat", "fmt", "formatter", "impsort", "pmd"];
/** Plugins that only inspect the project or its coverage. They can take a third of a short run, and would reject a test with no licence header. */
const AUDITS = ["enforcer", "animal.sniffer", "forbiddenapis", "modernizer", "spotbugs", "rat", "license", "jacoco"];

const skipping = (plugins: readonly string[]): string[] => plugins.map((plugin) => `-D${plugin}.skip=true`);
export const SKIPS_STYLE_CHECKS = skipping(STYLE_CHECKS);
export const SKIPS_AUDITS = skipping(AUDITS);

/**
 * Gradle must write to its home, so under isolation it gets one of its own. That shows the user's downloads, read-only:
 * the packages, the JDKs and the wrapper's distributions, whose locks it must make anew. A tree with an install of its
 * own has its packages in `CBC_GRADLE_CACHE`.
 */
export const OWN_HOME = `theirs=\${GRADLE_USER_HOME:-$HOME/.gradle}
export GRADLE_USER_HOME="$CBC_GRADLE_HOME"
packages=\${CBC_GRADLE_CACHE:-$theirs/caches}
if [ -d "$packages/modules-2" ]; then export GRADLE_RO_DEP_CACHE="$packages"; fi
mkdir -p "$GRADLE_USER_HOME"
cp -rsf "$theirs/wrapper" "$theirs/jdks" "$GRADLE_USER_HOME" 2>/dev/null
find "$GRADLE_USER_HOME" -maxdepth 5 -type l \\( -name '*.lck' -o -name '*.lock' \\) -delete
`;

/** The sandbox hides the user's settings, and Maven uses no downloaded file unless it knows the mirror that it came from. */
export function settingsFlags({ isolated, env, scratch }: Pick<Workspace, "isolated" | "env" | "scratch">): string[] {
  const settings = isolated && env.HOME ? readIfPresent(join(env.HOME, ".m2/settings.xml")) : null;
  if (!settings) return [];
  const file = join(scratch, "settings.xml");
  writeFileSync(file, withoutLogins(settings));
  return ["--settings", file];
}

/** Keeps where packages come from and where they lie. Servers, proxies, properties and URLs can all hold a login. */
export function withoutLogins(settings: string): string {
  const kept = settings
    .replace(/<!--[^]*?-->|<properties\b[^]*?<\/properties>/g, "")
    .replace(/(?<=:\/\/)[^/<]*@|(?<=:\/\/[^<?]{1,2000})\?[^<\]]*/g, "")
    .match(/<(localRepository|mirrors|profiles|activeProfiles)>[^]*?<\/\1>/g);
  return `<settings>${kept?.join("") ?? ""}</settings>\n`;
}
