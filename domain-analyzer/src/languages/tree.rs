//! A syntax tree as one array, which is many times quicker to walk than the parser's own tree.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use tree_sitter::{Language, Node};

use crate::model::Span;

/// The nodes in the order of the text, each followed by those inside it.
pub struct Tree {
    pub(super) nodes: Vec<Entry>,
    pub(super) names: &'static Names,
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

/// What a grammar calls its kinds of node and its fields.
pub(super) struct Names {
    grammar: Language,
    kinds: Vec<Box<str>>,
    fields: Vec<Box<str>>,
}

impl Tree {
    pub fn new(root: Node, grammar: &Language) -> Self {
        let mut nodes = Vec::with_capacity(root.descendant_count());
        append(root, &mut nodes);
        Self { nodes, names: Names::of(grammar) }
    }

    /// This tree with another node in the place of one, and all after it moved to make room.
    pub(super) fn with_replaced(&self, at: usize, node: Node) -> Self {
        let old = self.nodes[at];
        let (head, tail) = (&self.nodes[..at], &self.nodes[at + old.size as usize..]);
        let mut nodes = Vec::with_capacity(head.len() + node.descendant_count() + tail.len());
        nodes.extend_from_slice(head);
        append(node, &mut nodes);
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
        Self { nodes, names: self.names }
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
        static KNOWN: Mutex<Vec<&'static Names>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(names) = known.iter().find(|it| it.grammar == *grammar) {
            return names;
        }
        let kinds = (0..grammar.node_kind_count() as u16).map(|id| grammar.node_kind_for_id(id));
        let fields = (0..=grammar.field_count() as u16).map(|id| grammar.field_name_for_id(id));
        let names = Box::leak(Box::new(Self {
            grammar: grammar.clone(),
            kinds: kinds.map(|name| name.unwrap_or_default().into()).collect(),
            fields: fields.map(|name| name.unwrap_or_default().into()).collect(),
        }));
        known.push(names);
        names
    }

    pub fn kind(&self, node: &Entry) -> &str {
        self.kinds.get(usize::from(node.kind)).map_or("ERROR", |it| it)
    }

    /// Empty for a node that is under no field.
    pub fn field(&self, node: &Entry) -> &str {
        &self.fields[usize::from(node.field)]
    }
}
