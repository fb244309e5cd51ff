//! A syntax tree as one array, which is many times quicker to walk than the parser's own tree.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use tree_sitter::{Language, Node, Parser};

use crate::files::without_lone_returns;
use crate::model::Span;

/// The nodes in the order of the text, each followed by those inside it.
pub struct Tree {
    pub(super) nodes: Vec<Entry>,
    pub(super) names: &'static Names,
    /// Where it starts.
    pub(super) first_error: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Entry {
    pub start: u32,
    pub end: u32,
    /// How many nodes it spans, itself included.
    pub size: u32,
    /// How far back its parent is. The root has 0.
    pub up: u32,
    pub kind: u16,
    pub field: u16,
    pub is_named: bool,
    pub is_comment: bool,
    pub has_error: bool,
}

/// What a grammar calls its kinds of node and its fields. A kind without a name is its node's text.
pub(super) struct Names {
    pub kinds: Vec<&'static str>,
    pub fields: Vec<&'static str>,
}

impl Tree {
    pub fn parse(text: &str, grammar: &Language) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(grammar).ok()?;
        let parsed = parser.parse(&*without_lone_returns(text), None)?;
        let mut nodes = Vec::with_capacity(parsed.root_node().descendant_count());
        append(parsed.root_node(), &mut nodes);
        let is_innermost = |at: &usize| {
            !nodes[at + 1..at + nodes[*at].size as usize].iter().any(|it| it.has_error)
        };
        let first_error = (0..nodes.len())
            .take_while(|_| nodes[0].has_error)
            .filter(|at| nodes[*at].has_error)
            .find(is_innermost);
        let first_error = first_error.map(|at| nodes[at].start as usize);
        Some(Self { nodes, names: Names::of(grammar), first_error })
    }

    /// The tree of the same text, further on in a file.
    pub(super) fn moved_by(mut self, bytes: usize) -> Self {
        for node in &mut self.nodes {
            (node.start, node.end) = (node.start + bytes as u32, node.end + bytes as u32);
        }
        self
    }

    /// This tree with another's node in the place of one, and all after it moved to make room.
    pub(super) fn with_replaced(&self, at: usize, other: &Self, node: usize) -> Self {
        let (old, new) = (self.nodes[at], &other.nodes[node..][..other.nodes[node].size as usize]);
        let (head, tail) = (&self.nodes[..at], &self.nodes[at + old.size as usize..]);
        let mut nodes = Vec::with_capacity(head.len() + new.len() + tail.len());
        nodes.extend_from_slice(head);
        nodes.extend_from_slice(new);
        (nodes[at].up, nodes[at].field) = (old.up, old.field);
        let (bytes, count) =
            (nodes[at].end.wrapping_sub(old.end), nodes[at].size.wrapping_sub(old.size));
        nodes.extend(std::iter::zip(0.., tail).map(|(after, it)| Entry {
            start: it.start.wrapping_add(bytes),
            end: it.end.wrapping_add(bytes),
            up: if it.up > after { it.up.wrapping_add(count) } else { it.up },
            ..*it
        }));
        let mut inner = at;
        while nodes[inner].up > 0 {
            inner -= nodes[inner].up as usize;
            let outer = &mut nodes[inner];
            (outer.end, outer.size) =
                (outer.end.wrapping_add(bytes), outer.size.wrapping_add(count));
        }
        Self { nodes, ..*self }
    }

    /// Marks a node and those around it.
    pub(super) fn mark_error(&mut self, mut at: usize) {
        while !std::mem::replace(&mut self.nodes[at].has_error, true) {
            at -= self.nodes[at].up as usize;
        }
    }
}

fn append(root: Node, nodes: &mut Vec<Entry>) {
    let (mut cursor, mut parent) = (root.walk(), nodes.len());
    loop {
        let (node, at) = (cursor.node(), nodes.len());
        let size = node.descendant_count() as u32;
        nodes.push(Entry {
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            size,
            up: (at - parent) as u32,
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, NonZero::get),
            is_named: node.is_named(),
            is_comment: node.is_extra() && !node.is_error(),
            has_error: node.has_error(),
        });
        if size > 1 && cursor.goto_first_child() {
            parent = at;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            parent -= nodes[parent].up as usize;
        }
    }
}

impl Entry {
    pub fn span(&self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }
}

impl Names {
    fn of(grammar: &Language) -> &'static Self {
        static KNOWN: Mutex<Vec<(Language, &'static Names)>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, names)) = known.iter().find(|(it, _)| it == grammar) {
            return names;
        }
        let kept = |name: Option<&str>| &*name.unwrap_or_default().to_owned().leak();
        let kinds = (0..grammar.node_kind_count() as u16).map(|id| grammar.node_kind_for_id(id));
        let fields = (0..=grammar.field_count() as u16).map(|id| grammar.field_name_for_id(id));
        let names = Self { kinds: kinds.map(kept).collect(), fields: fields.map(kept).collect() };
        let names = Box::leak(Box::new(names));
        known.push((grammar.clone(), names));
        names
    }

    pub fn kind(&self, node: &Entry) -> &'static str {
        self.kinds.get(usize::from(node.kind)).map_or("ERROR", |it| it)
    }

    /// Empty for a node that is under no field.
    pub fn field(&self, node: &Entry) -> &'static str {
        self.fields[usize::from(node.field)]
    }
}
