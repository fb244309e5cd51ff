//! The analyzer's edits as one workspace edit, which an editor takes back with one undo.

use anyhow::{Result, ensure};
use fencepost_analyzer::files::Host;
use fencepost_analyzer::model::FileEdit;
use tower_lsp_server::gen_lsp_types::{
    CreateFile, CreateFileOptions, DocumentChange, Edit, OptionalVersionedTextDocumentIdentifier,
    TextDocumentEdit, TextDocumentIdentifier, TextEdit, WorkspaceEdit,
};

use super::snapshot::Snapshot;

pub fn workspace_edit(snapshot: &Snapshot, files: &[FileEdit]) -> Result<WorkspaceEdit> {
    for FileEdit { path, before, .. } in files {
        let unreadable = before.is_none() && snapshot.files.exists(path);
        ensure!(!unreadable, "{} exists, but cannot be read", path.display());
    }
    let mut edit = WorkspaceEdit::default();
    if snapshot.workspace.abilities.versioned_edits {
        let changes = files.iter().flat_map(|file| document_changes(snapshot, file));
        edit.document_changes = Some(changes.collect());
    } else {
        let changes =
            files.iter().map(|file| (snapshot.uri(&file.path), text_edits(snapshot, file)));
        edit.changes = Some(changes.collect());
    }
    Ok(edit)
}

fn document_changes(snapshot: &Snapshot, file: &FileEdit) -> impl Iterator<Item = DocumentChange> {
    let uri = snapshot.uri(&file.path);
    // Without this option Neovim would empty a file that has appeared meanwhile.
    let options = Some(CreateFileOptions { overwrite: None, ignore_if_exists: Some(true) });
    let create = CreateFile { uri: uri.clone(), options, annotation_id: None };
    let edit = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier {
            version: snapshot.workspace.buffers.get(&file.path).map(|buffer| buffer.version),
            text_document_identifier: TextDocumentIdentifier { uri },
        },
        edits: text_edits(snapshot, file).into_iter().map(Edit::TextEdit).collect(),
    };
    let create = file.before.is_none().then_some(DocumentChange::CreateFile(create));
    create.into_iter().chain([DocumentChange::TextDocumentEdit(edit)])
}

fn text_edits(snapshot: &Snapshot, file: &FileEdit) -> Vec<TextEdit> {
    let lines = match snapshot.workspace.buffers.get(&file.path) {
        Some(buffer) => buffer.lines.clone(),
        None => snapshot.lines_of(file.before.as_deref().unwrap_or_default()),
    };
    let mut edits = Vec::from_iter(&file.edits);
    edits.sort_by_key(|edit| edit.span);
    edits.into_iter().map(|edit| lines.edit(edit)).collect()
}
