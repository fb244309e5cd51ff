//! Requests about the name at the cursor.

use anyhow::{Result, anyhow};
use fencepost_analyzer::Preview;
use fencepost_analyzer::model::{FileEdit, Span};
use fencepost_analyzer::specs::Occurrences;
use tower_lsp_server::gen_lsp_types::{
    CompletionItem, CompletionResponse, Contents, Definition, DefinitionResponse,
    DocumentHighlight, DocumentHighlightKind, Hover, Location, MarkupContent, MarkupKind, Position,
    PrepareRenameResult, WorkspaceEdit,
};

use super::snapshot::Opened;
use super::{edits, outline};

/// A hover that also answers between the names of a function or spec.
pub const PREVIEW: &str = "fencepost/preview";

pub fn hover(opened: Opened, at: Position) -> Option<Hover> {
    Some(as_hover(&opened, opened.document.hover(opened.buffer.lines.offset(at))?))
}

pub fn preview(opened: Opened, at: Position) -> Option<Hover> {
    Some(as_hover(&opened, opened.document.hover_around(opened.buffer.lines.offset(at))?))
}

fn as_hover(Opened { snapshot, buffer, .. }: &Opened, (span, preview): (Span, Preview)) -> Hover {
    let content = match snapshot.workspace.abilities.markdown_hover {
        true => MarkupContent { kind: MarkupKind::Markdown, value: preview.to_markdown() },
        false => MarkupContent { kind: MarkupKind::PlainText, value: preview.to_text() },
    };
    Hover { contents: Contents::MarkupContent(content), range: Some(buffer.lines.range(span)) }
}

pub fn completions(
    Opened { buffer, document, .. }: Opened,
    at: Position,
) -> Option<CompletionResponse> {
    let completions = document.editing()?.completions(&buffer.text, buffer.lines.offset(at));
    let items = completions.into_iter().map(|completion| CompletionItem {
        label: completion.label,
        kind: Some(outline::completion_kind(completion.kind)),
        detail: completion.detail,
        ..CompletionItem::default()
    });
    Some(CompletionResponse::CompletionItemList(items.collect()))
}

pub fn definition(opened: Opened, at: Position) -> Option<DefinitionResponse> {
    let place = opened.document.definition(opened.buffer.lines.offset(at))?;
    Some(DefinitionResponse::Definition(Definition::Location(opened.snapshot.location(&place))))
}

pub fn references(opened: Opened, at: Position, with_definition: bool) -> Option<Vec<Location>> {
    let found = occurrences(&opened, at)?;
    let spans = in_order(&found).filter(|span| with_definition || *span != found.definition);
    let buffer = opened.buffer;
    Some(
        spans
            .map(|it| Location { uri: buffer.uri.clone(), range: buffer.lines.range(it) })
            .collect(),
    )
}

pub fn highlights(opened: Opened, at: Position) -> Option<Vec<DocumentHighlight>> {
    let found = occurrences(&opened, at)?;
    let highlight = |span: Span| DocumentHighlight {
        range: opened.buffer.lines.range(span),
        kind: Some(match span == found.definition {
            true => DocumentHighlightKind::Write,
            false => DocumentHighlightKind::Read,
        }),
    };
    Some(in_order(&found).map(highlight).collect())
}

pub fn prepare_rename(opened: Opened, at: Position) -> Option<PrepareRenameResult> {
    Some(PrepareRenameResult::Range(opened.buffer.lines.range(occurrences(&opened, at)?.here)))
}

pub fn rename(opened: Opened, at: Position, name: &str) -> Result<Option<WorkspaceEdit>> {
    let Opened { snapshot, buffer, document } = opened;
    let Some(editing) = document.editing() else { return Ok(None) };
    let edits =
        editing.rename(&buffer.text, buffer.lines.offset(at), name).map_err(|it| anyhow!(it))?;
    let file = FileEdit { path: buffer.path.clone(), before: Some(buffer.text.clone()), edits };
    edits::workspace_edit(snapshot, &[file]).map(Some)
}

fn occurrences(Opened { buffer, document, .. }: &Opened, at: Position) -> Option<Occurrences> {
    document.editing()?.occurrences(&buffer.text, buffer.lines.offset(at))
}

fn in_order(found: &Occurrences) -> impl Iterator<Item = Span> {
    let spans = found.uses.iter().copied().chain([found.definition]);
    std::collections::BTreeSet::from_iter(spans).into_iter()
}
