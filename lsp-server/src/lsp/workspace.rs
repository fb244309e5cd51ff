//! What the editor has open.

use std::collections::BTreeMap;
use std::sync::Arc;

use fencepost_analyzer::Analyzer;
use fencepost_analyzer::model::FilePath;
use tower_lsp_server::gen_lsp_types::{
    DidChangeTextDocumentParams, TextDocumentContentChangeEvent as ChangeEvent, TextDocumentItem,
    Uri,
};

use super::capabilities::Abilities;
use super::positions::Lines;
use crate::files::Folders;
use crate::uri;

#[derive(Clone, Default)]
pub struct Workspace {
    pub abilities: Abilities,
    /// The editor has said that none of the user's code may run.
    pub is_untrusted: bool,
    pub folders: Arc<Folders>,
    pub buffers: BTreeMap<FilePath, Arc<Buffer>>,
    /// How often a document was opened or closed, or the folders changed.
    pub rearrangements: u64,
    revisions: u64,
}

/// One version of an open document.
#[derive(Clone)]
pub struct Buffer {
    /// As the client spells it.
    pub uri: Uri,
    pub path: FilePath,
    /// The client's count, which starts again when the document is opened again.
    pub version: i32,
    /// The server's count, which grows with each change to any document.
    pub revision: u64,
    /// The reader for a file whose ending names none.
    pub reader: Option<&'static str>,
    pub lines: Lines,
    pub text: Arc<str>,
}

impl Workspace {
    pub fn buffer(&self, uri: &Uri) -> Option<&Arc<Buffer>> {
        match uri::to_path(&uri.0) {
            Some(path) => self.buffers.get(&path),
            None => self.buffers.values().find(|buffer| buffer.uri == *uri),
        }
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        self.close(&item.uri);
        self.revisions += 1;
        let reader = Analyzer::reader_for(&String::from(item.language_id));
        let path = uri::to_path(&item.uri.0).unwrap_or_else(|| {
            // A folder of its own, which does not exist, so that it has no neighbours.
            let folder = std::env::temp_dir().join(format!("fencepost-unsaved-{}", self.revisions));
            folder.join("untitled").with_extension(reader.map_or("", |(_, ending)| ending)).into()
        });
        let lines = Lines::new(&item.text, self.abilities.encoding);
        let buffer = Buffer {
            uri: item.uri,
            version: item.version,
            revision: self.revisions,
            reader: reader.map(|(name, _)| name).filter(|_| !Analyzer::reads(&path)),
            text: lines.text(),
            lines,
            path,
        };
        self.buffers.insert(buffer.path.clone(), Arc::new(buffer));
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let document = params.text_document;
        let Some(old) = self.buffer(&document.text_document_identifier.uri).cloned() else {
            return;
        };
        let mut lines = old.lines.clone();
        for change in params.content_changes {
            match change {
                ChangeEvent::TextDocumentContentChangePartial(it) => {
                    lines.replace(it.range, &it.text)
                }
                ChangeEvent::TextDocumentContentChangeWholeDocument(it) => {
                    lines = Lines::new(&it.text, self.abilities.encoding);
                }
            }
        }
        self.revisions += 1;
        let (version, revision, text) = (document.version, self.revisions, lines.text());
        let buffer = Buffer { version, revision, text, lines, ..Buffer::clone(&old) };
        self.buffers.insert(old.path.clone(), Arc::new(buffer));
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Arc<Buffer>> {
        self.rearrangements += 1;
        let path = self.buffer(uri)?.path.clone();
        self.buffers.remove(&path)
    }

    pub fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        let paths = |uris: &[Uri]| Vec::from_iter(uris.iter().flat_map(|it| uri::to_path(&it.0)));
        let (mut folders, removed) = (self.folders.paths.clone(), paths(removed));
        folders.retain(|folder| !removed.contains(folder));
        folders.extend(paths(added));
        // A folder comes before those that hold it.
        folders.sort_by(|a, b| b.cmp(a));
        self.folders = Arc::new(Folders::new(folders));
        self.rearrangements += 1;
    }
}

impl Buffer {
    pub fn is_readable(&self) -> bool {
        self.reader.is_some() || Analyzer::reads(&self.path)
    }

    /// Whether it has a place on the disk, as an `untitled:` one has not.
    pub fn is_file(&self) -> bool {
        uri::to_path(&self.uri.0).is_some()
    }
}
