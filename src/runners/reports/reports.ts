import { nameOf } from "../../core/paths.js";
import type { Detected, Project, Runner } from "../runner.js";
import { watchReports } from "./watch.js";

const ALWAYS_REPORTS = /^(mvnw?|gradlew?)$/;

/** A command that is known to write JUnit XML or TAP. Without a fresh report, it has shown nothing. */
export const reports: Runner = {
  name: "reports",
  recognises: ([program = "", ...rest]) =>
    ALWAYS_REPORTS.test(nameOf(program)) && rest.some((word) => /(^|:)(test|verify)$/.test(word)),
  detect: detectJvm,
  prepare: async (request) => ({ command: request.command, env: {}, ...watchReports(request) }),
};

async function detectJvm({ files }: Project): Promise<Detected[]> {
  const program = (wrapper: string, installed: string): string =>
    files.includes(wrapper) ? `./${wrapper}` : installed;
  if (files.includes("pom.xml"))
    return [{ command: `${program("mvnw", "mvn")} --batch-mode --fail-at-end test`, cwd: "" }];
  const isGradle = files.some((path) => /^(build|settings)\.gradle(\.kts)?$/.test(path));
  return isGradle
    ? [{ command: `${program("gradlew", "gradle")} --no-daemon --no-build-cache --continue test`, cwd: "" }]
    : [];
}
