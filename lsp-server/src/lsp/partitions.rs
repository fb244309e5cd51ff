//! `fencepost/partitions`: the pictures of the subject at the cursor, for an editor's own view.

use fencepost_analyzer::PICTURE_STYLE;
use serde::Serialize;
use tower_lsp_server::gen_lsp_types::{Position, Range};

use super::snapshot::Opened;

pub const METHOD: &str = "fencepost/partitions";

#[derive(Serialize)]
pub struct Partitions {
    subject: String,
    html: String,
}

pub fn at(Opened { buffer, document, .. }: Opened, position: Position) -> Option<Partitions> {
    let (subject, pictures) = document.pictures_at(buffer.lines.offset(position))?;
    let figures = pictures.to_html(&|span| {
        let Range { start, end } = buffer.lines.range(span);
        Some(format!("{}:{}-{}:{}", start.line, start.character, end.line, end.character))
    });
    Some(Partitions { subject, html: format!("<style>{PICTURE_STYLE}</style>{figures}") })
}
