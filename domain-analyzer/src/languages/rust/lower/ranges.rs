//! Ranges. One that is looped over is a list of numbers, and one that is kept is its two ends.

use super::super::records::{RANGE_ENDS, tuple_type};
use super::super::types::{Storage, Ty};
use super::calls::Method;
use super::{Lowering, Typed, apply, int, nodes, typed};
use crate::languages::Syntax;
use crate::model::*;

impl Lowering<'_> {
    /// The bounds of a range, and whether it includes the upper one.
    pub(super) fn bounds(&mut self, range: Syntax, hint: &Ty) -> ([Option<Typed>; 2], bool) {
        let dots =
            range.tokens().into_iter().find(|it| it.kind().starts_with("..")).unwrap_or(range);
        let (mut bounds, mut ty) = ([None, None], hint.clone());
        for bound in range.children() {
            let value = self.expression(bound, &ty);
            ty = value.ty.bare().or(&ty);
            bounds[usize::from(bound.span().start > dots.span().start)] = Some(value);
        }
        (bounds, dots.kind() != "..")
    }

    pub(super) fn range(&mut self, syntax: Syntax, hint: &Ty) -> Typed {
        let (span, hint) = (syntax.span(), hint.bare());
        let bound = if let Ty::Range(_, bound) = hint { bound } else { hint.item() };
        match (self.bounds(syntax, bound), self.model(hint)) {
            (([Some(from), Some(to)], is_closed), _) if self.is_for_runs() => {
                let ty = Ty::Range(is_closed, from.ty.bare().or(&to.ty).into());
                let of = tuple_type(RANGE_ENDS.map(|it| Field::new(it, Type::Any)).into());
                typed(apply(span, Op::MakeRecord(of), [from.node, to.node]), ty)
            }
            // No run is long enough to reach the end.
            (([Some(from), None], _), _)
                if self.is_for_runs() && matches!(from.ty.bare(), Ty::Int(_)) =>
            {
                let stop =
                    from.ty.width().and_then(|it| it.greatest().to_i64()).unwrap_or(i64::MAX);
                let node = apply(span, Op::MakeRange, [from.node, int(span, stop), int(span, 1)]);
                if stop > 1 << 30 {
                    typed(node, Ty::list(Storage::Iterator, from.ty))
                } else {
                    self.stuck(span, Ty::Unknown)
                }
            }
            (([Some(from), Some(to)], _), Type::Record(of)) if matches!(hint, Ty::Range(..)) => {
                typed(apply(span, Op::MakeRecord(of), [from.node, to.node]), hint.clone())
            }
            (([Some(from), Some(to)], is_closed), _) if matches!(from.ty.bare(), Ty::Int(_)) => {
                let stop =
                    if is_closed { apply(span, Op::Add, [to.node, int(span, 1)]) } else { to.node };
                let ty = Ty::list(Storage::Iterator, from.ty.bare().or(&to.ty));
                typed(apply(span, Op::MakeRange, [from.node, stop, int(span, 1)]), ty)
            }
            ((bounds, _), _) => {
                let parts = nodes(bounds.into_iter().flatten().collect());
                self.unknown(span, Ty::Unknown, parts, Effect::None)
            }
        }
    }

    /// `(a..=b).contains(&x)`
    pub(super) fn range_contains(
        &mut self,
        span: Span,
        range: Syntax,
        item: Syntax,
    ) -> Option<Typed> {
        if range.kind() != "range_expression" {
            return None;
        }
        let item = self.expression(item, &Ty::Unknown);
        let (bounds, is_closed) = self.bounds(range, item.ty.bare());
        Some(self.is_between(span, item, bounds, is_closed))
    }

    fn is_between(
        &mut self,
        span: Span,
        item: Typed,
        [from, to]: [Option<Typed>; 2],
        is_closed: bool,
    ) -> Typed {
        let test = self.with(item, |this, item| {
            let sides = [(from, Cmp::Ge), (to, if is_closed { Cmp::Le } else { Cmp::Lt })];
            let tests = sides.into_iter().filter_map(|(bound, cmp)| {
                let at = Some(bound.as_ref()?.node.span).filter(|it| span.contains(*it));
                Some(this.comparison(at.unwrap_or(span), item.clone(), cmp, bound?))
            });
            typed(Node::all(span, tests.collect()), Ty::Bool)
        });
        test.at(span)
    }

    pub(super) fn of_range(&mut self, method: &Method) -> Option<Typed> {
        let Ty::Range(is_closed, bound) = method.receiver.ty.bare().clone() else { return None };
        let (span, mut setup) = (method.span, Vec::new());
        let range = self.keep(method.receiver.clone(), &mut setup).node;
        let [start, end] = RANGE_ENDS.map(|name| {
            typed(apply(span, Op::Field(name.into()), [range.clone()]), Ty::clone(&bound))
        });
        let result = match (method.name, method.args.as_slice()) {
            ("start", []) => start,
            ("end", []) => end,
            ("is_empty", []) => {
                let cmp = if is_closed { Cmp::Le } else { Cmp::Lt };
                typed(self.comparison(span, start, cmp, end).negated(), Ty::Bool)
            }
            ("contains", [item]) => {
                let item = self.expression(*item, &bound);
                self.is_between(span, item, [Some(start), Some(end)], is_closed)
            }
            _ => return None,
        };
        Some(result.after(setup))
    }
}
