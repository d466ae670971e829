import type { Runner } from "../runner.js";
import { watchReports } from "./watch.js";

/** A command that is declared to write JUnit XML or TAP. Without a fresh report, it has shown nothing. */
export const reports: Runner = {
  name: "reports",
  recognises: () => false,
  prepare: async (request) => ({ command: request.command, env: {}, ...watchReports(request) }),
};
