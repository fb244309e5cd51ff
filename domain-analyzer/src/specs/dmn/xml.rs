//! DMN's XML, whatever its version and its prefixes.

use std::borrow::Cow;

use crate::model::Span;
pub use crate::specs::xml::parse;

pub type Node<'a> = roxmltree::Node<'a, 'a>;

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
