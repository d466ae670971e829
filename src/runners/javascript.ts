// What the JavaScript runners share.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { javascript } from "../languages/javascript/index.js";
import { HELPERS } from "../system/installation.js";
import { openChannel } from "./helper-report.js";
import { detectPackages } from "./package-scripts.js";
import type { Runner, RunRequest, Session } from "./runner.js";
import { filesAsArguments } from "./selection.js";
import { v8Coverage } from "./v8-coverage.js";

/** Fills in the usual members. The runner's own `detect` is asked only about a project with no test script. */
export function javascriptRunner(own: Pick<Runner, "name" | "recognises"> & Partial<Runner>): Runner {
  return {
    language: javascript,
    image: "node:22",
    coverage: v8Coverage,
    installs: {
      "pnpm-lock.yaml": "pnpm install",
      "yarn.lock": "yarn install",
      "bun.lock": "bun install",
      "package-lock.json": "npm ci",
    },
    installOne: "npm install --no-save",
    prepare: withPreload,
    select: filesAsArguments(/^(-[tg]|--(testNamePattern|testPathPatterns?|test-name-pattern|grep|match|shard))$/),
    ...own,
    async detect(project) {
      const scripts = await detectPackages(project);
      return scripts.length > 0 ? scripts : ((await own.detect?.(project)) ?? []);
    },
  };
}

/** helpers/node/preload.cjs finds the runner wherever the command starts it, adds our reporter, and selects the files. */
export async function withPreload(request: RunRequest): Promise<Session> {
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
    ...channel,
    command,
    env: { ...channel.env, NODE_OPTIONS: `${options} ${check.env.NODE_OPTIONS ?? ""}` },
  };
}
