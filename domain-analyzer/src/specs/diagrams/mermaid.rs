//! Mermaid's state diagrams. Its other kinds of diagram hold no machine.

use super::diagram::Diagram;
use super::statements::Drawing;
use super::{lines, span_in};
use crate::model::machine::Choice;
use crate::model::{FilePath, Span};
use crate::specs::{Format, Reading, Vicinity};

/// The first words of lines that only say how the diagram looks.
const LOOKS: &[&str] = &[
    "direction",
    "classdef",
    "class",
    "style",
    "click",
    "hide",
    "scale",
    "title",
    "acctitle",
    "accdescr",
    "note",
];

pub struct Mermaid;

impl Format for Mermaid {
    fn name(&self) -> &'static str {
        "mermaid"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["mmd", "mermaid"]
    }

    fn sought_in(&self) -> Vicinity {
        Vicinity::Nowhere
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut reading = Reading::default();
        let uncommented =
            lines(text).map(|line| line.split("%%").next().unwrap_or_default().trim());
        let mut lines = uncommented.filter(|it| !it.is_empty());
        let Some(head) = lines.clone().find(|it| {
            matches!(it.split([' ', ';']).next(), Some("stateDiagram" | "stateDiagram-v2"))
        }) else {
            return reading;
        };
        let front =
            lines.by_ref().take_while(|it| *it != head).filter_map(|it| it.strip_prefix("title:"));
        let title = front.last().unwrap_or_default().trim().trim_matches('"');
        let whole = Span::new(text.len() - text.trim_start().len(), text.trim_end().len());
        let diagram = Diagram::new(path, title, whole, span_in(text, head), Choice::Unique);
        let mut drawing = Drawing { nests_sources: true, ..Drawing::new(text, diagram) };
        let mut lines = lines.peekable();
        while let Some(line) = lines.next() {
            let first = line.split([' ', '\t', ':', '{']).next().unwrap_or_default().to_lowercase();
            let rest = line.get(first.len()..).unwrap_or_default().trim_start();
            let is_state =
                rest.starts_with('-') || (rest.starts_with(':') && !first.starts_with("acc"));
            if is_state || !LOOKS.contains(&first.as_str()) {
                let opens = lines
                    .next_if_eq(&"{")
                    .map(|brace| span_in(text, line).to(span_in(text, brace)));
                drawing.statement(opens.map_or(line.trim_end_matches(';'), |it| it.of(text)));
            } else if first == "note" && !line.contains([':', '"']) {
                lines.find(|it| it.ends_with("end note"));
            } else if rest.starts_with('{') && !line.ends_with('}') {
                lines.find(|it| it.ends_with('}'));
            }
        }
        drawing.finish(&mut reading);
        reading
    }
}
