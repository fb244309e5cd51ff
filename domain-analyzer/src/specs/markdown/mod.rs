//! Markdown pages: their decision tables, and the fenced blocks that another format reads.

mod plain_rows;
mod tables;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::diagrams::{Mermaid, PlantUml};
use super::sheet::file_name;
use super::sheet::repair::{self, Notation};
use super::sheet::write::{self, padded, without_markup};
use super::{Format, Reading};
use crate::files::without_lone_returns;
use crate::model::{Edit, FilePath, Repair, Span, Subject};

/// The format for a fenced block, by the first word after its opening fence.
static BLOCKS: &[(&str, &dyn Format)] =
    &[("mermaid", &Mermaid), ("plantuml", &PlantUml), ("puml", &PlantUml)];

pub struct Markdown;

impl Format for Markdown {
    fn name(&self) -> &'static str {
        "markdown"
    }

    fn takes_exports(&self) -> bool {
        true
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown"]
    }

    fn is_incidental(&self) -> bool {
        true
    }

    /// The notes of a table lie between it and its heading, if it has one of its own.
    fn stands_alone(&self, subject: &Subject) -> bool {
        subject.binding.is_none()
            && subject.tables.first().is_some_and(|it| it.span != subject.name_span)
    }

    fn repair(&self, text: &str, subject: &Subject, repair: &Repair) -> Option<Vec<Edit>> {
        let notation = Notation { cell: &without_markup, separator: " | ", ends: ["| ", " |"] };
        repair::edits(text, &tables::sheets(text, ""), subject, repair, &notation)
    }

    fn write_tables(&self, subjects: &[Subject]) -> Result<String, String> {
        let section = |it: write::Rows| {
            let rows =
                it.rows.iter().map(|row| row.iter().map(|cell| without_markup(cell)).collect());
            let (name, order) = (without_markup(&it.name), it.order.replace("-->", ""));
            format!("## {name}\n\n<!-- {order} -->\n\n{}", padded(rows.collect()))
        };
        Ok(write::tables(subjects)?.into_iter().map(section).collect::<Vec<_>>().join("\n"))
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut reading = Reading::default();
        tables::sheets(text, &file_name(path)).iter().for_each(|it| it.read(path, &mut reading));
        for block in blocks(text) {
            let mut read = block.format.read(path, &block.alone(text));
            // Diagrams without a title all go by the name of the page.
            for subject in &mut read.subjects {
                if reading.subjects.iter().any(|it| it.name == subject.name) {
                    subject.name += &format!("-{}", reading.subjects.len() + 1);
                    read.findings.iter_mut().for_each(|it| it.subject = Some(subject.name.clone()));
                }
            }
            reading.subjects.extend(read.subjects);
            reading.findings.extend(read.findings);
        }
        reading
    }
}

struct Block {
    format: &'static dyn Format,
    /// Its lines, without the marks of the quote or list that it is in.
    lines: Vec<Span>,
}

impl Block {
    /// The block's text at the offsets that it has in the page, with blanks before it.
    fn alone(&self, page: &str) -> String {
        let mut text = String::new();
        for line in &self.lines {
            let before = page.as_bytes().get(text.len()..line.start).unwrap_or_default();
            text.extend(before.iter().map(|it| if *it == b'\n' { '\n' } else { ' ' }));
            text += line.of(page);
        }
        text
    }
}

fn blocks(text: &str) -> Vec<Block> {
    let (mut blocks, mut open) = (Vec::new(), None);
    if !BLOCKS.iter().any(|(name, _)| text.contains(name)) {
        return blocks;
    }
    let text = with_tilde_fences(&without_lone_returns(text));
    for (event, range) in Parser::new_ext(&text, Options::empty()).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let known = BLOCKS.iter().find(|it| info.split_whitespace().next() == Some(it.0));
                open = known.map(|it| Block { format: it.1, lines: Vec::new() });
            }
            Event::Text(_) => open.iter_mut().for_each(|it| it.lines.push(range.clone().into())),
            Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// Azure DevOps fences a diagram with `:::`. The offsets stay as they are.
fn with_tilde_fences(page: &str) -> String {
    let mut is_open = false;
    let fenced = |line: &str| {
        let info = line.trim().strip_prefix(":::").map(|it| it.trim_start_matches([':', ' ']));
        let is_fence = info.is_some_and(|info| match is_open {
            true => info.is_empty(),
            false => BLOCKS.iter().any(|it| it.0 == info),
        });
        is_open ^= is_fence;
        if is_fence { line.replace(':', "~") } else { line.to_owned() }
    };
    page.split_inclusive('\n').map(fenced).collect()
}
