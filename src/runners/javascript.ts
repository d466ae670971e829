import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { nameOf } from "../core/paths.js";
import { HELPERS } from "../system/installation.js";
import { openChannel } from "./helper-report.js";
import { starts } from "./launchers.js";
import type { Runner, RunRequest, Session } from "./runner.js";

/** Every JavaScript runner is reached the same way: helpers/node/preload.cjs finds it, wherever the command starts it. */
async function prepare(request: RunRequest): Promise<Session> {
  const { command, check } = request;
  const channel = openChannel(request);
  // Node wants a destination for every reporter once there are two.
  const undirected = /--test-reporter[= ]/.test(command) && !command.includes("--test-reporter-destination");
  const options = [
    `--require ${JSON.stringify(join(HELPERS, "node/preload.cjs"))}`,
    `--test-reporter=${pathToFileURL(join(HELPERS, "node/node-test-reporter.mjs")).href}`,
    "--test-reporter-destination=stdout",
    ...(undirected ? ["--test-reporter-destination=stdout"] : []),
  ].join(" ");
  return {
    // A script that sets NODE_OPTIONS itself would drop ours.
    command: command.replace(/\bNODE_OPTIONS=/g, () => 'NODE_OPTIONS="$CBC_NODE_OPTIONS "'),
    env: { ...channel.env, NODE_OPTIONS: `${options} ${check.env.NODE_OPTIONS ?? ""}`, CBC_NODE_OPTIONS: options },
    results: async () => channel.results(),
    loaded: () => channel.loaded(),
  };
}

export const vitest: Runner = { name: "vitest", recognises: (words) => starts(/^vitest(\.mjs)?$/, words), prepare };

export const jest: Runner = {
  name: "jest",
  recognises: (words) =>
    starts(/^jest(\.js)?$/, words) ||
    (starts(/^(react-scripts|craco|react-app-rewired)$/, words) && words.includes("test")),
  prepare,
};

export const mocha: Runner = {
  name: "mocha",
  isLight: true,
  recognises: (words) => starts(/^(_|ts-)?mocha(\.js)?$/, words),
  prepare,
};

export const nodeTest: Runner = {
  name: "node:test",
  isLight: true,
  recognises: (words) => words.includes("--test") && words.some((word) => /^(node|tsx)$/.test(nameOf(word))),
  prepare,
};
