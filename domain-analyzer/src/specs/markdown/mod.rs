//! Markdown pages: their decision tables, and the fenced blocks that another format reads.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::diagrams::{Mermaid, PlantUml};
use super::{Format, Reading};
use crate::files::without_lone_returns;
use crate::model::{FilePath, Span};

/// The format for a fenced block, by the first word after its opening fence.
static BLOCKS: &[(&str, &dyn Format)] =
    &[("mermaid", &Mermaid), ("plantuml", &PlantUml), ("puml", &PlantUml)];

pub struct Markdown;

impl Format for Markdown {
    fn name(&self) -> &'static str {
        "markdown"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "markdown"]
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut reading = Reading::default();
        for block in blocks(text) {
            let read = block.format.read(path, &block.alone(text));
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
    let text = without_lone_returns(text);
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
