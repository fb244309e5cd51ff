import * as vscode from "vscode";

import { insertTests, openExample, writeSpec } from "./commands";
import { LANGUAGES, Server } from "./server";
import { PartitionView } from "./view";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const running = new Server(context.extensionUri);
  const view = new PartitionView(context.extensionUri, running);
  server = running;
  const commands = {
    "fencepost.insertTests": insertTests,
    "fencepost.writeSpec": writeSpec,
    "fencepost.openExample": () => openExample(context.extensionUri),
    "fencepost.showPartitions": () => view.show(),
    "fencepost.restart": () => running.restart(),
    "fencepost.showLog": () => running.log.show(),
  };
  context.subscriptions.push(
    view,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => running.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("fencepost")) {
        running.restart();
      }
    }),
  );
  await vscode.commands.executeCommand("setContext", "fencepost.languages", LANGUAGES);
  await running.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
