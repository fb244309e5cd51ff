//! The methods of durations, patterns, locks and builders of strings.

use super::super::natives;
use super::super::types::{INT, INT64, Ty};
use super::{DURATIONS, Lowering, Typed, after, int, length, native, nodes, text};
use crate::languages::Syntax;
use crate::model::*;

impl<'a> Lowering<'a> {
    pub(super) fn standard_method(
        &mut self,
        call: Syntax<'a>,
        written: Syntax<'a>,
        receiver: &Typed,
        name: &str,
    ) -> Option<Typed> {
        let (span, Typed { node, ty }) = (call.span(), receiver.clone());
        let Ty::Foreign(package, owner) = ty.pointee() else { return None };
        let nothing =
            |effect| Some(Node::unknown(span, Type::Any, Vec::new(), effect).of(Ty::Unknown));
        match (&*package.path, &**owner, name) {
            ("time", "Duration", _) if ty == *ty.pointee() => {
                let (_, unit) =
                    DURATIONS.iter().find(|(unit, _)| name.strip_suffix('s') == Some(unit))?;
                Some(match name {
                    "Hours" | "Minutes" | "Seconds" => {
                        let operands = [node, int(span, *unit)]
                            .map(|it| Node::apply(span, Op::ToFloat, vec![it]));
                        Node::apply(span, Op::FloatDiv, operands.into()).of(Ty::Float64)
                    }
                    _ => Node::apply(
                        span,
                        Op::Quotient(Rounding::TowardZero),
                        vec![node, int(span, *unit)],
                    )
                    .of(INT64),
                })
            }
            ("regexp", "Regexp", "MatchString") => {
                let pattern = pattern(node.value()?.as_text()?)?;
                Some(
                    Node::apply(span, Op::Matches(pattern), nodes(self.arguments(call, &[])))
                        .of(Ty::Bool),
                )
            }
            ("sync", "Mutex" | "RWMutex", "Unlock" | "RUnlock") => nothing(Effect::None),
            // Nothing has been read yet that another goroutine could change while this one waits.
            ("sync", "Mutex" | "RWMutex", "Lock" | "RLock")
                if ty == *ty.pointee() && (self.is_for_runs || self.opening == Some(span)) =>
            {
                nothing(Effect::None)
            }
            ("strings", "Builder", _) if ty == *ty.pointee() => {
                let (local, _) = self.variable(written)?;
                let mut argument = || Some(self.arguments(call, &[]).pop()?.node);
                let added = match name {
                    "String" => return Some(node.of(Ty::String)),
                    "Len" => return Some(length(span, node).of(INT)),
                    "Grow" => after(
                        span,
                        vec![Node::apply(span, Op::Fit(Width::unsigned(20)), vec![argument()?])],
                        text(span, ""),
                    ),
                    "WriteString" => argument()?,
                    "WriteRune" => native(span, &natives::FROM_RUNE, argument()?),
                    "WriteByte" => native(
                        span,
                        &natives::FROM_BYTES,
                        Node::apply(span, Op::MakeList(Shape::List), vec![argument()?]),
                    ),
                    _ => return None,
                };
                let write =
                    Stmt::assign(span, local, Node::apply(span, Op::Add, vec![node, added]));
                Some(Node::block(span, vec![write], nothing(Effect::None)?.node).of(Ty::Unknown))
            }
            _ => None,
        }
    }
}

/// A pattern for the texts in which Go's expression finds a match. Go's classes are ASCII.
fn pattern(source: &str) -> Option<std::sync::Arc<Pattern>> {
    let differs = [
        r"\\", r"\b", r"\B", r"\p", r"\P", r"\Q", r"\D", r"\W", r"\S", r"\<", r"\>", "[[", "&&",
        "--", "~~",
    ];
    if differs.iter().any(|it| source.contains(it)) {
        return None;
    }
    let source = source
        .replace(r"\d", "[0-9]")
        .replace(r"\w", "[0-9A-Za-z_]")
        .replace(r"\s", r"[\t\n\f\r ]");
    let anchored = source.strip_prefix('^').and_then(|it| it.strip_suffix('$'));
    match anchored.filter(|it| !it.contains('|') && !it.ends_with('\\') && !it.contains("(?m")) {
        Some(whole) => Pattern::new(whole).ok(),
        None => Pattern::new(&format!("(?s:.*)(?:{source})(?s:.*)")).ok(),
    }
}
