//! Patterns, as a test and the assignments of what they bind.

use foldhash::HashMap;

use super::super::names::{Item, Namespace, Symbol};
use super::super::outline::Kind;
use super::super::types::Ty;
use super::{Lowering, Typed, apply, compare, int, is_null, length, truth, typed};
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
                let subject = match (pattern.kind(), subject.ty.clone()) {
                    ("reference_pattern", Ty::Ref(ty) | Ty::RefMut(ty)) => typed(subject.node, *ty),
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
        let local = self.declare(name.text(), name.span(), subject.ty, false);
        found.bindings.push(Stmt::assign(name.span(), local, subject.node));
        truth(name.span(), true)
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
                let member = of.enum_type().and_then(|it| it.member(name));
                let is_it =
                    |it| compare(span, subject.node.clone(), Cmp::Eq, Node::constant(span, it));
                (member.map_or_else(|| self.any(span, Ty::Bool).node, is_it), Some((of, &**name)))
            }
            (Symbol::Item(item), _) if item.kind == Kind::Struct => {
                return self.fields(span, fields, subject, None, found);
            }
            _ if fields.is_empty() && path.span() == span => return self.equals(path, subject),
            _ => (self.any(span, Ty::Bool).node, None),
        };
        let outer = found.way.len();
        found.way += path.text();
        let parts = match (name, subject.ty.payload(), fields.first()) {
            (Some("Some" | "Ok"), Some(payload), Some((_, inner))) if !payload.may_be_null() => {
                let ty = borrowed_as(&subject.ty, payload.clone());
                self.pattern(*inner, typed(subject.node, ty), found)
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
                    self.hidden_part(pattern, member.map_or(Ty::Unknown, |it| it.ty.clone()), found)
                }
            };
            part.ty = borrowed_as(&subject.ty, part.ty);
            tests.push(match pattern.kind() {
                "shorthand_field_identifier" => {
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
