//! The tables of a page, each with the heading and the text above it.

use std::borrow::Cow;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::plain_rows::{lines, plain_rows};
use crate::files::without_lone_returns;
use crate::model::Span;
use crate::specs::abridged::Abridged;
use crate::specs::bars::bar_cells;
use crate::specs::sheet::{Entry, Sheet};

/// `name` is for the tables above the first heading.
pub fn sheets<'a>(page: &'a str, name: &str) -> Vec<Sheet<'a>> {
    let mut sheets = Vec::new();
    if !page.contains('|') {
        return sheets;
    }
    let (mut name, mut name_span) = (name.to_owned(), None);
    let (mut notes, mut rows, mut row, mut words) =
        (Vec::new(), Vec::new(), Vec::new(), String::new());
    let text = without_lone_returns(page);
    let abridged = Abridged::new(&text, plain_rows(&text));
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, range) in Parser::new_ext(&abridged.text, options).into_offset_iter() {
        let span = || abridged.span(range.clone());
        match event {
            Event::Start(Tag::TableCell | Tag::Heading { .. } | Tag::Paragraph) => words.clear(),
            Event::Text(part) | Event::Code(part) => words += &part,
            Event::SoftBreak | Event::HardBreak => words.push('\n'),
            Event::InlineHtml(tag) if tag.starts_with("<br") => words.push(' '),
            Event::End(TagEnd::TableCell) => {
                // The parser puts the cells that a short row lacks at the start of the next line.
                let is_lacking = range.is_empty()
                    && (range.start == abridged.text.len()
                        || abridged.text[..range.start].ends_with('\n'));
                let before = row.last().filter(|_| is_lacking).map(|it: &Entry| it.span.end);
                let span = before.map_or_else(|| trimmed(page, span()), Span::at);
                let text = if span.of(page) == words {
                    Cow::from(span.of(page))
                } else {
                    words.trim().to_owned().into()
                };
                row.push(Entry { text, span });
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                let next = Vec::with_capacity(row.len());
                rows.push(std::mem::replace(&mut row, next));
                let left_out = abridged.cut_at(range.end).into_iter();
                rows.extend(left_out.flat_map(|it| lines(page, it.1)).map(|line| {
                    let mut cells = Vec::with_capacity(row.capacity());
                    let entry = |span: Span| Entry { text: span.of(page).into(), span };
                    cells.extend(bar_cells(page, line).map(entry));
                    cells
                }));
            }
            Event::End(TagEnd::Table) => {
                let (notes, rows) = (std::mem::take(&mut notes), std::mem::take(&mut rows));
                sheets.push(
                    Sheet {
                        name: name.clone(),
                        name_span: name_span.take(),
                        notes,
                        rows,
                        has_semicolons: false,
                        pairs: Vec::new(),
                    }
                    .with_pairs_joined(),
                );
            }
            Event::End(TagEnd::Heading(_)) => {
                (name, name_span) = (words.trim().to_owned(), Some(trimmed(page, span())));
                notes.clear();
            }
            // An order counts in a comment only, since prose may be about orders.
            Event::End(TagEnd::Paragraph) if !words.contains(crate::specs::directive::MARK) => {
                notes.retain(|it: &(Cow<str>, Span)| it.0.starts_with("<!--"));
                notes.push((words.clone().into(), span()));
            }
            Event::End(TagEnd::HtmlBlock) => {
                let span = trimmed(page, span());
                notes.push((span.of(page).into(), span));
            }
            _ => {}
        }
    }
    sheets
}

fn trimmed(page: &str, span: Span) -> Span {
    let text = span.of(page);
    let start = span.start + text.len() - text.trim_start().len();
    Span::new(start, start + text.trim().len())
}
