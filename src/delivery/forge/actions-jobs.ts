// The jobs of a workflow's run, which GitHub and Gitea list alike.
import type { Api } from "./api.js";
import type { FailedJob } from "./job-logs.js";
import { REPO } from "./pulls.js";

interface Job {
  id: number;
  name: string;
  conclusion?: string | null;
  html_url: string | null;
}

export async function failedJobsOf(api: Api, run_id: number): Promise<(FailedJob & { url: string | null })[]> {
  const jobs = await api.all(
    `GET ${REPO}/actions/runs/{run_id}/jobs`,
    { run_id },
    (page: { jobs: Job[] }) => page.jobs,
  );
  return jobs
    .filter(({ conclusion }) => conclusion === "failure" || conclusion === "timed_out")
    .map(({ id: job_id, name, html_url: url }) => ({
      name,
      url,
      log: () => api.stream(`GET ${REPO}/actions/jobs/{job_id}/logs`, { job_id }),
    }));
}
