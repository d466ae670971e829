import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ShowDocumentParams } from "vscode-languageserver";
import { UsageError } from "../../core/errors.js";
import { listed } from "../../core/text.js";
import { apply, type Options, type RunResult, scan, show, solve, verify } from "../../index.js";
import { isFile, readIfPresent } from "../../system/files.js";
import type { Display } from "./display.js";
import type { EditorProject } from "./project.js";
import { goalFor, Selection } from "./selection.js";

export interface CommandCall {
  /** The command's first argument. */
  argument: unknown;
  options: Options & { repository: string };
  project: EditorProject;
  display: Display;
  /** The dashboard's link. The first call starts it. */
  dashboard(): Promise<string>;
}

export interface Reply {
  /** For the person. */
  message?: string;
  isWarning?: boolean;
  open?: ShowDocumentParams;
  /** For the client. */
  value?: unknown;
}

interface Command {
  /** Above its progress. */
  title: string;
  perform(call: CommandCall): Promise<Reply>;
}

export const COMMANDS: Record<string, Command> = {
  "cbc.verify": { title: "cbc verify", perform: async ({ options }) => replyTo(await verify(options)) },

  "cbc.solve": {
    title: "cbc solve",
    async perform({ argument, options, project }) {
      const { data: selection } = Selection.safeParse(argument);
      const path = selection ? project.pathOf(selection.uri) : null;
      const text = path === null ? null : readIfPresent(join(project.root, path));
      if (!selection || path === null || text === null)
        throw new UsageError(
          "this is no selection in a file of the project",
          "Save the file there, and select some code.",
        );
      return replyTo(await solve(goalFor(selection, path, text), options));
    },
  },

  "cbc.scan": {
    title: "cbc scan",
    async perform({ options, display }) {
      const map = await scan({ ...options, onProgress: options.onNotice });
      display.showMap(map);
      const counts = Object.entries(map.zones).map(([zone, count]) => `${count} ${zone}`);
      return { message: [`${counts.join(", ")}.`, ...map.not_measured].join(" "), value: map.zones };
    },
  },

  "cbc.diff": {
    title: "cbc diff",
    async perform(call) {
      const { run_id, state, artifacts } = await show(runIn(call), call.options);
      if (state === "running" || !isFile(artifacts.patch))
        throw new UsageError(`run ${run_id} has no patch yet`, "Wait for its verdict.");
      return { open: { uri: pathToFileURL(artifacts.patch).href, takeFocus: true } };
    },
  },

  "cbc.apply": {
    title: "cbc apply",
    async perform(call) {
      const applied = await apply(runIn(call), call.options);
      call.display.filesChanged();
      const verb = applied.status === "applied" ? "is now" : "was already";
      return { message: `The change ${verb} in ${listed(applied.changed_files)}.`, value: applied };
    },
  },

  "cbc.dashboard": {
    title: "cbc serve",
    async perform({ argument, dashboard }) {
      const link = new URL(await dashboard());
      if (typeof argument === "string") link.pathname += `runs/${encodeURIComponent(argument)}`;
      return { open: { uri: link.href, external: true } };
    },
  },
};

function runIn({ argument, display }: CommandCall): string {
  const id = typeof argument === "string" ? argument : display.runId;
  if (id === undefined) throw new UsageError("no change has been judged in this project", "Verify one first.");
  return id;
}

function replyTo(result: RunResult): Reply {
  const { verification, risk, decision, state_reason, delivery } = result;
  if (decision === null) return { message: `No verdict: ${state_reason}.`, isWarning: true, value: result };
  const isVerified = verification.status === "VERIFIED";
  const sentences = [
    `${verification.status}: ${verification.summary}`,
    isVerified ? risk.level === "high" && `High risk: ${listed(risk.reasons)}.` : verification.findings[0]?.hint,
    delivery?.branch && `It is on the branch ${delivery.branch}.`,
  ];
  return {
    message: sentences.filter(Boolean).join(" "),
    isWarning: !isVerified || risk.level === "high",
    value: result,
  };
}
