import { fileURLToPath } from "node:url";
import {
  type ClientCapabilities,
  type CodeActionParams,
  CodeLensRefreshRequest,
  Command,
  type Connection,
  createConnection,
  type ExecuteCommandParams,
  MessageType,
  ShowMessageNotification,
  TextDocumentSyncKind,
} from "vscode-languageserver";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { UsageError } from "../../core/errors.js";
import { printable } from "../../core/text.js";
import type { Options } from "../../index.js";
import { VERSION } from "../../system/installation.js";
import { clientDisconnected } from "../disconnect.js";
import { errorText } from "../error-text.js";
import { PendingCalls } from "../pending-calls.js";
import { progressListeners } from "../progress.js";
import { COMMANDS, type Reply } from "./commands.js";
import { Display } from "./display.js";
import { type EditorProject, openEditorProject } from "./project.js";
import { watchRuns } from "./recent-runs.js";

export interface LspOptions extends Pick<Options, "config" | "isolation" | "signal"> {
  /** Serves a project's dashboard until the signal aborts, and gives its link. */
  startDashboard(repository: string, signal: AbortSignal): Promise<string>;
}

const CANCEL = "cbc.cancel";

/** Serves one project on standard input and output, until the editor leaves or the signal aborts. */
export async function serveLsp({ config, isolation, signal, startDashboard }: LspOptions): Promise<void> {
  const leaving = new AbortController();
  // The library's own watchdog exits at once, which would leave checks running.
  const connection = createConnection(
    (logger) =>
      createProtocolConnection(new StreamMessageReader(process.stdin), new StreamMessageWriter(process.stdout), logger),
    { shutdownReceived: false, initialize() {}, exit: () => leaving.abort() },
  );
  const options = { config, isolation, signal: leaving.signal };
  const pendingCalls = new PendingCalls();
  let abilities: ClientCapabilities;
  let project: EditorProject;
  let display: Display;
  let dashboard: Promise<string> | undefined;

  connection.onInitialize(async ({ capabilities, workspaceFolders, rootUri }) => {
    const folder = workspaceFolders?.[0]?.uri ?? rootUri;
    abilities = capabilities;
    project = await openEditorProject(folder ? fileURLToPath(folder) : process.cwd());
    display = new Display(connection, project, options, () => {
      if (abilities.workspace?.codeLens?.refreshSupport)
        connection.sendRequest(CodeLensRefreshRequest.type).catch(() => {});
    });
    return {
      serverInfo: { name: "cbc", version: VERSION },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Full, save: true },
        codeLensProvider: {},
        codeActionProvider: true,
        executeCommandProvider: { commands: [...Object.keys(COMMANDS), CANCEL] },
      },
    };
  });
  connection.onInitialized(() => {
    watchRuns(project.root, (histories) => display.showRuns(histories), options).catch((error: unknown) =>
      say(connection, MessageType.Error, errorText(error)),
    );
  });
  connection.onDidChangeTextDocument(({ textDocument, contentChanges }) =>
    display.textChanged(textDocument.uri, contentChanges.at(-1)?.text ?? null),
  );
  connection.onDidSaveTextDocument(({ textDocument }) => display.textChanged(textDocument.uri, null));
  connection.onDidCloseTextDocument(({ textDocument }) => display.textChanged(textDocument.uri, null));
  connection.onDidChangeWatchedFiles(() => display.filesChanged());
  connection.onCodeLens(({ textDocument }) => display.lensesFor(textDocument.uri));
  connection.onCodeAction((params) => (project.pathOf(params.textDocument.uri) === null ? [] : actionsFor(params)));
  connection.onShutdown(() => pendingCalls.endAll());

  async function perform({ command, arguments: [argument] = [] }: ExecuteCommandParams): Promise<Reply> {
    if (command === CANCEL) return pendingCalls.endAll().then(() => ({}));
    const known = Object.hasOwn(COMMANDS, command) ? COMMANDS[command] : undefined;
    if (!known)
      throw new UsageError(`there is no command ${command}`, `Use one of ${Object.keys(COMMANDS).join(", ")}.`);
    const progress = await connection.window.createWorkDoneProgress();
    const cancelled = new AbortController();
    progress.token.onCancellationRequested(() => cancelled.abort());
    progress.begin(known.title, undefined, undefined, true);
    const listeners = progressListeners((message) => progress.report(message));
    const work = (own: AbortSignal): Promise<Reply> =>
      known.perform({
        argument,
        project,
        display,
        options: { ...options, ...listeners, signal: own, repository: project.root },
        dashboard: () => (dashboard ??= startDashboard(project.root, leaving.signal)),
      });
    return pendingCalls.run(work, cancelled.signal).finally(() => progress.done());
  }

  connection.onExecuteCommand(async (params) => {
    try {
      const { message, isWarning, open, value } = await perform(params);
      if (message) say(connection, isWarning ? MessageType.Warning : MessageType.Info, message);
      if (open && abilities.window?.showDocument?.support) await connection.window.showDocument(open);
      else if (open) say(connection, MessageType.Info, open.uri);
      return value ?? null;
    } catch (error) {
      say(connection, MessageType.Error, errorText(error));
      return null;
    }
  });

  connection.listen();
  await clientDisconnected(AbortSignal.any([leaving.signal, ...(signal ? [signal] : [])]));
  leaving.abort();
  await pendingCalls.endAll();
  process.stdin.destroy();
}

/** VS Code makes a link of `[text](command:…)` in a message, and a test's name can be anything. */
function say(connection: Connection, type: MessageType, message: string): void {
  const text = printable(message).replaceAll("](", "] (");
  void connection.sendNotification(ShowMessageNotification.type, { type, message: `cbc: ${text}` });
}

function actionsFor({ textDocument: { uri }, range, context }: CodeActionParams): Command[] {
  const isSelection = range.start.line !== range.end.line || range.start.character !== range.end.character;
  return [
    ...(isSelection ? [Command.create("Run CBC on Selection", "cbc.solve", { uri, range })] : []),
    ...(context.diagnostics.some(({ source }) => source === "cbc")
      ? [Command.create("Verify again", "cbc.verify")]
      : []),
  ];
}
