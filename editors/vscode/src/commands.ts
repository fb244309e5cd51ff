// Commands for the function or spec at the cursor.

import * as vscode from "vscode";

export function insertTests(): Promise<void> {
  return applyFirst(
    "refactor.generate.tests",
    "Put the cursor in a function that has conditions, or in a spec that is for one.",
  );
}

export function writeSpec(): Promise<void> {
  return applyFirst(
    "refactor.generate.spec",
    "Put the cursor in a function that has parameters and conditions, and no spec yet.",
  );
}

/** As an unsaved copy, which is free to be edited. */
export async function openExample(extension: vscode.Uri): Promise<void> {
  const file = vscode.Uri.joinPath(extension, "dist", "shipping.fence");
  const content = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
  const document = await vscode.workspace.openTextDocument({ language: "fence", content });
  const start = document.positionAt(content.search(/^spec/m));
  const selection = new vscode.Range(start, start);
  await vscode.window.showTextDocument(document, {
    viewColumn: vscode.ViewColumn.Beside,
    selection,
  });
}

/** Applies the server's best action of a kind, or gives advice if it has none. */
async function applyFirst(kind: string, advice: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const actions =
    editor &&
    (await vscode.commands.executeCommand<vscode.CodeAction[]>(
      "vscode.executeCodeActionProvider",
      editor.document.uri,
      editor.selection,
      kind,
    ));
  if (actions?.length) {
    await vscode.commands.executeCommand("editor.action.codeAction", { kind, apply: "first" });
  } else {
    const isUnsaved = editor?.document.isUntitled;
    vscode.window.showInformationMessage(isUnsaved ? "Save the file first." : advice);
  }
}
