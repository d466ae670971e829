import { Disposable, MarkdownString, type TextEditor, type TextEditorDecorationType, Uri, window } from "vscode";
import type { Badge } from "../../../src/editor/lsp/protocol.js";

const LOOKS = ["verified", "falsified", "timed_out", "unproven", "stale"];

function lookOf({ verdict, isStale }: Badge): string {
  return isStale ? "stale" : verdict.toLowerCase();
}

/** Draws the badges that the server sends. */
export class Gutter implements Disposable {
  private readonly types: Map<string, TextEditorDecorationType>;
  private readonly listener = window.onDidChangeVisibleTextEditors(() => this.show(this.badges));
  private badges: Badge[] = [];

  constructor(extension: Uri) {
    const typeOf = (look: string): TextEditorDecorationType =>
      window.createTextEditorDecorationType({
        gutterIconPath: Uri.joinPath(extension, "icons", `${look}.svg`),
        gutterIconSize: "80%",
      });
    this.types = new Map(LOOKS.map((look) => [look, typeOf(look)]));
  }

  show(badges: Badge[]): void {
    this.badges = badges;
    for (const editor of window.visibleTextEditors) this.draw(editor);
  }

  dispose(): void {
    Disposable.from(this.listener, ...this.types.values()).dispose();
  }

  private draw(editor: TextEditor): void {
    const { document } = editor;
    const own = this.badges.filter(({ uri }) => Uri.parse(uri).toString() === document.uri.toString());
    for (const [look, type] of this.types) {
      const marks = own
        .filter((badge) => lookOf(badge) === look)
        .map(({ line, title }) => ({
          range: document.lineAt(Math.min(line, document.lineCount - 1)).range,
          hoverMessage: new MarkdownString().appendText(title),
        }));
      editor.setDecorations(type, marks);
    }
  }
}
