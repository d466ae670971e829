import { networkInterfaces } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { writeFiles } from "../support/project.js";
import { startModelServer } from "./model-server.js";

/** All the variables that a real program gets: a scratch home, an invented login, and a scripted model on loopback. */
export async function environmentFor(project, login, replies) {
  if (Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("Run these with `npm run test:agents`, which leaves them only loopback.");
  const server = await startModelServer(replies);
  onTestFinished(server.close);
  const { env: own, home = {} } = login(server.url);
  writeFiles(project.env.HOME, home);
  const programs = [
    join(PACKAGE_ROOT, ".tools/agents/node_modules/.bin"),
    // Its main package would run it while it is installed, with this machine's variables.
    join(PACKAGE_ROOT, `.tools/agents/node_modules/opencode-linux-${process.arch}/bin`),
    dirname(process.execPath),
    "/usr/bin",
    "/bin",
  ];
  const { HOME, CBC_HOME } = project.env;
  return { env: { PATH: programs.join(delimiter), HOME, CBC_HOME, ...own }, requests: server.requests };
}
