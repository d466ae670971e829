// The logic is in `cbc lsp`. This draws what it sends, and passes commands on.
import { commands, type ExtensionContext, window, workspace } from "vscode";
import type { TreeNode } from "../../../src/editor/lsp/protocol.js";
import { Gutter } from "./gutter.js";
import { RunView } from "./run-view.js";
import { Server } from "./server.js";

let running: Server | undefined;

export function activate({ subscriptions, extensionUri }: ExtensionContext): void {
  const view = new RunView();
  const gutter = new Gutter(extensionUri);
  const server = new Server({
    "cbc/runs": ({ runs }) => view.show(runs),
    "cbc/badges": ({ badges }) => gutter.show(badges),
  });
  running = server;

  /** cbc judges what is on the disk. */
  async function onSavedFiles(command: string, argument?: unknown): Promise<void> {
    await workspace.saveAll();
    await commands.executeCommand("cbc.runs.focus", { preserveFocus: true });
    await server.execute(command, argument);
  }

  async function solveSelection(): Promise<void> {
    const editor = window.activeTextEditor;
    if (!editor || editor.selection.isEmpty) return void window.showInformationMessage("Select some code first.");
    const goal = await window.showInputBox({
      title: "Run CBC on Selection",
      prompt: "What should change? Leave it empty to have what is wrong there fixed.",
    });
    if (goal === undefined) return;
    // Formatting on save may move the selection.
    await editor.document.save();
    const { start, end } = editor.selection;
    await onSavedFiles("cbc.solve", { uri: editor.document.uri.toString(), range: { start, end }, goal });
  }

  const runIn = (node?: TreeNode): string | undefined => (node?.kind === "run" ? node.id : undefined);
  const handlers = {
    verify: () => onSavedFiles("cbc.verify"),
    solve: solveSelection,
    scan: () => onSavedFiles("cbc.scan"),
    cancel: () => server.execute("cbc.cancel"),
    diff: (node?: TreeNode) => server.execute("cbc.diff", runIn(node)),
    apply: (node?: TreeNode) => onSavedFiles("cbc.apply", runIn(node)),
    dashboard: (node?: TreeNode) => server.execute("cbc.dashboard", runIn(node)),
    restart: () => server.restart(),
  };
  subscriptions.push(
    gutter,
    ...server.resources,
    window.registerTreeDataProvider("cbc.runs", view),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cbc") && server.restart()),
    ...Object.entries(handlers).map(([name, handler]) => commands.registerCommand(`cbc.editor.${name}`, handler)),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
