//! The constants and variables at the top level of a package.

use super::super::names::{Found, Names};
use super::super::outline::{Constant, Declaration, is_test, listed, names_in};
use super::super::tables::is_only_read;
use super::super::types::Ty;
use super::{Lowering, Role, Typed, text};
use crate::languages::Syntax;
use crate::languages::go::outline::is_exported;
use crate::languages::go::tables::is_never_assigned;
use crate::model::*;

#[derive(Clone)]
pub struct Global {
    pub ty: Ty,
    /// `None` if it may change, or differ from build to build. A named error's value is its name,
    /// and a regular expression's is its source.
    pub value: Option<Value>,
}

/// The value of a constant expression outside any function.
pub fn constant(names: &Names, expression: Syntax) -> Option<Value> {
    Lowering::new(names, Role::Subject).settled(expression).node.value().cloned()
}

/// A constant or a variable that this file declares.
pub fn global(home: &Names, name: &str) -> Option<Global> {
    let read = || {
        let home = Names::of(home.sources, home.path())?;
        let mut lowering =
            Lowering::new(&home, if is_test(home.path()) { Role::Test } else { Role::Subject });
        let global = match *home.outline.declarations.get(name)? {
            Declaration::Constant(constant) => {
                let Typed { node, ty } = lowering.constant(constant);
                Global { ty, value: node.value().cloned() }
            }
            Declaration::Variable(spec, position) => {
                lowering.global_variable(name, spec, position)?
            }
            _ => return None,
        };
        Some(Global {
            value: global.value.filter(|_| !home.outline.is_conditional || is_test(home.path())),
            ..global
        })
    };
    Option::clone(&*home.sources.derived(home.path(), name, read)?)
}

impl<'a> Lowering<'a> {
    pub(super) fn constant(&mut self, constant: Constant) -> Typed {
        let spec = self.names.outline.node(constant.spec);
        self.iota = Some(constant.iota);
        let value = self.initial_value(spec, constant.position);
        value.unwrap_or_else(|| self.opaque(constant.spec, Ty::Unknown, Vec::new()))
    }

    fn initial_value(&mut self, spec: Syntax<'a>, position: usize) -> Option<Typed> {
        let written = listed(spec, "value");
        let is_readable =
            written.len() == names_in(spec).len() && !spec.has_error() && !spec.is_too_deep();
        let value = self.expression(*written.get(position).filter(|_| is_readable)?);
        let Some(ty) = spec.field("type").map(|it| self.written_type(Some(it))) else {
            return Some(value);
        };
        Some(self.coerce(value, &ty).of(ty))
    }

    fn global_variable(&mut self, name: &str, spec: Span, position: usize) -> Option<Global> {
        let spec = self.names.outline.node(spec);
        let Some(value) = self.initial_value(spec, position) else {
            return Some(Global { ty: self.written_type(spec.field("type")), value: None });
        };
        let Typed { node, ty } = self.settle(value);
        let value = match (node.partial_value(), self.plain(&ty)) {
            _ if ty == Ty::Error && is_error_name(name) => {
                return Some(Global { ty, value: Some(Value::text(name)) });
            }
            (Value::Unknown, _) => None,
            (value, _) if self.role == Role::Test => {
                return Some(Global { ty, value: Some(value) });
            }
            (value, Ty::Slice(_) | Ty::Array(..) | Ty::Map(..)) => {
                Some(value).filter(|it| it.items(0).is_none() && is_flat_table(it))
            }
            // A number that nothing assigns is a constant in all but name.
            (value @ (Value::Int(_) | Value::Float(_)), _) => {
                let is_fixed = !is_exported(name) && is_never_assigned(self.names, name);
                return Some(Global { ty, value: is_fixed.then_some(value) });
            }
            (value, _) => Some(value).filter(|_| ty.pointee().is_standard("regexp", "Regexp")),
        };
        Some(Global { ty, value: value.filter(|_| is_only_read(self.names, name)) })
    }

    /// A name of this package or of another.
    pub(super) fn declared(&mut self, node: Syntax<'a>, name: &str, found: Option<Found>) -> Typed {
        let span = node.span();
        let Some(found) = found else {
            let is_error =
                name.starts_with("Err") && is_error_name(name) || node.text() == "io.EOF";
            return if is_error {
                text(span, node.text()).of(Ty::Error)
            } else {
                self.outside(node, Ty::Unknown)
            };
        };
        if let Some(table) = self.table_of_cases(&found) {
            return table;
        }
        match global(&found.home, name) {
            Some(Global { ty: Ty::Error, .. }) if self.is_for_runs && !is_new_error(&found) => {
                self.outside(node, Ty::Error)
            }
            Some(Global { ty: Ty::Error, value: Some(Value::Text(_)) }) => {
                text(span, node.text()).of(Ty::Error)
            }
            Some(Global { ty, value: Some(value) }) if self.is_for_runs && may_hold_nil(&value) => {
                self.outside(node, ty)
            }
            Some(Global { ty, value: Some(value) }) => Node::constant(span, value).of(ty),
            Some(Global { ty, .. }) if found.is_sure_for(self.names) && !ty.is_untyped() => {
                self.outside(node, ty)
            }
            _ => self.outside(node, Ty::Unknown),
        }
    }

    /// A test's own table is read where it is used, so that the calls in it are seen.
    fn table_of_cases(&mut self, found: &Found) -> Option<Typed> {
        let Declaration::Variable(spec, position) = found.declaration else { return None };
        let is_open = self.inlined.iter().any(|(it, _)| *it == spec);
        (self.role == Role::Test
            && found.home.path() == self.names.path()
            && !is_open
            && self.inlined.len() < 3)
            .then_some(())?;
        let mut top = Lowering::new(self.names, Role::Test);
        top.inlined = [&self.inlined[..], &[(spec, 0)]].concat();
        let value = top.initial_value(self.names.outline.node(spec), position)?;
        // Its function literals have locals of their own, which this function lacks.
        top.scopes.into_locals().is_empty().then(|| self.settle(value))
    }

    pub(super) fn outside(&self, node: Syntax, ty: Ty) -> Typed {
        let kind = NodeKind::Outside(node.text().into(), self.names.model(&ty));
        Node { span: node.span(), kind }.of(ty)
    }
}

/// `ErrTooOld` or `errTooOld`, which by convention is never nil and never assigned.
pub fn is_error_name(name: &str) -> bool {
    let rest = name.strip_prefix("Err").or(name.strip_prefix("err"));
    rest.is_some_and(|it| it.starts_with(char::is_uppercase)) || name == "EOF"
}

/// Whether a variable's error is no other error, and wraps none.
fn is_new_error(found: &Found) -> bool {
    let Declaration::Variable(spec, at) = found.declaration else { return false };
    listed(found.home.outline.node(spec), "value").get(at).is_some_and(|it| {
        let code = it.text();
        code.starts_with("errors.New(") || code.starts_with("fmt.Errorf(") && !code.contains("%w")
    })
}

/// Whether it has an empty slice or map, which may be a nil one.
fn may_hold_nil(value: &Value) -> bool {
    match value {
        Value::List(_, parts) => parts.is_empty() || parts.iter().any(may_hold_nil),
        Value::Record(_, parts) => parts.iter().any(may_hold_nil),
        Value::Map(entries) => entries.is_empty() || entries.iter().any(|(_, it)| may_hold_nil(it)),
        _ => false,
    }
}

/// A map inside a row could be changed through a copy of the row.
fn is_flat_table(table: &Value) -> bool {
    let is_flat = |row: &Value| match row {
        Value::Record(_, fields) => !fields.iter().any(|it| matches!(it, Value::Map(_))),
        _ => !matches!(row, Value::Map(_)),
    };
    match table {
        Value::List(_, rows) => rows.iter().all(is_flat),
        Value::Map(entries) => entries.iter().all(|(_, row)| is_flat(row)),
        _ => false,
    }
}
