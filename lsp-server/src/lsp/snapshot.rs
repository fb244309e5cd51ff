//! The workspace as it was when a request came.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use fencepost_analyzer::model::Place;
use fencepost_analyzer::{Analyzer, Document};
use tower_lsp_server::gen_lsp_types::{Location, Uri};

use super::positions::Lines;
use super::workspace::{Buffer, Workspace};
use crate::files::Files;
use crate::uri;

#[derive(Clone)]
pub struct Snapshot {
    pub workspace: Workspace,
    pub files: Files,
    pub analyzer: Arc<Analyzer>,
}

/// An open document that Fencepost can read.
pub struct Opened<'a> {
    pub snapshot: &'a Snapshot,
    pub buffer: &'a Buffer,
    pub document: Document<'a>,
}

impl Snapshot {
    /// `None` for a document that is not open, or is of no kind that Fencepost reads.
    pub fn open(&self, uri: &Uri) -> Result<Option<Opened<'_>>> {
        let Some(buffer) = self.workspace.buffer(uri).filter(|it| it.is_readable()) else {
            return Ok(None);
        };
        let Buffer { path, reader, .. } = &**buffer;
        if Analyzer::is_incidental(path) && self.files.text(path).is_err() {
            return Ok(None);
        }
        self.files.text(path).map_err(|why| anyhow!("cannot read {}: {why}", path.display()))?;
        let document = self.analyzer.open(&self.files, path, *reader)?;
        Ok(Some(Opened { snapshot: self, buffer, document }))
    }

    /// The same, but it does not wait for a listing of the project.
    pub fn hurried(&self) -> Self {
        Self { files: Files { hurried: true, ..self.files.clone() }, ..self.clone() }
    }

    pub fn uri(&self, path: &Path) -> Uri {
        let buffer = self.workspace.buffers.get(path);
        buffer.map_or_else(|| uri::from_path(path).into(), |buffer| buffer.uri.clone())
    }

    pub fn lines(&self, path: &Path) -> Lines {
        match self.workspace.buffers.get(path) {
            Some(buffer) => buffer.lines.clone(),
            None => self.lines_of(&self.files.text(path).unwrap_or_default()),
        }
    }

    pub fn lines_of(&self, text: &str) -> Lines {
        Lines::new(text, self.workspace.abilities.encoding)
    }

    pub fn location(&self, Place { path, span }: &Place) -> Location {
        Location { uri: self.uri(path), range: self.lines(path).range(*span) }
    }
}
