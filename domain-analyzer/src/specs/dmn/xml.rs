//! DMN's XML, whatever its version and its prefixes.

use std::borrow::Cow;

use roxmltree::{Document, ParsingOptions};

use crate::model::{Code, Finding, Span};

pub type Node<'a> = roxmltree::Node<'a, 'a>;

const MAX_DEPTH: usize = 1000;

pub fn parse(text: &str) -> Result<Document<'_>, Box<Finding>> {
    let refusal = |at, message: String| Box::new(Finding::new(Code::Syntax, Span::at(at), message));
    let entity = text.find("<!DOCTYPE").and_then(|_| text.find("<!ENTITY"));
    if let Some(at) = entity {
        return Err(refusal(
            at,
            "This file declares an XML entity, and the limit is none: write its text out".into(),
        ));
    }
    if let Some(at) = too_deep(text) {
        return Err(refusal(
            at,
            format!("Elements are nested deeper than the limit of {MAX_DEPTH}"),
        ));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.pos().row as usize - 1);
        let start: usize = lines.map(str::len).sum();
        let column = text[start..].char_indices().nth(error.pos().col as usize - 1);
        refusal(
            column.map_or(start, |it| start + it.0),
            format!("This is not well-formed XML: {error}"),
        )
    })
}

/// The parser recurses. Tags in comments count too, which can only refuse a very odd file.
fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    text.as_bytes().windows(2).position(|pair| {
        match pair {
            b"</" | b"/>" => depth = depth.saturating_sub(1),
            [b'<', next] if !b"!?".contains(next) => depth += 1,
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

pub fn tag(node: Node<'_>) -> &str {
    node.tag_name().name()
}

pub fn children<'a>(node: Node<'a>, name: &str) -> impl DoubleEndedIterator<Item = Node<'a>> {
    node.children().filter(move |it| tag(*it) == name)
}

pub fn child<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    children(node, name).next()
}

pub fn name(node: Node<'_>) -> &str {
    node.attribute("name").or(node.attribute("id")).unwrap_or_default().trim()
}

/// What its `text` element holds.
pub fn text(node: Node<'_>) -> Cow<'_, str> {
    let Some(element) = child(node, "text") else { return "".into() };
    match element.first_child() == element.last_child() {
        true => element.text().unwrap_or_default().trim().into(),
        false => {
            let parts = element.children().filter(Node::is_text).filter_map(|it| it.text());
            parts.collect::<String>().trim().to_owned().into()
        }
    }
}

/// What lies between the tags of its `text`, or else its start tag.
pub fn text_span(node: Node) -> Span {
    let Some(element) = child(node, "text").filter(Node::has_children) else {
        return start_tag(node);
    };
    let (start, source) = (start_tag(element).end, node.document().input_text());
    Span::new(start, source[..element.range().end].rfind('<').unwrap_or(start).max(start))
}

pub fn start_tag(node: Node) -> Span {
    let (start, source) = (node.range().start, node.document().input_text());
    let last = node.attributes().next_back().map_or(start, |it| it.range().end);
    Span::new(start, source[last..].find('>').map_or(last, |at| last + at + 1))
}

/// Whether an entry is in FEEL, and not in one of the script languages that Camunda takes.
pub fn is_feel(node: Node) -> bool {
    node.attribute("expressionLanguage")
        .is_none_or(|it| it.is_empty() || it.to_lowercase().contains("feel"))
}

/// The element that computes a decision, a context entry, a binding or a function.
pub fn logic(node: Node<'_>) -> Option<Node<'_>> {
    const KINDS: [&str; 8] = [
        "decisionTable",
        "literalExpression",
        "context",
        "invocation",
        "list",
        "relation",
        "functionDefinition",
        "conditional",
    ];
    node.children().find(|it| KINDS.contains(&tag(*it)))
}

pub fn escaped(text: &str) -> String {
    let text = text.replace(|it: char| it.is_control() && !it.is_whitespace(), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
