import {
  EventEmitter,
  Range,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
} from "vscode";
import type { NodeStatus, TreeNode } from "../../../src/editor/lsp/protocol.js";

const icon = (name: string, colour?: string): ThemeIcon =>
  new ThemeIcon(name, colour ? new ThemeColor(colour) : undefined);

const ICONS: Record<NodeStatus, ThemeIcon> = {
  running: icon("loading~spin"),
  passed: icon("check", "testing.iconPassed"),
  failed: icon("close", "testing.iconFailed"),
  warned: icon("warning", "list.warningForeground"),
  idle: icon("circle-small"),
  VERIFIED: icon("pass-filled", "testing.iconPassed"),
  FALSIFIED: icon("error", "testing.iconFailed"),
  TIMED_OUT: icon("watch", "list.warningForeground"),
  UNPROVEN: icon("question", "list.warningForeground"),
};

/** Draws the trees that the server sends. */
export class RunView implements TreeDataProvider<TreeNode> {
  private readonly changes = new EventEmitter<void>();
  private runs: TreeNode[] = [];
  readonly onDidChangeTreeData = this.changes.event;

  show(runs: TreeNode[]): void {
    this.runs = runs;
    this.changes.fire();
  }

  getChildren(node?: TreeNode): TreeNode[] {
    return node?.children ?? this.runs;
  }

  getTreeItem(node: TreeNode): TreeItem {
    const { id, kind, label, description, outcome, tooltip, place, isApplicable, children } = node;
    const { None, Expanded, Collapsed } = TreeItemCollapsibleState;
    const isOpen = kind === "run" ? node === this.runs[0] : kind !== "check" && kind !== "step";
    const selection = place && new Range(place.line, 0, place.line, 0);
    return Object.assign(new TreeItem(label, children.length === 0 ? None : isOpen ? Expanded : Collapsed), {
      // VS Code keeps a node open or shut for as long as its id lasts.
      id: `${id} ${isOpen} ${children.length > 0}`,
      description,
      tooltip,
      iconPath: ICONS[outcome],
      contextValue: isApplicable ? "applicable-run" : kind,
      accessibilityInformation: { label: `${label}, ${outcome}, ${description}` },
      command: place && { title: "Open", command: "vscode.open", arguments: [Uri.parse(place.uri), { selection }] },
    });
  }
}
