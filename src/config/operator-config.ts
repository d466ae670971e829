import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { unique } from "../core/collections.js";
import { DELIVERY_LEVELS } from "../core/forge/destination.js";
import { ISOLATION_MODES } from "../core/options.js";
import { isFile, realPath } from "../system/files.js";
import { agentKeys } from "./agents-config.js";
import { parseLayer } from "./document.js";
import { amount, anyPath, choice, count, filled, flag, namesOf, webAddress } from "./fields.js";
import { ForgeConfig, passedVariable } from "./forge-config.js";
import { addLayer, type Layer } from "./layers.js";
import { ProjectConfig } from "./project-config.js";
import { storeSetting } from "./store-config.js";
import { TemporalConfig } from "./temporal-config.js";
import { readText } from "./text-file.js";

type Variables = Readonly<Record<string, string | undefined>>;

export type IsolationMode = (typeof ISOLATION_MODES)[number];

/** The only place that can loosen anything. */
export const OperatorConfig = ProjectConfig.extend({
  ...agentKeys,
  store: storeSetting("sqlite"),
  mirror: storeSetting("off"),
  trusted_keys: anyPath.optional(),
  queue: z.strictObject({ parallel: count.default(1) }).prefault({}),
  temporal: TemporalConfig.optional(),
  gc: z
    .strictObject({
      workspace_days: amount.default(7),
      workspace_gb: amount.default(10),
      log_days: amount.default(90),
      log_gb: amount.default(2),
    })
    .prefault({}),
  remediate: flag.default(false),
  notify: z.strictObject({ command: filled.optional(), webhook: webAddress.optional() }).prefault({}),
  delivery: choice(DELIVERY_LEVELS).default("branch"),
  forge: ForgeConfig.prefault({}),
  /** Those that this machine will clone for a task. The default is any. */
  repositories: z.array(filled).optional(),
  isolation: choice(ISOLATION_MODES).default("auto"),
  sandbox: choice(["local", "contree"]).default("local"),
  contree: z
    .strictObject({ image: filled.optional(), url: webAddress.optional(), project: filled.optional() })
    .prefault({}),
  untested_change: choice(["refuse", "review"]).default("refuse"),
  network: flag.default(false),
  pass_env: namesOf(passedVariable),
  expose: namesOf(anyPath),
});
export type OperatorConfig = z.infer<typeof OperatorConfig>;

function platformFolder(variables: Variables, xdgVariable: string, belowHome: string): string {
  const fallback = process.platform === "darwin" ? "Library/Application Support" : belowHome;
  return join(variables[xdgVariable] || join(variables.HOME ?? homedir(), fallback), "cbc");
}

export function storeHome(variables: Variables): string {
  return realPath(variables.CBC_HOME || platformFolder(variables, "XDG_STATE_HOME", ".local/state"));
}

function defaultConfigFile(variables: Variables): string {
  const folder = platformFolder(variables, "XDG_CONFIG_HOME", ".config");
  return ["config.yaml", "config.yml"].map((name) => join(folder, name)).find(isFile) ?? join(folder, "config.yaml");
}

/** The usual file, if it exists, with the named ones added to it in turn. */
export function readOperatorConfig(
  named: string | undefined | readonly (string | undefined)[],
  variables: Variables,
  onNotice?: (message: string) => void,
): OperatorConfig {
  const files = [...[defaultConfigFile(variables)].filter(isFile), ...[named].flat().flatMap((file) => file ?? [])];
  let config: Layer<OperatorConfig> = { value: OperatorConfig.parse({}), written: undefined };
  for (const [index, file] of files.entries()) {
    const earlier = unique(files.slice(0, index)).join(" or ");
    config = addLayer(config, readLayer(file, variables), (key) =>
      onNotice?.(`${file} cannot loosen ${key}, so the stricter value holds. To loosen it, edit ${earlier}.`),
    );
  }
  return config.value;
}

function readLayer(file: string, variables: Variables): Layer<OperatorConfig> {
  const { value: config, written } = parseLayer(readText(file, "config file"), file, OperatorConfig);
  const absolute = (path: string): string =>
    resolve(
      dirname(file),
      path.replace(/^~(?=\/|$)/, () => variables.HOME ?? homedir()),
    );
  config.trusted_keys &&= absolute(config.trusted_keys);
  for (const holder of [config, ...Object.values(config.agents)]) holder.expose = holder.expose.map(absolute);
  for (const agent of Object.values(config.agents))
    if (agent.executable?.includes("/")) agent.executable = absolute(agent.executable);
  return { value: config, written };
}
