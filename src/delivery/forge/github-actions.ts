import { DAY_MS, dayOf } from "../../core/days.js";
import type { Job } from "../../core/queue/dispatch.js";
import type { ForgeAccess } from "./access.js";
import { restApi } from "./github-api.js";
import { REPO } from "./pulls.js";

export interface Workflow {
  /** Those that were dispatched in the last two days. */
  jobs(): Promise<Job[]>;
  dispatch(inputs: Readonly<Record<string, string>>): Promise<void>;
}

interface WorkflowRun {
  display_title: string;
  html_url: string;
  status: string | null;
  conclusion: string | null;
}

const RECENT_MS = 2 * DAY_MS;

/** The workflow in this file of `.github/workflows`, as the branch of `access` has it. */
export function workflowOn(access: ForgeAccess, file: string): Workflow {
  const api = restApi(access);
  const path = `${REPO}/actions/workflows/{file}`;
  return {
    async jobs() {
      const created = `>=${dayOf(Date.now() - RECENT_MS)}`;
      const runs = await api.all(
        `GET ${path}/runs`,
        { file, event: "workflow_dispatch", created, per_page: 100 },
        (page: { workflow_runs: WorkflowRun[] }) => page.workflow_runs,
      );
      return runs.map(({ display_title, html_url, status, conclusion }) => ({
        title: display_title,
        url: html_url,
        conclusion: status === "completed" ? (conclusion ?? "completed") : null,
      }));
    },

    async dispatch(inputs) {
      await api.call(`POST ${path}/dispatches`, { file, ref: access.branch, inputs });
    },
  };
}
