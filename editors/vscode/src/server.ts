// Starts and stops the language server.

import { isAbsolute } from "node:path";
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

export const LANGUAGES = [
  "acts",
  "csv",
  "dmn",
  "fence",
  "go",
  "java",
  "javascript",
  "javascriptreact",
  "markdown",
  "mermaid",
  "pict",
  "plantuml",
  "python",
  "rust",
  "tsl",
  "typescript",
  "typescriptreact",
];

/** Diagrams have a language of their own only where another extension gives them one. */
const DIAGRAMS = "**/*.{mmd,mermaid,puml,plantuml,pu,iuml,wsd,scxml,graphwalker.json}";

export const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  { pattern: DIAGRAMS, scheme: "file" },
];

/** The picture of a function or spec. `html` is a fragment without scripts. */
export interface Partitions {
  subject: string;
  html: string;
}

export class Server {
  readonly log = vscode.window.createOutputChannel("Fencepost", { log: true });
  /** Each start and stop waits for the one before it. */
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(private readonly extension: vscode.Uri) {}

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error) => this.log.warn(`The server did not stop: ${error}`));
  }

  async partitions(editor: vscode.TextEditor): Promise<Partitions | null> {
    const client = await this.client;
    if (!client) {
      throw new Error("the server is not running");
    }
    const { document, selection } = editor;
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams;
    return client.sendRequest("fencepost/partitions", place(document, selection.active));
  }

  private async start(): Promise<LanguageClient | undefined> {
    const settings = vscode.workspace.getConfiguration("fencepost");
    const options: LanguageClientOptions = {
      documentSelector: DOCUMENTS,
      outputChannel: this.log,
      initializationOptions: { untrusted: !vscode.workspace.isTrusted },
      middleware: settings.get("codeLens") ? {} : { provideCodeLenses: () => [] },
    };
    try {
      const command = await this.program(settings.get("path", ""));
      const client = new LanguageClient(
        "fencepost",
        "Fencepost",
        { command, args: ["lsp"] },
        options,
      );
      this.log.info(`Starting ${command}`);
      await client.start();
      return client;
    } catch (error) {
      this.reportFailure(error instanceof Error ? error.message : String(error));
      return undefined;
    }
  }

  /** Always an absolute path, since a relative one would find a program in the workspace. */
  private async program(chosen: string): Promise<string> {
    if (!chosen) {
      const name = process.platform === "win32" ? "fencepost.exe" : "fencepost";
      return vscode.Uri.joinPath(this.extension, "bin", name).fsPath;
    }
    if (!isAbsolute(chosen)) {
      throw new Error(`the setting fencepost.path must be an absolute path, and is "${chosen}"`);
    }
    await vscode.workspace.fs.stat(vscode.Uri.file(chosen)).then(undefined, () => {
      throw new Error(`the setting fencepost.path names ${chosen}, which does not exist`);
    });
    return chosen;
  }

  private async reportFailure(reason: string): Promise<void> {
    this.log.error(reason);
    if (
      await vscode.window.showErrorMessage(`Fencepost cannot start: ${reason}`, "Open Settings")
    ) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "fencepost.path");
    }
  }
}
