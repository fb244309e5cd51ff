//! Pictures as a fragment of HTML, for an editor's view and the report.

use itertools::Itertools;

use super::{Picture, Pictures, svg};
use crate::model::Span;

/// The rules that [`Pictures::to_html`] relies on. A page needs them once.
pub const PICTURE_STYLE: &str = include_str!("style.css");

/// Gives the `data-range` of the shapes that stand for a span of the source, if they are to have one.
pub type Locate<'a> = &'a dyn Fn(Span) -> Option<String>;

impl Pictures {
    pub fn to_html(&self, locate: Locate) -> String {
        self.0.iter().map(|picture| figure(picture, locate)).collect()
    }
}

fn figure(picture: &Picture, locate: Locate) -> String {
    let (title, drawing, key, notes) = match picture {
        Picture::Line(line) => {
            let layout = svg::layout(line);
            (&line.title, svg::line(&layout, locate), layout.key(), &[][..])
        }
        Picture::Graph(graph) => (&graph.title, graph.to_svg(locate), graph.key.clone(), &[][..]),
        Picture::Map(map) => {
            let (drawing, lettered) = svg::map(map, locate);
            let names = map.contents().into_iter().map(|content| map.naming(content));
            let mut key = names.map(|(name, letter)| (letter, name)).collect_vec();
            key.retain(|(letter, _)| lettered.iter().any(|it| map.naming(*it).1 == *letter));
            key.extend(map.has(|cell| !cell.tests.is_empty()).then_some(('●', "a test")));
            (&map.title, drawing, key, &map.notes[..])
        }
    };
    let entry = |(symbol, meaning): (char, &str)| {
        format!(
            "<span><b>{}</b> {}</span>",
            escaped_html(&symbol.to_string()),
            escaped_html(meaning)
        )
    };
    let key = key.into_iter().map(entry).join(" ");
    let below = [key, escaped_html(&notes.join(" "))].into_iter().filter(|it| !it.is_empty());
    let below: String = below.map(|it| format!("<p>{it}</p>")).collect();
    let title = escaped_html(title);
    format!(r#"<figure class="fp"><figcaption>{title}</figcaption>{drawing}{below}</figure>"#)
}

/// For the content of an element, or an attribute in quotes.
pub fn escaped_html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}
