// The partition view: a panel beside the code that draws the function or spec at the cursor.

import * as vscode from "vscode";

import { DOCUMENTS, type Server } from "./server";

const VIEW = "fencepost.partitions";
const HINT = "Put the cursor in a spec, or in a function that has conditions.";
/** The pause in typing, in milliseconds, after which the view is drawn again. */
const PAUSE = 120;

/** What media/view.js is told to show. */
type Content = { html: string } | { note: string };
/** What it answers: that it has loaded, or the range of what was clicked. */
type Message = { range?: string };

export class PartitionView implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  /** The last editor that had the cursor. None has it while the view has the focus. */
  private editor?: vscode.TextEditor;
  /** The text that the ranges in the picture belong to. */
  private drawn?: { editor: vscode.TextEditor; version: number };
  private timer?: NodeJS.Timeout;
  private readonly media: vscode.Uri;
  private readonly listeners: vscode.Disposable;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
  ) {
    this.media = vscode.Uri.joinPath(extension, "media");
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(() => this.follow()),
      vscode.window.onDidChangeTextEditorSelection(() => this.follow()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (vscode.languages.match(DOCUMENTS, document)) {
          this.follow();
        }
      }),
      vscode.languages.onDidChangeDiagnostics(() => this.follow()),
      vscode.window.registerWebviewPanelSerializer(VIEW, {
        deserializeWebviewPanel: async (panel) => this.adopt(panel),
      }),
    );
  }

  show(): void {
    this.follow();
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      const column = this.editor?.viewColumn;
      const viewColumn = column ? column + 1 : vscode.ViewColumn.Beside;
      const beside = { viewColumn, preserveFocus: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW, "Partitions", beside));
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    this.panel = panel;
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    panel.webview.onDidReceiveMessage(({ range }: Message) =>
      range === undefined ? this.follow() : this.goTo(range),
    );
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.media] };
    panel.webview.html = page(panel.webview, this.media);
  }

  private follow(): void {
    const active = vscode.window.activeTextEditor;
    if (active && vscode.languages.match(DOCUMENTS, active.document)) {
      this.editor = active;
    }
    clearTimeout(this.timer);
    this.timer = this.panel?.visible ? setTimeout(() => this.draw(), PAUSE) : undefined;
  }

  private async draw(): Promise<void> {
    const { editor, timer } = this;
    const drawn = editor && { editor, version: editor.document.version };
    const { title, content } = await this.picture(editor);
    const isLatest = timer === this.timer;
    if (isLatest && this.panel) {
      this.drawn = drawn;
      this.panel.title = title;
      await this.panel.webview.postMessage(content);
    }
  }

  private async picture(editor?: vscode.TextEditor): Promise<{ title: string; content: Content }> {
    try {
      const found = editor && !editor.document.isClosed && (await this.server.partitions(editor));
      return found
        ? { title: `Partitions of ${found.subject}`, content: { html: found.html } }
        : { title: "Partitions", content: { note: HINT } };
    } catch (error) {
      const reason = error instanceof Error ? error.message : error;
      return { title: "Partitions", content: { note: `Nothing can be drawn: ${reason}` } };
    }
  }

  private async goTo(range: string): Promise<void> {
    const selection = parseRange(range);
    if (selection && this.drawn && this.drawn.version === this.drawn.editor.document.version) {
      const { document, viewColumn } = this.drawn.editor;
      await vscode.window.showTextDocument(document, { viewColumn, selection });
    }
  }
}

/** From `line:character-line:character`. */
function parseRange(text: string): vscode.Range | undefined {
  const [, a, b, c, d] = /^(\d+):(\d+)-(\d+):(\d+)$/.exec(text) ?? [];
  return a ? new vscode.Range(Number(a), Number(b), Number(c), Number(d)) : undefined;
}

/** No script but view.js can run in it, whatever a picture holds. */
function page(webview: vscode.Webview, media: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const own = webview.cspSource;
  const policy = `default-src 'none'; script-src ${own}; style-src ${own} 'unsafe-inline'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${file("view.css")}">
  </head>
  <body>
    <main></main>
    <script src="${file("view.js")}"></script>
  </body>
</html>`;
}
