//! Patterns, as a test and the assignments of what they bind.

use std::sync::Arc;

use foldhash::HashMap;

use super::super::intrinsics::DATA;
use super::super::macro_rules;
use super::super::names::{Item, Namespace, Symbol};
use super::super::outline::{Kind, last_name};
use super::super::types::Ty;
use super::Reparsed;
use super::runs::Key;
use super::{Lowering, Typed, apply, compare, int, is_null, length, native, truth, typed};
use crate::languages::Syntax;
use crate::model::*;

#[derive(Default)]
pub struct Found {
    /// To be run before any test.
    pub setup: Vec<Stmt>,
    pub bindings: Vec<Stmt>,
    /// The way from the subject to the part that is being matched.
    way: String,
    /// Parts that are not modelled, so that all arms of a match see the same value.
    parts: HashMap<String, Typed>,
}

impl Lowering<'_> {
    /// For a pattern that cannot fail.
    pub(super) fn bind(&mut self, pattern: Syntax, subject: Typed) -> Vec<Stmt> {
        let mut found = Found::default();
        self.pattern(pattern, subject, &mut found);
        [found.setup, found.bindings].concat()
    }

    /// The local for the item of a loop, and the statements that take it apart.
    pub(super) fn bind_item(&mut self, pattern: Syntax, ty: Ty) -> (LocalId, Vec<Stmt>) {
        if pattern.kind() == "identifier" {
            return (self.declare(pattern.text(), pattern.span(), ty, false), Vec::new());
        }
        let item = self.temporary(ty);
        (item, self.bind(pattern, self.local(pattern.span(), item)))
    }

    pub(super) fn pattern(&mut self, pattern: Syntax, subject: Typed, found: &mut Found) -> Node {
        let span = pattern.span();
        let test = self.known_pattern(pattern, subject.at(span), found);
        test.unwrap_or_else(|| self.any(span, Ty::Bool).node)
    }

    fn known_pattern(
        &mut self,
        pattern: Syntax,
        subject: Typed,
        found: &mut Found,
    ) -> Option<Node> {
        let span = pattern.span();
        let mut inner = pattern.tokens();
        inner.retain(|it| it.kind() == "_" || it.kind().len() > 3);
        Some(match pattern.kind() {
            "_" | "remaining_field_pattern" => truth(span, true),
            "identifier" if !pattern.text().starts_with(char::is_uppercase) => {
                self.bind_name(pattern, subject, found)
            }
            "mut_pattern" | "ref_pattern" | "reference_pattern" => {
                let first = self.variables.len();
                let is_borrowed = pattern.parent().is_some_and(|it| it.kind() == "ref_pattern");
                let subject = match (pattern.kind(), subject.ty.clone()) {
                    ("reference_pattern", Ty::Ref(ty) | Ty::RefMut(ty)) => {
                        Typed { ty: *ty, ..subject }
                    }
                    ("mut_pattern", _) if self.is_for_runs() && is_borrowed => subject.borrowed(),
                    ("mut_pattern", _) if self.is_for_runs() => self.lost(subject, found),
                    _ => subject,
                };
                let test = self.pattern(inner.pop()?, subject, found);
                let declared = self.variables[first..].iter_mut();
                declared.for_each(|it| it.is_mutable |= pattern.kind() == "mut_pattern");
                test
            }
            "captured_pattern" => {
                self.bind_name(*inner.first()?, subject.clone(), found);
                self.pattern(inner.pop()?, subject, found)
            }
            "or_pattern" if self.is_for_runs() => self.alternatives(span, inner, subject, found),
            "or_pattern" => {
                let (first, bound) = (self.variables.len(), found.bindings.len());
                let each = inner.into_iter().map(|it| self.pattern(it, subject.clone(), found));
                let test = Node::any(span, each.collect());
                found.bindings.truncate(bound);
                let named =
                    (first..self.variables.len()).filter(|it| !self.scopes.is_temporary(*it));
                found.bindings.extend(named.map(|local| self.forget_local(span, local)));
                test
            }
            "range_pattern" => {
                let upper = if pattern.child("..").is_some() { Cmp::Lt } else { Cmp::Le };
                let mut bound = |side, cmp| {
                    let limit = self.expression(pattern.field(side)?, subject.ty.bare());
                    Some(compare(limit.node.span, subject.node.clone(), cmp, limit.node))
                };
                let tests = [bound("left", Cmp::Ge), bound("right", upper)];
                Node { span, ..Node::all(span, tests.into_iter().flatten().collect()) }
            }
            "tuple_pattern" if inner.len() == 1 && pattern.child(",").is_none() => {
                self.pattern(inner.pop()?, subject, found)
            }
            "tuple_pattern" => self.fields(span, numbered(inner), subject, None, found),
            "tuple_struct_pattern" | "struct_pattern" => {
                let fields = match pattern.kind() {
                    "struct_pattern" => inner.into_iter().filter_map(named).collect(),
                    _ => numbered(inner.split_off(1)),
                };
                self.constructor_pattern(span, pattern.field("type")?, fields, subject, found)
            }
            "macro_invocation" if self.is_for_runs() => {
                let (name, tokens) =
                    (last_name(pattern.field("macro")?), pattern.child("token_tree")?);
                let text = macro_rules::expand(self.sources, &self.unit, &name, tokens, 0)
                    .filter(|it| !it.contains('!'))?;
                let code = Arc::new(Reparsed::alone(&format!("match 0 {{ {text} => 0 }}"))?);
                let head = code.expression()?.field("body")?.children().pop()?.field("pattern")?;
                let outer = self.context.clone();
                self.enter_fragment(&code, span);
                let test = self.arm_test(head, subject, found);
                self.context = outer;
                test
            }
            "slice_pattern" => self.slice_pattern(span, inner, subject, found),
            "identifier" | "scoped_identifier" => {
                self.constructor_pattern(span, pattern, Vec::new(), subject, found)
            }
            _ => self.equals(pattern, subject),
        })
    }

    fn equals(&mut self, constant: Syntax, subject: Typed) -> Node {
        let value = self.expression(constant, subject.ty.bare());
        self.comparison(constant.span(), subject, Cmp::Eq, value)
    }

    fn bind_name(&mut self, name: Syntax, subject: Typed, found: &mut Found) -> Node {
        let local = self.declare(name.text(), name.span(), subject.ty.clone(), false);
        if self.is_for_runs() {
            found.bindings.push(self.initialise(local, subject, false));
            return truth(name.span(), true);
        }
        found.bindings.push(Stmt::assign(name.span(), local, subject.node));
        truth(name.span(), true)
    }

    /// A part whose home is not followed further. Whatever borrows from it leaves that unknown.
    fn lost(&self, subject: Typed, found: &mut Found) -> Typed {
        let home = subject.home.iter().filter(|_| subject.ty.is_loan());
        found.bindings.extend(home.map(|it| it.forget(subject.node.span)));
        subject.homeless()
    }

    /// The names of each alternative are those that the last one declares.
    fn alternatives(
        &mut self,
        span: Span,
        patterns: Vec<Syntax>,
        subject: Typed,
        found: &mut Found,
    ) -> Node {
        let (mut tests, mut inner, first) = (Vec::new(), Found::default(), self.variables.len());
        for pattern in patterns {
            let start = self.variables.len();
            let test = self.pattern(pattern, subject.clone().homeless(), &mut inner);
            tests.push((test, std::mem::take(&mut inner.bindings), start..self.variables.len()));
        }
        found.setup.append(&mut inner.setup);
        if (first..self.variables.len())
            .any(|it| !self.scopes.is_temporary(it) && self.variables[it].ty.is_loan())
        {
            self.lost(subject, found);
        }
        let taken = |(test, mut bindings, locals): (Node, Vec<Stmt>, std::ops::Range<LocalId>)| {
            let last = |local| {
                Some(Stmt::assign(
                    span,
                    self.scopes.find(self.scopes.name_of(local))?,
                    Node::local(span, local),
                ))
            };
            bindings.extend(locals.filter(|it| !self.scopes.is_temporary(*it)).filter_map(last));
            Node::all(span, vec![test, Node::block(span, bindings, truth(span, true))])
        };
        Node::any(span, tests.into_iter().map(taken).collect())
    }

    fn constructor_pattern(
        &mut self,
        span: Span,
        path: Syntax,
        fields: Vec<(Name, Syntax)>,
        subject: Typed,
        found: &mut Found,
    ) -> Node {
        let symbol = self.symbol(path, Namespace::Values);
        let name =
            if let Symbol::External(name) = &symbol { name.rsplit("::").next() } else { None };
        let (test, variant) = match (&symbol, name) {
            (_, Some("None" | "Err")) => (is_null(&subject), None),
            (_, Some("Some" | "Ok")) => (is_null(&subject).negated(), None),
            (Symbol::Variant(of, name), _) => {
                let member = self
                    .instance_of(of, &subject.ty)
                    .enum_type(self.sources)
                    .and_then(|it| it.member(name));
                let is_it =
                    |it| compare(span, subject.node.clone(), Cmp::Eq, Node::constant(span, it));
                (member.map_or_else(|| self.any(span, Ty::Bool).node, is_it), Some((of, &**name)))
            }
            (Symbol::Item(item), _) if item.kind == Kind::Struct => {
                return self.fields(span, fields, subject, None, found);
            }
            (_, Some("Less" | "Equal" | "Greater"))
                if self.is_for_runs() && *subject.ty.bare() == Ty::Ordering =>
            {
                let member = super::super::records::ordering().member(name.unwrap_or_default());
                return compare(
                    span,
                    subject.node,
                    Cmp::Eq,
                    Node::constant(span, member.unwrap_or(Value::Unknown)),
                );
            }
            _ if fields.is_empty() && path.span() == span => return self.equals(path, subject),
            _ => (self.any(span, Ty::Bool).node, None),
        };
        let outer = found.way.len();
        found.way += path.text();
        let parts = match (name, subject.ty.payload(), fields.first()) {
            (Some("Some" | "Ok"), Some(payload), Some((_, inner))) if !payload.may_be_null() => {
                let ty = borrowed_as(&subject.ty, payload.clone());
                self.pattern(*inner, Typed { home: subject.home, ..typed(subject.node, ty) }, found)
            }
            (Some("Some" | "Ok"), Some(_), Some((_, inner))) if self.is_for_runs() => {
                let subject = self.lost(subject, found);
                let mut content = self.content(&subject);
                content.ty = borrowed_as(&subject.ty, content.ty);
                self.pattern(*inner, content, found)
            }
            _ if self.is_for_runs() && variant.is_some() => {
                let (node, home) =
                    (native(span, &DATA, subject.node.clone()), subject.home_of(Key::Data));
                let of = variant.map(|(of, _)| self.instance_of(of, &subject.ty));
                let variant = of.as_ref().zip(variant).map(|(of, (_, name))| (of, name));
                let data = Typed { home, ..typed(node, borrowed_as(&subject.ty, Ty::Unknown)) };
                self.fields(span, fields, data, variant, found)
            }
            _ => {
                let hidden = self.any(span, borrowed_as(&subject.ty, Ty::Unknown));
                self.fields(span, fields, hidden, variant, found)
            }
        };
        found.way.truncate(outer);
        conjunction(span, vec![test, parts])
    }

    fn fields(
        &mut self,
        span: Span,
        fields: Vec<(Name, Syntax)>,
        subject: Typed,
        variant: Option<(&Item, &str)>,
        found: &mut Found,
    ) -> Node {
        let members = variant.map(|(of, name)| of.members(self.sources, Some(name)));
        let mut tests = Vec::new();
        for (name, pattern) in fields {
            let outer = found.way.len();
            found.way += &format!(".{name}");
            let mut part = match self.field_type(&subject.ty, &name) {
                Some(_) => self.field(pattern.span(), subject.clone(), &name),
                None => {
                    let member = members.iter().flatten().find(|it| it.name == name);
                    match member {
                        Some(member) if self.is_for_runs() => Typed {
                            ty: member.ty.clone(),
                            ..self.field(pattern.span(), subject.clone(), &name)
                        },
                        _ => self.hidden_part(
                            pattern,
                            member.map_or(Ty::Unknown, |it| it.ty.clone()),
                            found,
                        ),
                    }
                }
            };
            part.ty = borrowed_as(&subject.ty, part.ty);
            tests.push(match pattern.kind() {
                "shorthand_field_identifier" => {
                    let part = match pattern.parent().map_or("", Syntax::text) {
                        written if self.is_for_runs() && written.starts_with("ref mut") => {
                            part.borrowed()
                        }
                        written if written.starts_with("mut ") => self.lost(part, found),
                        _ => part,
                    };
                    let test = self.bind_name(pattern, part, found);
                    // It may be written `mut name`.
                    self.variables.last_mut().into_iter().for_each(|it| it.is_mutable = true);
                    test
                }
                _ => self.pattern(pattern, part, found),
            });
            found.way.truncate(outer);
        }
        conjunction(span, tests)
    }

    fn hidden_part(&mut self, pattern: Syntax, ty: Ty, found: &mut Found) -> Typed {
        if let Some(known) = found.parts.get(&found.way).filter(|_| !found.way.contains('?')) {
            return known.clone();
        }
        let part = self.keep(self.any(pattern.span(), ty), &mut found.setup);
        found.parts.insert(found.way.clone(), part.clone());
        part
    }

    fn slice_pattern(
        &mut self,
        span: Span,
        items: Vec<Syntax>,
        subject: Typed,
        found: &mut Found,
    ) -> Node {
        let (subject, total) = (self.lost(subject, found), items.len() as i64);
        let rest = items.iter().position(|it| is_rest(*it));
        let is_list = matches!(subject.ty.bare(), Ty::List(..));
        let count = int(span, (items.len() - usize::from(rest.is_some())) as i64);
        let cmp = if rest.is_some() { Cmp::Ge } else { Cmp::Eq };
        let mut tests = vec![match is_list {
            true => compare(span, length(span, subject.node.clone()), cmp, count),
            false => self.any(span, Ty::Bool).node,
        }];
        for (at, item) in items.into_iter().enumerate() {
            let outer = found.way.len();
            found.way.push('?');
            let part = if is_list && rest.is_none_or(|rest| at < rest) {
                let operands = [subject.node.clone(), int(span, at as i64)];
                let ty = borrowed_as(&subject.ty, subject.ty.item().clone());
                typed(apply(span, Op::Index(Lookup::Strict), operands), ty)
            } else if is_list && self.is_for_runs() {
                let (list, at) = (subject.node.clone(), at as i64);
                let from_end =
                    |count| apply(span, Op::Sub, [length(span, list.clone()), int(span, count)]);
                if is_rest(item) {
                    let operands = [list.clone(), int(span, at), from_end(total - at - 1)];
                    typed(apply(span, Op::Slice(Lookup::Strict), operands), subject.ty.clone())
                } else {
                    let node = apply(
                        span,
                        Op::Index(Lookup::Strict),
                        [list.clone(), from_end(total - at)],
                    );
                    typed(node, borrowed_as(&subject.ty, subject.ty.item().clone()))
                }
            } else {
                self.hidden_part(item, Ty::Unknown, found)
            };
            tests.push(self.pattern(item, part, found));
            found.way.truncate(outer);
        }
        conjunction(span, tests)
    }
}

/// A part of something that is borrowed mutably is borrowed so too.
fn borrowed_as(whole: &Ty, part: Ty) -> Ty {
    if matches!(whole, Ty::RefMut(_)) { Ty::RefMut(part.into()) } else { part }
}

fn conjunction(span: Span, mut tests: Vec<Node>) -> Node {
    tests.retain(|it| it.value() != Some(&Value::Bool(true)));
    Node::all(span, tests)
}

fn is_rest(pattern: Syntax) -> bool {
    pattern.kind() == "remaining_field_pattern"
        || pattern.child("remaining_field_pattern").is_some()
}

/// The fields of a tuple. Those after a `..` get a name that no field has.
fn numbered(patterns: Vec<Syntax>) -> Vec<(Name, Syntax)> {
    let rest = patterns.iter().position(|it| it.kind() == "remaining_field_pattern");
    let name = |at: usize| if rest.is_none_or(|it| at < it) { at.to_string() } else { "?".into() };
    patterns.into_iter().enumerate().map(|(at, it)| (name(at).into(), it)).collect()
}

fn named(field: Syntax) -> Option<(Name, Syntax)> {
    let name = field.field("name").filter(|_| field.kind() == "field_pattern")?;
    Some((name.text().into(), field.field("pattern").unwrap_or(name)))
}
