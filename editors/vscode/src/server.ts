import { commands, type Disposable, window, workspace } from "vscode";
import { ExecuteCommandRequest, LanguageClient, RevealOutputChannelOn } from "vscode-languageclient/node";
import type { Notifications } from "../../../src/editor/lsp/protocol.js";

export type Listeners = { [M in keyof Notifications]: (params: Notifications[M]) => void };

/** The server first ends the checks that it has under way. */
const STOP_MS = 10_000;

/** Its errors go to the log alone, since ours come with a remedy. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The `cbc lsp` process of the first workspace folder. */
export class Server {
  private readonly listeners: Listeners;
  private readonly output = window.createOutputChannel("CBC", { log: true });
  private readonly watcher = workspace.createFileSystemWatcher("**");
  private client: Promise<QuietClient | null>;

  constructor(listeners: Listeners) {
    this.listeners = listeners;
    this.client = this.start();
  }

  async execute(command: string, argument?: unknown): Promise<void> {
    // The person may have installed cbc since it was last missed.
    if (!(await this.client)?.isRunning()) this.restart();
    const client = await this.client;
    await client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: argument ? [argument] : [] });
  }

  restart(): void {
    this.client = this.stop().then(() => this.start());
  }

  async stop(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) await client.stop(STOP_MS).catch(() => {});
  }

  get resources(): Disposable[] {
    return [this.output, this.watcher];
  }

  private async start(): Promise<QuietClient | null> {
    const [workspaceFolder] = workspace.workspaceFolders ?? [];
    if (!workspaceFolder) {
      void window.showErrorMessage("cbc works on a project. Open its folder first.");
      return null;
    }
    const settings = workspace.getConfiguration("cbc");
    const [command, config] = [settings.get("path", "cbc"), settings.get("config", "")];
    const client = new QuietClient(
      "cbc",
      "CBC",
      { command, args: ["lsp", ...(config ? ["--config", config] : [])] },
      {
        workspaceFolder,
        documentSelector: [{ scheme: "file" }],
        synchronize: { fileEvents: this.watcher },
        outputChannel: this.output,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    for (const [method, listener] of Object.entries(this.listeners)) client.onNotification(method, listener);
    try {
      await client.start();
      return client;
    } catch {
      void offerSettings(`"${command} lsp" did not start. Install cbc, or give its path in the setting cbc.path.`);
      return null;
    }
  }
}

async function offerSettings(message: string): Promise<void> {
  if (await window.showErrorMessage(message, "Open Settings"))
    await commands.executeCommand("workbench.action.openSettings", "cbc.path");
}
