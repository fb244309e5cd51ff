//! The names that are in scope while a function is lowered.

use crate::model::{Label, Local, LocalId, Name, Node, Sealed, Type};

#[derive(Default)]
pub struct Scopes {
    locals: Vec<Local>,
    visible: Vec<LocalId>,
    /// The length of `visible` at the start of each open block.
    blocks: Vec<usize>,
    /// The statements that a `break` can leave, innermost last.
    exits: Vec<Exit>,
    labels: usize,
    sealed: Sealed,
}

struct Exit {
    label: Label,
    name: Option<Name>,
    kind: Breakable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breakable {
    Loop,
    /// Takes a bare `break`, but no `continue`.
    Switch,
    /// Is left only by its name.
    Block,
}

impl Scopes {
    /// A new local, which hides any other of its name until the block ends.
    pub fn declare(&mut self, name: impl Into<Name>, ty: Type) -> LocalId {
        self.visible.push(self.locals.len());
        self.locals.push(Local { name: name.into(), ty, shared: false });
        self.locals.len() - 1
    }

    pub fn temporary(&mut self, ty: Type) -> LocalId {
        self.locals.push(Local { name: Name::default(), ty, shared: false });
        self.locals.len() - 1
    }

    /// Brings a temporary into scope, for a variable that its own initial value cannot see.
    pub fn name(&mut self, local: LocalId, name: &str) {
        self.locals[local].name = name.into();
        self.visible.push(local);
    }

    pub fn find(&self, name: &str) -> Option<LocalId> {
        self.visible.iter().rev().copied().find(|id| *self.locals[*id].name == *name)
    }

    /// Whether the innermost block declares a name.
    pub fn is_in_block(&self, name: &str) -> bool {
        let own = &self.visible[self.blocks.last().copied().unwrap_or(0)..];
        own.iter().any(|id| *self.locals[*id].name == *name)
    }

    pub fn is_temporary(&self, local: LocalId) -> bool {
        self.locals[local].name.is_empty()
    }

    pub fn ty(&self, local: LocalId) -> &Type {
        &self.locals[local].ty
    }

    /// Notes that a run must not change the object that a node gives.
    pub fn seal(&mut self, node: Node) -> Node {
        match node.value() {
            Some(value) => self.sealed.constants.extend(value.is_compound().then(|| value.clone())),
            None => self.sealed.results.push(node.span),
        }
        node
    }

    pub fn sealed(&self) -> Sealed {
        self.sealed.clone()
    }

    /// Notes that any call may assign a local.
    pub fn share(&mut self, local: LocalId) {
        self.locals[local].shared = true;
    }

    /// The locals that names stand for, for code that is lowered somewhere else.
    pub fn visible(&mut self) -> &mut Vec<LocalId> {
        &mut self.visible
    }

    pub fn name_of(&self, local: LocalId) -> &Name {
        &self.locals[local].name
    }

    pub fn enter_block(&mut self) {
        self.blocks.push(self.visible.len());
    }

    pub fn leave_block(&mut self) {
        self.visible.truncate(self.blocks.pop().unwrap_or(0));
    }

    pub fn enter_breakable(&mut self, kind: Breakable, name: Option<&str>) -> Label {
        self.labels += 1;
        self.exits.push(Exit { label: self.labels, name: name.map(Name::from), kind });
        self.labels
    }

    pub fn leave_breakable(&mut self) {
        self.exits.pop();
    }

    pub fn break_target(&self, name: Option<&str>) -> Option<Label> {
        self.target(name, |kind| kind != Breakable::Block)
    }

    pub fn continue_target(&self, name: Option<&str>) -> Option<Label> {
        self.target(name, |kind| kind == Breakable::Loop)
    }

    fn target(&self, name: Option<&str>, takes_bare: fn(Breakable) -> bool) -> Option<Label> {
        let fits = |exit: &&Exit| match name {
            Some(_) => exit.name.as_deref() == name,
            None => takes_bare(exit.kind),
        };
        self.exits.iter().rev().find(fits).map(|exit| exit.label)
    }

    pub fn into_locals(self) -> Vec<Local> {
        self.locals
    }
}
