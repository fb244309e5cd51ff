//! A machine as it is written. Its inputs, `let`s and classes are those of the spec around it.

use super::ast::{Node, Word};
use crate::model::Span;

/// `flow` is another word for `machine`. The parts of a `system` run side by side.
pub const HEADS: &[&str] = &["machine", "flow", "system"];

pub const STATEMENTS: &[&str] = &[
    "events",
    "var",
    "states",
    "state",
    "initial",
    "final",
    "entry",
    "exit",
    "forbid",
    "ignore",
    "complete",
    "use",
    "recordings",
];

#[derive(Debug, Default)]
pub struct Machine {
    pub is_system: bool,
    pub is_complete: bool,
    pub events: Vec<Event>,
    /// The position of each among the spec's inputs, and its first value.
    pub variables: Vec<(usize, Node)>,
    pub recordings: Vec<(String, Span)>,
    /// The machine's own block, and then each `state NAME { ... }`, outer ones first.
    pub blocks: Vec<Block>,
}

#[derive(Debug)]
pub struct Event {
    pub name: Word,
    /// Each name, and the position among the inputs of one that has its type beside it.
    pub args: Vec<(Word, Option<usize>)>,
}

#[derive(Debug, Default)]
pub struct Block {
    /// The name of its state, and the block that it stands in.
    pub state: Option<(Word, usize)>,
    pub states: Vec<Word>,
    pub initial: Vec<Word>,
    pub finals: Vec<Word>,
    /// Another machine, and the name that it has here.
    pub uses: Vec<(Word, Word)>,
    pub entry: Vec<Action>,
    pub exit: Vec<Action>,
    pub arrows: Vec<Arrow>,
}

/// A line that stands for a transition from each of its sources on each of its events.
#[derive(Debug)]
pub struct Arrow {
    pub span: Span,
    /// None for the state of the block.
    pub sources: Vec<Word>,
    pub reply: Reply,
    pub events: Vec<Word>,
    pub guard: Guard,
    pub actions: Vec<Action>,
}

#[derive(Debug)]
pub enum Reply {
    Go(Option<Word>),
    Ignore,
    Forbid,
}

#[derive(Debug)]
pub enum Guard {
    Always,
    If(Node),
    Otherwise,
}

#[derive(Debug)]
pub enum Action {
    Assign(Word, Node),
    Output(Node),
    Send(Word, Vec<Node>),
}
