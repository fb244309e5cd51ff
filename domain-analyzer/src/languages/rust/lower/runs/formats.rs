//! `format!` and `write!`.

use super::super::super::intrinsics::FORMAT;
use super::super::super::types::Ty;
use super::super::super::{impls, literals, prelude};
use super::super::{Lowering, Typed, apply, int, typed};
use super::Argument;
use crate::languages::Syntax;
use crate::model::*;

impl Lowering<'_> {
    /// `write!(target, ...)` and `writeln!`
    pub(in super::super) fn write(
        &mut self,
        span: Span,
        args: &[Syntax],
        ends_line: bool,
    ) -> Option<Typed> {
        let (target, mut setup) = (self.expression(*args.first()?, &Ty::Unknown), Vec::new());
        let target = self.keep(target, &mut setup);
        let end = Node::constant(span, Value::text(if ends_line { "\n" } else { "" }));
        let text = match args {
            [_, template, rest @ ..] => {
                apply(span, Op::Add, [self.formatted(span, *template, rest)?, end])
            }
            _ => end,
        };
        let text = Argument::Ready(typed(text, Ty::Ref(Ty::Str.into())));
        Some(self.method_call(span, target, "write_str", &[text], &Ty::Unknown)?.after(setup))
    }

    pub(in super::super) fn formatted(
        &mut self,
        span: Span,
        template: Syntax,
        args: &[Syntax],
    ) -> Option<Node> {
        let (template, mut setup) = (literals::value(template)?.0, Vec::new());
        let values = self.format_arguments(args);
        let values: Vec<Typed> =
            values.into_iter().map(|it| self.keep(it.copied(), &mut setup)).collect();
        let (mut rest, mut next, mut parts) = (template.as_text()?, 0.., Vec::new());
        let text = |text: &str| Node::constant(span, Value::text(text));
        while let Some(at) = rest.find(['{', '}']) {
            let (plain, hole) = rest.split_at(at);
            if hole.starts_with("{{") || hole.starts_with("}}") {
                parts.push(text(&rest[..=at]));
                rest = &hole[2..];
                continue;
            }
            let (hole, after) = hole[1..].split_once('}')?;
            let (name, spec) = hole.split_once(':').unwrap_or((hole, ""));
            let named = args.iter().position(|it| {
                it.kind() == "assignment_expression"
                    && it.field("left").is_some_and(|it| it.text() == name)
            });
            let value =
                match if name.is_empty() { next.next() } else { name.parse().ok().or(named) } {
                    Some(at) => values.get(at)?.clone(),
                    None => self.variable(span, self.scopes.find(name)?).copied(),
                };
            parts.extend([text(plain), self.shown(span, value, spec)?]);
            rest = after;
        }
        let whole =
            parts.into_iter().rfold(text(rest), |rest, part| apply(span, Op::Add, [part, rest]));
        Some(Node::block(span, setup, whole))
    }

    pub(super) fn shown(&mut self, span: Span, value: Typed, spec: &str) -> Option<Node> {
        let Ty::Named(item) = value.ty.bare().clone() else {
            let bits = if let Ty::Float(Some(bits)) = value.ty.bare() { *bits } else { 64 };
            let operands =
                [value.node, Node::constant(span, Value::text(spec)), int(span, bits.into())];
            return (value.ty.is_scalar() || value.ty.is_text())
                .then(|| apply(span, Op::Native(&FORMAT), operands));
        };
        let wanted = [("", "Display"), ("?", "Debug")].into_iter().find(|(it, _)| *it == spec)?.1;
        if wanted == "Debug" && item.derives(wanted) {
            return item
                .is_unit_enum()
                .then(|| apply(span, Op::Field("name".into()), [value.node]));
        }
        let mut found = impls::associated(self.sources, &self.place(span), &value.ty, "fmt");
        found.retain(|it| it.trait_name().as_deref() == Some(wanted));
        self.written_by(span, found, value)
    }

    /// What a `fmt` writes to a formatter without options.
    pub(in super::super) fn written_by(
        &mut self,
        span: Span,
        namesakes: Vec<super::Item>,
        value: Typed,
    ) -> Option<Node> {
        let ty = prelude::ty("std::fmt::Formatter", &[], false)?;
        let (empty, local) = (self.default(span, &ty, 0), self.temporary(ty));
        let args = [value, self.variable(span, local).borrowed()].map(Argument::Ready);
        let call = self.invoke(span, namesakes, &args, &[], &Ty::Unknown)?;
        let (failed, call) = (self.stuck(span, Ty::Unknown).node, self.held(call));
        let setup = vec![
            Stmt::assign(span, local, empty.node),
            Stmt::implicit_if(super::super::is_null(&call), vec![Stmt::eval(failed)]),
        ];
        Some(Node::block(
            span,
            setup,
            apply(span, Op::Field("text".into()), [Node::local(span, local)]),
        ))
    }
}
