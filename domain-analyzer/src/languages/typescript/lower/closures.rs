//! Functions as values, and the variables that they see outside themselves.

use super::*;
use crate::languages::typescript::outline::*;
use crate::languages::{Site, may_not_end};

/// In a closure it starts the names that no function around it declares.
pub const OF_THE_MODULE: &str = "::";
/// The name of a call that is `new` with a value.
pub const NEW: &str = "new";
const OF_A_BROWSER: [&str; 6] =
    ["window", "document", "navigator", "location", "localStorage", "screen"];
/// Methods that call a function at once, and do not keep it.
const IMPATIENT: &str = "every filter find findIndex flatMap forEach map reduce replace some sort";

/// The function at a place, for a run that calls it as a value.
pub fn closure(names: &Names, span: Span) -> Option<Program> {
    let function = Some(names.file().root().covering(span))
        .filter(|it| is_function(*it) && !it.has_error() && !it.is_too_deep())?;
    let site = Site { name: ANONYMOUS.into(), span, name_span: Span::at(span.start) };
    let program =
        Lowering { is_closure: true, ..Lowering::new(names, span) }.function(function, &site)?;
    let is_generator =
        function.child("*").is_some() && !program.is_async && !may_not_end(function.text());
    Some(Program { is_generator, ..program })
}

impl Lowering<'_> {
    /// A loop has new variables in each round, and a run does not.
    pub(super) fn function_value(&self, function: Syntax) -> Node {
        let repeats = |it: Syntax| {
            is_function(it)
                || matches!(
                    it.kind(),
                    "for_statement" | "for_in_statement" | "while_statement" | "do_statement"
                )
        };
        let mut around = ancestors(function)
            .take_while(|it| it.span() != self.span && self.span.contains(it.span()));
        let is_called_at_once = || {
            let method =
                ancestors(function).nth(1).and_then(|it| it.field("function")?.field("property"));
            method.is_some_and(|method| IMPATIENT.split(' ').any(|it| it == method.text()))
        };
        match is_function(function) && (!around.any(repeats) || is_called_at_once()) {
            true => {
                built_in(function.span(), Call::CLOSURE, Type::Opaque, Vec::new(), Effect::None)
            }
            false => opaque_function(function.span()),
        }
    }

    /// Whether a name that is no local is one of a function around this closure.
    pub(super) fn is_captured(&self, name: Syntax) -> bool {
        let is_inside = |it: &Binding| it.kind != Bound::Value(self.span) || it.scope != self.span;
        let is_in_a_function = |it: &Binding| {
            let declared = self.names.file().root().covering(it.name_span);
            ancestors(declared)
                .skip(usize::from(matches!(it.kind, Bound::Value(_))))
                .any(is_function)
                && !matches!(it.kind, Bound::Import(_))
        };
        self.is_closure
            && (name.kind() == "this"
                || self.names.binding(name).is_some_and(|it| is_inside(it) && is_in_a_function(it)))
    }

    /// A name from outside the function, with any members after it.
    pub(super) fn variable(&self, name: Syntax) -> Node {
        let (span, text) = (name.span(), name.text());
        let start = if self.is_closure && !self.is_captured(name) { OF_THE_MODULE } else { "" };
        let read =
            Node { span, kind: NodeKind::Outside(format!("{start}{text}").into(), Type::Any) };
        match text.split_once('.') {
            // A test runner may have none of these.
            Some((owner, _)) if OF_A_BROWSER.contains(&owner) => {
                Node::block(span, vec![Stmt::eval(unknown(span, Type::Any, Vec::new()))], read)
            }
            _ => read,
        }
    }

    /// What a call by a name calls, for a run.
    pub(super) fn callee(&mut self, name: Syntax) -> Option<Node> {
        let local = self.local(name).map(|it| Node::local(name.span(), it));
        dotted(name).filter(|_| !self.is_test).map(|_| local.unwrap_or_else(|| self.variable(name)))
    }
}
