import type { FoundConfig, ProjectConfig } from "../../config/project-config.js";
import type { Environment, Service } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { detectBuild } from "../../runners/package-build.js";
import type { Project } from "../../runners/runner.js";
import { quote } from "../../system/process/shell.js";

interface Settings {
  operator: ProjectConfig;
  repository: FoundConfig | null;
}

/** A command of a cbc.yaml runs beside that file. */
function beside(repository: FoundConfig | null, command: string | undefined): string | null {
  if (command === undefined) return null;
  return repository?.folder ? `cd ${quote(repository.folder)} || exit\n${command}` : command;
}

/** `setup` and `build`, as scripts that bring their variables along. The operator's win. */
export async function setupAndBuildFrom(
  project: Project,
  { operator, repository }: Settings,
): Promise<Pick<Environment, "setup" | "build">> {
  const exports = Object.entries({ ...repository?.config.env, ...operator.env }).map(
    ([name, value]) => `export ${quote(`${name}=${value}`)}\n`,
  );
  const script = (command: string | null): string | null => command && exports.join("") + command;
  return {
    setup: script(operator.setup ?? beside(repository, repository?.config.setup)),
    build: script(operator.build ?? beside(repository, repository?.config.build) ?? (await detectBuild(project))),
  };
}

/** The services that a check names, in that order; or all of them, if it says nothing. */
export function servicesFor(names: readonly string[] | undefined, { operator, repository }: Settings): Service[] {
  const from = (config: ProjectConfig | undefined, found: FoundConfig | null): [string, Service][] =>
    Object.entries(config?.services ?? {}).map(([name, { start, ready, stop, ...rest }]) => [
      name,
      { ...rest, name, start: beside(found, start), ready: beside(found, ready), stop: beside(found, stop) },
    ]);
  const declared = new Map([...from(repository?.config, repository), ...from(operator, null)]);
  return [...new Set(names ?? declared.keys())].map((name) => {
    const service = declared.get(name);
    if (service) return service;
    throw new UsageError(
      `a check needs the service "${name}", which is not declared`,
      declared.size > 0
        ? `Use one of: ${[...declared.keys()].join(", ")}.`
        : "Declare it under `services` in cbc.yaml.",
    );
  });
}
