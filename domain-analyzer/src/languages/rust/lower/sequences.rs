//! The methods of strings, slices, vectors and iterators.

use super::super::natives::{BYTES, CHARS, OF_LISTS, REVERSED};
use super::super::types::{Storage, Ty};
use super::calls::Method;
use super::operators::narrowed;
use super::{Lowering, Typed, apply, choose, compare, int, length, native, null, truth, typed};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn index(&mut self, span: Span, container: Syntax, key: Syntax) -> Typed {
        let container = self.expression(container, &Ty::Unknown);
        if self.is_for_runs() {
            let part = self.index_for_runs(span, container, key);
            return part.unwrap_or_else(|| self.stuck(span, Ty::Unknown));
        }
        let (item, is_list) =
            (container.ty.item().clone(), matches!(container.ty.bare(), Ty::List(..)));
        if key.kind() == "range_expression" && (is_list || container.ty.is_text()) {
            let (bounds, is_closed) = self.bounds(key, &Ty::USIZE);
            let [from, mut to] = bounds.map(|it| it.map_or(null(span), |it| it.node));
            if is_closed {
                to = apply(span, Op::Add, [to, int(span, 1)]);
            }
            let ty = if is_list { Ty::list(Storage::Slice, item) } else { Ty::Str };
            return typed(apply(span, Op::Slice(Lookup::Strict), [container.node, from, to]), ty);
        }
        let key = self.expression(key, if is_list { &Ty::USIZE } else { &Ty::Unknown });
        match key.ty {
            Ty::Int(_) if is_list => {
                typed(apply(span, Op::Index(Lookup::Strict), [container.node, key.node]), item)
            }
            _ => self.unknown(span, Ty::Unknown, vec![container.node, key.node], Effect::MayFail),
        }
    }

    pub(super) fn of_text(&mut self, method: &Method) -> Option<Typed> {
        let (span, name, text) = (method.span, method.name, method.receiver.node.clone());
        let slice = Ty::Ref(Ty::Str.into());
        let (node, ty) = match (name, method.args.as_slice()) {
            ("len", []) => (length(span, text), Ty::USIZE),
            ("is_empty", []) => {
                (compare(span, length(span, text), Cmp::Eq, int(span, 0)), Ty::Bool)
            }
            ("to_string" | "to_owned", []) => (text, Ty::String),
            ("into", []) if self.is_test || method.hint.is_text() => (text, Ty::String),
            ("as_str", []) => (text, slice),
            ("trim", []) => (apply(span, Op::Trim, [text]), slice),
            ("to_lowercase" | "to_ascii_lowercase", []) => {
                (apply(span, Op::Lower, [text]), Ty::String)
            }
            ("to_uppercase" | "to_ascii_uppercase", []) => {
                (apply(span, Op::Upper, [text]), Ty::String)
            }
            ("chars", []) => (native(span, &CHARS, text), Ty::list(Storage::Iterator, Ty::Char)),
            ("bytes", []) => (native(span, &BYTES, text), Ty::list(Storage::Iterator, Ty::U8)),
            ("as_bytes", []) => (native(span, &BYTES, text), Ty::list(Storage::Slice, Ty::U8)),
            ("repeat", [count]) => {
                (apply(span, Op::Mul, [text, self.expression(*count, &Ty::USIZE).node]), Ty::String)
            }
            ("parse", []) => return self.parse(method),
            ("contains" | "starts_with" | "ends_with" | "push" | "push_str", [part]) => {
                let part = self.expression(*part, &Ty::Unknown);
                let part = match part.ty.bare() {
                    Ty::Char => apply(span, Op::ToText, [part.node]),
                    Ty::Str | Ty::String => part.node,
                    _ => Node::unknown(span, Type::Text, vec![part.node], Effect::Any),
                };
                let op = match name {
                    "contains" => Op::Contains,
                    "starts_with" => Op::StartsWith,
                    "ends_with" => Op::EndsWith,
                    _ => return Some(self.extend(method, part)),
                };
                match part.kind {
                    NodeKind::Unknown { .. } => {
                        (Node::unknown(span, Type::Bool, vec![text, part], Effect::Any), Ty::Bool)
                    }
                    _ => (apply(span, op, [text, part]), Ty::Bool),
                }
            }
            _ => return None,
        };
        Some(typed(node, ty).at(span))
    }

    fn extend(&mut self, method: &Method, more: Node) -> Typed {
        let longer = apply(method.span, Op::Add, [method.receiver.node.clone(), more]);
        let change = self.store(method.place, typed(longer, method.receiver.ty.clone()));
        typed(null(method.span), Ty::UNIT).after(change)
    }

    fn parse(&mut self, method: &Method) -> Option<Typed> {
        let (span, ty) = (method.span, method.hint.payload().unwrap_or(&method.hint).clone());
        let numeral = match ty {
            Ty::Int(Some(_)) => Numeral::Int,
            Ty::Float(Some(_)) => Numeral::Float,
            _ => return None,
        };
        Some(self.with(method.receiver.clone(), |_, text| {
            let number = apply(span, Op::Parse(numeral), [text.node.clone()]);
            let mut is_good = vec![apply(span, Op::Parses(numeral), [text.node])];
            if let Some(width) = ty.width() {
                let [least, greatest] = super::operators::limits(span, width);
                is_good.push(compare(span, number.clone(), Cmp::Ge, least));
                is_good.push(compare(span, number.clone(), Cmp::Le, greatest));
            }
            let value =
                choose(span, Node::all(span, is_good), narrowed(span, &ty, number), null(span));
            typed(value, Ty::Result(ty.into(), Ty::Unknown.into()))
        }))
    }

    pub(super) fn of_list(&mut self, method: &Method) -> Option<Typed> {
        let (span, name, receiver) = (method.span, method.name, method.receiver.clone());
        let Ty::List(storage, item) = receiver.ty.bare().clone() else { return None };
        let is_iterator = storage == Storage::Iterator;
        // Using an iterator in a variable moves it on.
        if is_iterator && self.root(method.place).is_some() && !self.is_for_runs() {
            return None;
        }
        let (list, item) = (receiver.node.clone(), *item);
        let view = |storage| Typed { ty: Ty::list(storage, item.clone()), ..receiver.clone() };
        let result = match (name, method.args.as_slice()) {
            ("iter" | "into_iter" | "copied" | "cloned", []) => view(Storage::Iterator),
            ("as_slice", []) => view(Storage::Slice),
            ("to_vec", []) => view(Storage::Vec),
            ("into", []) if self.is_test => view(Storage::Vec),
            ("collect", []) if matches!(method.hint, Ty::List(Storage::Vec, _)) => {
                view(Storage::Vec)
            }
            ("rev", []) => {
                let rows = receiver.rows.iter().rev().copied().collect();
                Typed { rows, ..typed(native(span, &REVERSED, list), receiver.ty) }
            }
            ("len" | "count", []) => typed(count(span, list), Ty::USIZE),
            ("is_empty", []) => {
                typed(compare(span, count(span, list), Cmp::Eq, int(span, 0)), Ty::Bool)
            }
            ("contains", [part]) if item.has_plain_equality() => typed(
                apply(span, Op::Contains, [list, self.expression(*part, &item).node]),
                Ty::Bool,
            ),
            ("push", [part]) => {
                let part = self.given(*part, &item);
                if let Some(local) =
                    self.root(method.place).filter(|_| method.place.kind() == "identifier")
                {
                    self.settle(local, &Ty::list(storage, part.ty));
                }
                self.extend(method, apply(span, Op::MakeList(Shape::List), [part.node]))
            }
            ("starts_with" | "ends_with", [part]) if matches!(item, Ty::Int(_)) => {
                let test = Op::Native(OF_LISTS.iter().find(|it| it.name == name)?);
                typed(
                    apply(span, test, [list, self.expression(*part, &receiver.ty).node]),
                    Ty::Bool,
                )
            }
            ("extend_from_slice", [more]) => {
                let more = self.expression(*more, &receiver.ty).node;
                self.extend(method, more)
            }
            ("clear", []) => {
                let empty =
                    typed(Node::constant(span, Value::list(Vec::new())), receiver.ty.clone());
                typed(null(span), Ty::UNIT).after(self.store(method.place, empty))
            }
            ("pop", []) if self.root(method.place).is_some() => {
                let mut setup = Vec::new();
                let last = self.pick(method, item)?;
                let last = self.keep(last, &mut setup);
                let size = apply(span, Op::Sub, [length(span, list.clone()), int(span, 1)]);
                let bounds = [list, null(span), apply(span, Op::Max, [size, int(span, 0)])];
                setup.extend(self.store(
                    method.place,
                    typed(apply(span, Op::Slice(Lookup::Strict), bounds), receiver.ty.clone()),
                ));
                last.after(setup)
            }
            ("first" | "last" | "next", []) | ("get", [_]) => self.pick(method, item)?,
            ("enumerate", []) | ("sum", []) | (_, [_]) if is_iterator => {
                self.iterate(method, item)?
            }
            _ => return None,
        };
        Some(result.at(span))
    }

    /// One item, if the list has it.
    fn pick(&mut self, method: &Method, item: Ty) -> Option<Typed> {
        let (span, mut setup) = (method.span, Vec::new());
        let list = self.keep(method.receiver.clone(), &mut setup).node;
        let size = count(span, list.clone());
        let (at, is_there) = match (method.name, method.args.first()) {
            (_, Some(key)) => {
                let key = Some(self.expression(*key, &Ty::USIZE))
                    .filter(|it| matches!(it.ty, Ty::Int(_)))?;
                let key = self.keep(key, &mut setup).node;
                (key.clone(), compare(span, key, Cmp::Lt, size))
            }
            (name, None) => {
                let last = apply(span, Op::Sub, [size.clone(), int(span, 1)]);
                (
                    if matches!(name, "last" | "pop") { last } else { int(span, 0) },
                    compare(span, size, Cmp::Gt, int(span, 0)),
                )
            }
        };
        let found =
            self.present(typed(apply(span, Op::Index(Lookup::Strict), [list, at]), item.clone()));
        Some(typed(choose(span, is_there, found, null(span)), Ty::Option(item.into())).after(setup))
    }

    /// An adaptor or a search, as a loop.
    fn iterate(&mut self, method: &Method, ty: Ty) -> Option<Typed> {
        let Method { span, name, .. } = *method;
        let known =
            ["any", "all", "find", "find_map", "position", "map", "filter", "enumerate", "sum"];
        if !known.contains(&name) || (name == "sum" && !matches!(ty.bare(), Ty::Int(_))) {
            return None;
        }
        let [item, result, position] =
            [ty.clone(), Ty::Unknown, Ty::USIZE].map(|it| self.temporary(it));
        let (current, at) = (self.local(span, item), self.local(span, position));
        let made = match method.args.first() {
            Some(closure) => self.inline(*closure, current.clone(), &Ty::Unknown)?,
            None => self.tuple(span, vec![at.clone(), current.clone()]),
        };
        let label = self.scopes.enter_breakable(Breakable::Loop, None);
        self.scopes.leave_breakable();
        let set = |value| Stmt::assign(span, result, value);
        let stop = |value| vec![set(value), Stmt::new(span, StmtKind::Break(label))];
        let push = |value| {
            let one = apply(span, Op::MakeList(Shape::List), [value]);
            set(apply(span, Op::Add, [Node::local(span, result), one]))
        };
        let is_search = name.starts_with("find")
            || name == "position"
            || (name == "filter" && gives_only_its_first(method.place));
        let when = |test, body| {
            let arms = vec![Arm { test, body, implicit: !is_search }];
            Stmt::new(span, StmtKind::If { arms, otherwise: None })
        };
        let empty = Node::constant(span, Value::list(Vec::new()));
        let (first, step, result_ty) = match name {
            "any" => (truth(span, false), when(made.node, stop(truth(span, true))), Ty::Bool),
            "all" => {
                (truth(span, true), when(made.node.negated(), stop(truth(span, false))), Ty::Bool)
            }
            "find" => {
                (null(span), when(made.node, stop(self.present(current))), Ty::Option(ty.into()))
            }
            "position" => {
                (null(span), when(made.node, stop(at.node.clone())), Ty::Option(Ty::USIZE.into()))
            }
            "find_map" => {
                let is_some = compare(span, Node::local(span, result), Cmp::Ne, null(span));
                let test = Node::block(made.node.span, vec![set(made.node)], is_some);
                (null(span), when(test, stop(Node::local(span, result))), made.ty)
            }
            "filter" if is_search => {
                let found = apply(span, Op::MakeList(Shape::List), [current.node]);
                (empty, when(made.node, stop(found)), Ty::list(Storage::Iterator, ty))
            }
            "filter" => {
                (empty, when(made.node, vec![push(current.node)]), Ty::list(Storage::Iterator, ty))
            }
            "sum" => {
                let ty = ty.bare().or(&method.hint);
                let total = self.arithmetic(
                    span,
                    typed(Node::local(span, result), ty.clone()),
                    "+",
                    current,
                );
                (int(span, 0), set(total.node), ty)
            }
            _ => (empty, push(made.node), Ty::list(Storage::Iterator, made.ty)),
        };
        self.variables[result].ty = result_ty;
        let mut body = vec![step];
        if let "position" | "enumerate" = name {
            body.push(Stmt::assign(span, position, apply(span, Op::Add, [at.node, int(span, 1)])));
        }
        let Typed { node: items, rows, .. } = method.receiver.clone();
        let each = Stmt::new(span, StmtKind::Each { label, item, items, rows, body });
        let start = Stmt::assign(span, position, int(span, 0));
        Some(self.local(span, result).after(vec![set(first), start, each]))
    }
}

/// The characters or bytes of a text are counted on the text, where the solver can see them.
fn count(span: Span, list: Node) -> Node {
    match list.kind {
        NodeKind::Apply(Op::Native(it), text) if *it == CHARS => {
            Node::apply(span, Op::Len(Unit::Chars), text)
        }
        NodeKind::Apply(Op::Native(it), text) if *it == BYTES => {
            Node::apply(span, Op::Len(Unit::Bytes), text)
        }
        _ => length(span, list),
    }
}

/// Whether the adaptor that is called on an iterator is followed by `next()`, with at most `map`s between.
fn gives_only_its_first(iterator: Syntax) -> bool {
    let calls = std::iter::successors(iterator.parent(), |it| it.parent()?.parent());
    let mut names = calls.map_while(|it| Some(it.field("field")?.text())).skip(1);
    names.find(|name| !matches!(*name, "map" | "copied" | "cloned")) == Some("next")
}
