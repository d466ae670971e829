import { openChannel } from "./helper-report.js";
import { starts } from "./launchers.js";
import { pythonPath } from "./python.js";
import type { Runner } from "./runner.js";

export const pytest: Runner = {
  name: "pytest",
  recognises: (words) => starts(/^py\.?test(-3)?$/, words),

  async prepare(request) {
    const channel = openChannel(request);
    return {
      command: request.command,
      env: {
        ...channel.env,
        PYTHONPATH: pythonPath(request),
        PYTEST_PLUGINS: [request.check.env.PYTEST_PLUGINS ?? [], "cbc_pytest"].flat().join(","),
      },
      results: async ({ output }) =>
        !channel.started() && /No module named '?pytest\b/.test(output) ? null : channel.results(),
    };
  },
};
