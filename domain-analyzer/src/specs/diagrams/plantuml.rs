//! PlantUML's state diagrams. Its other kinds of diagram hold no machine.

use itertools::Itertools;

use super::diagram::Diagram;
use super::statements::{BORDER, Drawing};
use super::{lines, span_in};
use crate::model::FilePath;
use crate::model::machine::Choice;
use crate::specs::{Format, Reading, Vicinity};

/// The first words of lines that only say how the diagram looks.
const LOOKS: &[&str] = &[
    "skinparam",
    "skin",
    "hide",
    "show",
    "scale",
    "title",
    "caption",
    "header",
    "footer",
    "legend",
    "left",
    "right",
    "center",
    "top",
    "note",
    "sprite",
    "set",
    "mainframe",
    "url",
    "<style>",
];

pub struct PlantUml;

impl Format for PlantUml {
    fn name(&self) -> &'static str {
        "plantuml"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["puml", "plantuml", "pu", "iuml", "wsd"]
    }

    fn sought_in(&self) -> Vicinity {
        Vicinity::Nowhere
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let parts = text.split("/'").enumerate().filter_map(|(at, part)| {
            if at == 0 { Some(part) } else { Some(part.split_once("'/")?.1) }
        });
        let all = parts.flat_map(lines).filter(|it| !it.starts_with('\'')).collect_vec();
        let mut reading = Reading::default();
        for lines in all.chunk_by(|_, next| !next.starts_with("@start")) {
            let end =
                lines.iter().position(|it| it.starts_with("@end")).map_or(lines.len(), |it| it + 1);
            let is_of_states = |line: &&str| {
                let head = line.split(':').next().unwrap_or_default();
                (head.contains(BORDER) && head.contains('-'))
                    || (head.starts_with("state ") && !head.contains("->"))
            };
            if lines[..end].iter().any(is_of_states) {
                diagram(path, text, &lines[..end]).finish(&mut reading);
            }
        }
        reading
    }
}

fn diagram<'a>(path: &FilePath, text: &'a str, lines: &[&'a str]) -> Drawing<'a> {
    let (head, last) = (span_in(text, lines[0]), span_in(text, lines[lines.len() - 1]));
    let name = lines[0].strip_prefix("@startuml").unwrap_or_default().trim().trim_matches('"');
    let mut drawing =
        Drawing::new(text, Diagram::new(path, name, head.to(last), head, Choice::Unique));
    let (mut lines, mut notes) =
        (lines.iter().copied().filter(|it| !it.starts_with('@')), Vec::new());
    while let Some(line) = lines.next() {
        let (first, rest) =
            line.split_once([' ', '\t']).map_or((line, ""), |it| (it.0, it.1.trim()));
        let first = first.to_lowercase();
        let mut skip_to =
            |end: &str| _ = lines.find(|it| it.replace(' ', "").to_lowercase().starts_with(end));
        match first.as_str() {
            "!procedure" | "!function" | "!definelong" | "!unquoted"
                if !line.contains("!return") =>
            {
                drawing.diagram.unsupported(span_in(text, line), "Macros are not expanded");
                skip_to(if first == "!definelong" {
                    "!enddefinelong"
                } else if line.contains("function") {
                    "!endfunction"
                } else {
                    "!endprocedure"
                });
            }
            _ if first.starts_with("!include")
                || first.starts_with("!if")
                || ["!while", "!foreach"].contains(&&*first) =>
            {
                let message =
                    format!("`{first}` is not followed: the diagram is read as it stands here");
                drawing.diagram.unsupported(span_in(text, line), message);
            }
            _ if first.starts_with('!') => {}
            _ if first.starts_with('$')
                || (first.contains('(') && line.ends_with(')') && !line.contains("->")) =>
            {
                drawing.diagram.unsupported(span_in(text, line), "Macros are not expanded");
            }
            _ if line.split_whitespace().any(|it| notes.contains(&it)) => {}
            _ if !LOOKS.contains(&first.as_str()) || rest.starts_with(['-', ':']) => {
                drawing.statement(line)
            }
            "note" => {
                notes.extend(
                    rest.rsplit_once("as ")
                        .filter(|_| rest.starts_with(['"', 'a']))
                        .and_then(|it| it.1.split(' ').next()),
                );
                if !rest.contains([':', '"']) {
                    skip_to("endnote");
                }
            }
            "<style>" => skip_to("</style>"),
            "legend" => skip_to("endlegend"),
            "title" | "header" | "footer" if rest.is_empty() => skip_to(&format!("end{first}")),
            _ if line.ends_with('{') => skip_to("}"),
            _ => {}
        }
    }
    drawing
}
