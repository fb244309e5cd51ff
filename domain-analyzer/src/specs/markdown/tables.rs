//! The tables of a page, each with the heading and the text above it.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::plain_rows::{is_dashes, lines, plain_rows};
use crate::files::without_lone_returns;
use crate::model::Span;
use crate::specs::abridged::Abridged;
use crate::specs::bars::bar_cells;
use crate::specs::directive::{MARK, Note};
use crate::specs::sheet::{Entry, Sheet};

/// `name` is for the tables above the first heading.
pub fn sheets<'a>(page: &'a str, name: &str) -> Vec<Sheet<'a>> {
    if !page.contains('|') {
        return Vec::new();
    }
    let text = without_tabs_among_dashes(without_lone_returns(page));
    let abridged = Abridged::new(&text, plain_rows(&text));
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = Reader { page, name: name.to_owned(), ..Reader::default() };
    for (event, range) in Parser::new_ext(&abridged.text, options).into_offset_iter() {
        reader.take(event, range, &abridged);
    }
    reader.sheets
}

/// What has been gathered for the next table.
#[derive(Default)]
struct Reader<'a> {
    page: &'a str,
    sheets: Vec<Sheet<'a>>,
    name: String,
    name_span: Option<Span>,
    notes: Vec<Note<'a>>,
    rows: Vec<Vec<Entry<'a>>>,
    row: Vec<Entry<'a>>,
    /// Of the open cell, heading or paragraph, without markup.
    words: String,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>, abridged: &Abridged) {
        let page = self.page;
        let span = || trimmed(page, abridged.span(range.clone()));
        match event {
            Event::Start(Tag::TableCell | Tag::Heading { .. } | Tag::Paragraph) => {
                self.words.clear()
            }
            Event::Text(part) | Event::Code(part) => self.words += &part,
            Event::SoftBreak | Event::HardBreak => self.words.push('\n'),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.words.push(' '),
            Event::End(TagEnd::TableCell) => {
                // The parser puts the cells that a short row lacks at the start of the next line.
                let (before, after) = abridged.text.split_at(range.start);
                let is_lacking = range.is_empty() && (after.is_empty() || before.ends_with('\n'));
                let end = self.row.last().filter(|_| is_lacking).map(|it| it.span.end);
                self.end_cell(end.map_or_else(span, Span::at));
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                self.end_row(abridged.cut_at(range.end).map(|it| it.1))
            }
            Event::End(TagEnd::Table) => self.end_table(),
            Event::End(TagEnd::Heading(_)) => {
                (self.name, self.name_span) = (self.words.trim().to_owned(), Some(span()));
                self.notes.clear();
            }
            // An order counts in a comment only, since prose may be about orders.
            Event::End(TagEnd::Paragraph) if !self.words.contains(MARK) => {
                self.notes.retain(|it| it.0.starts_with("<!--"));
                self.notes.push((self.words.clone().into(), span()));
            }
            Event::End(TagEnd::HtmlBlock) => self.notes.push((span().of(page).into(), span())),
            _ => {}
        }
    }

    fn end_cell(&mut self, span: Span) {
        let written = span.of(self.page);
        let text = if written == self.words {
            written.into()
        } else {
            self.words.trim().to_owned().into()
        };
        self.row.push(Entry { text, span });
    }

    /// `left_out` are the plain rows after it, which the parser did not get.
    fn end_row(&mut self, left_out: Option<Span>) {
        let (page, width) = (self.page, self.row.len());
        self.rows.push(std::mem::replace(&mut self.row, Vec::with_capacity(width)));
        self.rows.extend(left_out.into_iter().flat_map(|it| lines(page, it)).map(|line| {
            let mut cells = Vec::with_capacity(width);
            cells.extend(
                bar_cells(page, line).map(|span| Entry { text: span.of(page).into(), span }),
            );
            cells
        }));
    }

    fn end_table(&mut self) {
        let (notes, rows) = (std::mem::take(&mut self.notes), std::mem::take(&mut self.rows));
        let (name, width) = (self.name.clone(), rows.first().map_or(0, Vec::len));
        self.sheets.push(Sheet::new(name, self.name_span.take(), notes, rows, width, false));
    }
}

/// The parser takes no tab there, though renderers do. The offsets stay as they are.
fn without_tabs_among_dashes(page: Cow<'_, str>) -> Cow<'_, str> {
    if !page.contains('\t') {
        return page;
    }
    let mended = |line: &str| match line.trim_start() {
        rest if is_dashes(rest.trim_end()) => {
            line[..line.len() - rest.len()].to_owned() + &rest.replace('\t', " ")
        }
        _ => line.to_owned(),
    };
    page.split_inclusive('\n').map(mended).collect::<String>().into()
}

fn trimmed(page: &str, span: Span) -> Span {
    let text = span.of(page);
    let start = span.start + text.len() - text.trim_start().len();
    Span::new(start, start + text.trim().len())
}
