//! Where values live. A `&mut` is exclusive, so reading or writing it is reading or writing its home.
//! Where the home is lost sight of, what is there is forgotten.

use super::super::super::intrinsics::{DATA, PUT};
use super::super::super::types::{Storage, Ty};
use super::super::{Lowering, Sink, Typed, apply, int, is_null, length, native, typed};
use super::Argument;
use crate::languages::Syntax;
use crate::languages::nodes::built_in;
use crate::model::*;

/// A local, or a part of one.
#[derive(Clone)]
pub struct Home {
    pub local: LocalId,
    pub keys: Vec<Key>,
}

/// Its nodes are constants or temporaries.
#[derive(Clone)]
pub enum Key {
    Field(Name),
    /// What a variant holds.
    Data,
    Index(Node),
    Between(Node, Node),
    /// What is in a slot. It comes first.
    Slot,
}

pub fn on_slots(span: Span, name: &str, operands: Vec<Node>) -> Node {
    built_in(span, name, Type::Any, operands, Effect::Any)
}

impl Typed {
    /// The home of one of its parts.
    pub fn home_of(&self, key: Key) -> Option<Home> {
        let Home { local, keys } = self.home.clone()?;
        Some(Home { local, keys: [keys, vec![key]].concat() })
    }

    pub fn homeless(self) -> Self {
        Self { home: None, ..self }
    }

    /// As a `&mut` to where it is.
    pub fn borrowed(self) -> Self {
        if matches!(self.ty, Ty::RefMut(_)) {
            self
        } else {
            Self { ty: Ty::RefMut(self.ty.into()), ..self }
        }
    }

    /// As a copy, or a shared reference.
    pub fn copied(self) -> Self {
        let ty = if matches!(self.ty, Ty::RefMut(_)) { self.ty.bare().clone() } else { self.ty };
        Self { ty, home: None, ..self }
    }
}

impl Home {
    pub fn read(&self, span: Span) -> Node {
        self.keys.iter().fold(Node::local(span, self.local), |whole, key| match key.clone() {
            Key::Field(name) => apply(span, Op::Field(name), [whole]),
            Key::Data => native(span, &DATA, whole),
            Key::Slot => on_slots(span, Call::SLOT, vec![whole]),
            Key::Index(at) => apply(span, Op::Index(Lookup::Strict), [whole, at]),
            Key::Between(from, to) => apply(span, Op::Slice(Lookup::Strict), [whole, from, to]),
        })
    }

    pub fn write(&self, span: Span, value: Node) -> Stmt {
        if self.keys.is_empty() {
            return Stmt::assign(span, self.local, value);
        }
        let list = |items| Node::apply(span, Op::MakeList(Shape::List), items);
        let keys = self.keys.iter().filter_map(|key| match key.clone() {
            Key::Field(name) => Some(Node::constant(span, Value::Text(name))),
            Key::Data | Key::Slot => None,
            Key::Index(at) => Some(at),
            Key::Between(from, to) => Some(list(vec![from, to])),
        });
        let (local, is_shared) = (Node::local(span, self.local), matches!(self.keys[0], Key::Slot));
        let whole =
            if is_shared { on_slots(span, Call::SLOT, vec![local.clone()]) } else { local.clone() };
        let keys = list(keys.collect());
        let new = match self.keys[..] {
            [Key::Slot] => value,
            // The value goes first, since it may change the rest of the whole.
            _ => apply(span, Op::Native(&PUT), [list(vec![value]), keys, whole]),
        };
        match is_shared {
            true => Stmt::eval(on_slots(span, Call::SLOT, vec![new, local])),
            false => Stmt::assign(span, self.local, new),
        }
    }

    pub fn forget(&self, span: Span) -> Stmt {
        let is_plain = |it: &&Key| matches!(it, Key::Field(_) | Key::Slot);
        let keys = self.keys.iter().take_while(is_plain).cloned().collect();
        Self { local: self.local, keys }.write(span, Node::constant(span, Value::Unknown))
    }
}

impl Lowering<'_> {
    pub(in super::super) fn variable(&self, span: Span, local: LocalId) -> Typed {
        let value = self.local(span, local);
        match (self.variables[local].home.clone(), &value.ty) {
            (Some(home), Ty::RefMut(_)) => {
                Typed { node: home.read(span), home: Some(home), ..value }
            }
            (home, _) => Typed { home: home.or(Some(Home { local, keys: Vec::new() })), ..value },
        }
    }

    /// `slot::new(value)` and `slot::inside(slot)` of the prelude.
    pub(super) fn slot(
        &mut self,
        span: Span,
        name: &str,
        operand: Syntax,
        hint: &Ty,
    ) -> Option<Typed> {
        let operand = self.given(operand, &Ty::Unknown).node;
        if name == "new" {
            return Some(typed(on_slots(span, Call::NEW_SLOT, vec![operand]), Ty::Unknown));
        }
        // A `None` in a lock would read as the failure to take it.
        (!hint.payload().is_some_and(Ty::may_be_null)).then_some(())?;
        let home = Home { local: self.temporary(Ty::Unknown), keys: vec![Key::Slot] };
        let setup = vec![Stmt::assign(span, home.local, operand)];
        Some(
            Typed { home: Some(home.clone()), ..typed(home.read(span), hint.clone()) }.after(setup),
        )
    }

    /// A value that goes where its home is not followed.
    pub(in super::super) fn released(&mut self, value: Typed) -> Typed {
        let Some(home) =
            value.home.clone().filter(|_| value.ty.is_loan() || value.ty == Ty::Unknown)
        else {
            return value.homeless();
        };
        let (span, mut setup) = (value.node.span, Vec::new());
        let value = self.keep(value, &mut setup);
        setup.push(home.forget(span));
        value.homeless().after(setup)
    }

    /// Gives a new variable its value. One that cannot be assigned again goes on borrowing.
    pub(in super::super) fn initialise(
        &mut self,
        local: LocalId,
        value: Typed,
        is_mutable: bool,
    ) -> Stmt {
        let value = if value.ty.is_loan() && !is_mutable { value } else { self.released(value) };
        let variable = &mut self.variables[local];
        variable.ty = if value.home.is_some() {
            value.ty.or(&variable.ty)
        } else {
            variable.ty.or(&value.ty)
        };
        variable.home = value.home;
        Stmt::assign(value.node.span, local, value.node)
    }

    /// `place = value` and `place += value`
    pub(in super::super) fn assign(
        &mut self,
        span: Span,
        place: Syntax,
        symbol: Option<&str>,
        source: Syntax,
    ) -> Option<Vec<Stmt>> {
        let mut statements = Vec::new();
        if place.text() == "_" {
            return Some(self.deliver(source, Sink::Discard));
        }
        let target = self.expression(place, &Ty::Unknown);
        let home = target.home.clone()?;
        let is_shift = matches!(symbol, Some("<<" | ">>"));
        if let (Some(symbol), Ty::Named(_) | Ty::String) = (symbol, target.ty.bare()) {
            let name = format!("{}_assign", super::operators::method_of(symbol)?);
            let call =
                self.method_call(span, target, &name, &[Argument::Written(source)], &Ty::UNIT)?;
            return Some(vec![Stmt::eval(call.node)]);
        }
        let value = self.given(source, if is_shift { &Ty::Unknown } else { &target.ty });
        let value = self.keep(value, &mut statements);
        if home.keys.is_empty() && !is_shift {
            self.settle(home.local, &value.ty);
        }
        let value = match symbol {
            Some(symbol) => self.arithmetic(span, target, symbol, value),
            None => {
                // Its indices are worked out, and checked.
                statements.push(Stmt::eval(target.node));
                value
            }
        };
        statements.push(home.write(span, value.node));
        Some(statements)
    }

    /// Whether a loop has to ask an iterator for one item at a time: a borrowed one, or the user's own.
    pub(in super::super) fn is_stepped(&self, items: &Typed) -> bool {
        match items.ty.bare() {
            Ty::Named(_) => self.is_iterator(items.node.span, items.ty.bare()),
            _ => items.ty.is_iterator() && items.ty.is_loan(),
        }
    }

    pub(in super::super) fn stepping_loop(
        &mut self,
        syntax: Syntax,
        label: Label,
        items: Typed,
    ) -> Option<Vec<Stmt>> {
        let (span, local) = (syntax.span(), self.temporary(Ty::Unknown));
        let (start, mut setup) = (self.initialise(local, items, false), Vec::new());
        let next = self.method_call(span, self.variable(span, local), "next", &[], &Ty::Unknown);
        let next = self.released(next.unwrap_or_else(|| self.stuck(span, Ty::Unknown)));
        let next = self.keep(next, &mut setup);
        let test = Some(Node::block(span, setup, is_null(&next).negated()));
        let mut body = self.bind(syntax.field("pattern")?, self.content(&next));
        body.extend(self.deliver(syntax.field("body")?, Sink::Discard));
        Some(vec![start, Stmt::new(span, StmtKind::Loop { label, test, body, step: Vec::new() })])
    }

    /// `for item in &mut list`, and the same with `iter_mut()` or `iter_mut().enumerate()`.
    pub(in super::super) fn borrowing_loop(
        &mut self,
        syntax: Syntax,
        label: Label,
    ) -> Option<StmtKind> {
        let (span, mut written) = (syntax.span(), syntax.field("value")?);
        let mut strip = |name: &str| {
            let callee = written
                .field("function")
                .filter(|it| it.field("field").is_some_and(|it| it.text() == name));
            callee.and_then(|it| it.field("value")).map(|it| written = it).is_some()
        };
        let (is_counted, is_asked) = (strip("enumerate"), strip("iter_mut"));
        (is_asked || !is_counted && written.kind() != "call_expression").then_some(())?;
        let list = self.expression(written, &Ty::Unknown);
        let is_list =
            matches!(list.ty.bare(), Ty::List(storage, _) if *storage != Storage::Iterator);
        (is_list && (is_asked || list.ty.is_loan())).then_some(())?;
        let item = self.temporary(Ty::USIZE);
        let home = list.home_of(Key::Index(Node::local(span, item)))?;
        let ty = Ty::RefMut(list.ty.item().clone().into());
        let borrowed = Typed { home: Some(home.clone()), ..typed(home.read(span), ty) };
        let pattern = syntax.field("pattern")?;
        let mut body = match pattern
            .tokens()
            .into_iter()
            .filter(|it| !"(,)".contains(it.kind()))
            .collect::<Vec<_>>()[..]
        {
            _ if !is_counted => self.bind(pattern, borrowed),
            [count, part] => {
                [self.bind(count, self.local(span, item)), self.bind(part, borrowed)].concat()
            }
            _ => return None,
        };
        body.extend(self.deliver(syntax.field("body")?, Sink::Discard));
        let items =
            apply(span, Op::MakeRange, [int(span, 0), length(span, list.node), int(span, 1)]);
        Some(StmtKind::Each { label, item, items, rows: Vec::new(), body })
    }
}
