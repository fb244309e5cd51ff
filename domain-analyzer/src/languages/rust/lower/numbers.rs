//! The methods of numbers and characters.

use super::super::PANIC;
use super::super::natives::{OF_CHARS, OF_FLOATS, POINTER_SIZED};
use super::super::types::{Integer, Ty};
use super::calls::Method;
use super::operators::{fit, holds, in_floats, limits, saturated};
use super::{Lowering, Typed, apply, choose, compare, int, native, null, typed};
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn of_scalar(&mut self, method: &Method) -> Option<Typed> {
        let Method { span, name, .. } = *method;
        let (value, ty) = (method.receiver.clone(), method.receiver.ty.bare().clone());
        let result = match (name, method.args.as_slice(), &ty) {
            ("then" | "then_some", [operand], Ty::Bool) => return self.then(method, *operand),
            ("into", [], _) if method.hint.is_scalar() => {
                self.cast(span, value, method.hint.bare().clone())
            }
            ("try_into", [], Ty::Int(from)) => {
                let Ty::Int(Some(to)) = *method.hint.payload().unwrap_or(&method.hint) else {
                    return None;
                };
                let is_exact = !to.is_pointer_sized || from.is_some_and(|from| holds(to, from));
                let whole =
                    if is_exact { value.node } else { native(span, &POINTER_SIZED, value.node) };
                let fitted = self.checked(span, whole, to);
                typed(fitted.node, Ty::Result(Ty::Int(Some(to)).into(), Ty::Unknown.into()))
            }
            ("to_string", [], Ty::Int(_) | Ty::Char) => {
                typed(apply(span, Op::ToText, [value.node]), Ty::String)
            }
            ("min" | "max", [other], _) => {
                let other = self.expression(*other, &ty);
                let (ty, op) = (ty.or(&other.ty), if name == "min" { Op::Min } else { Op::Max });
                typed(apply(span, op, [value.node, other.node]), ty)
            }
            ("clamp", [_, _], _) => {
                let (mut setup, bounds) =
                    (Vec::new(), self.arguments(&method.args, &[ty.clone(), ty.clone()]));
                let value = self.keep(value, &mut setup).node;
                let bounds: Vec<_> =
                    bounds.into_iter().map(|it| self.keep(it, &mut setup).node).collect();
                let [least, greatest] = bounds.try_into().ok()?;
                let is_crossed = compare(span, least.clone(), Cmp::Gt, greatest.clone());
                setup.push(Stmt::implicit_if(
                    is_crossed,
                    vec![Stmt::raise(span, PANIC, Vec::new())],
                ));
                let raised = apply(span, Op::Max, [value, least]);
                typed(apply(span, Op::Min, [raised, greatest]), ty).after(setup)
            }
            ("abs", [], Ty::Float(_)) => typed(apply(span, Op::Abs, [value.node]), ty),
            (_, [], Ty::Float(_)) => match OF_FLOATS.iter().find(|it| it.name == name)? {
                test if name.starts_with("is_") => typed(native(span, test, value.node), Ty::Bool),
                function => typed(in_floats(span, &ty, Op::Native(function), vec![value.node]), ty),
            },
            (_, [], Ty::Char | Ty::Int(_)) if name.starts_with("is_ascii") => {
                let ranges = ascii_class(name)?;
                let at = |code: u8| {
                    Node::constant(span, self.model(&ty).value_at(&i64::from(code).into()))
                };
                let ranges: Vec<_> =
                    ranges.chunks(2).map(|it| [at(it[0]), at(it[it.len() - 1])]).collect();
                self.with(value, |_, value| {
                    let tests = ranges.into_iter().map(|it| between(span, &value.node, it));
                    typed(Node::any(span, tests.collect()), Ty::Bool)
                })
            }
            (_, [], Ty::Char) => typed(
                native(span, OF_CHARS.iter().find(|it| it.name == name)?, value.node),
                Ty::Bool,
            ),
            (_, _, Ty::Int(Some(integer))) => self.of_integer(method, *integer)?,
            _ => return None,
        };
        Some(result.at(span))
    }

    fn of_integer(&mut self, method: &Method, integer: Integer) -> Option<Typed> {
        let (span, name, width) = (method.span, method.name, integer.width);
        let (value, ty) = (method.receiver.node.clone(), Ty::Int(Some(integer)));
        let modes = ["wrapping_", "checked_", "saturating_"];
        let mode = modes.into_iter().find(|it| name.starts_with(it)).unwrap_or_default();
        let (op, operand) = match &name[mode.len()..] {
            "add" => (Op::Add, ty.clone()),
            "sub" | "abs_diff" => (Op::Sub, ty.clone()),
            "mul" => (Op::Mul, ty.clone()),
            "pow" => (Op::Pow, Ty::primitive("u32")?),
            "neg" => (Op::Neg, Ty::Unknown),
            "abs" | "unsigned_abs" => (Op::Abs, Ty::Unknown),
            "is_positive" => {
                return Some(typed(compare(span, value, Cmp::Gt, int(span, 0)), Ty::Bool));
            }
            "is_negative" => {
                return Some(typed(compare(span, value, Cmp::Lt, int(span, 0)), Ty::Bool));
            }
            "rem_euclid" | "div_ceil" | "is_multiple_of" => return self.by_constant(method, ty),
            _ => return None,
        };
        let operands = self.arguments(&method.args, &[operand]).into_iter().map(|it| it.node);
        let exact = Node::apply(span, op, [value].into_iter().chain(operands).collect());
        let unsigned = Ty::Int(Some(Integer { width: Width::unsigned(width.bits), ..integer }));
        Some(match (mode, name) {
            ("wrapping_", _) => typed(apply(span, Op::Wrap(width), [exact]), ty),
            ("saturating_", "saturating_sub") if !width.signed => {
                typed(apply(span, Op::Max, [exact, int(span, 0)]), ty)
            }
            ("saturating_", _) if !width.signed => {
                let [_, greatest] = limits(span, width);
                typed(apply(span, Op::Min, [exact, greatest]), ty)
            }
            ("saturating_", _) => typed(saturated(span, exact, width), ty),
            ("checked_", _) => self.checked(span, exact, integer),
            (_, "abs_diff") => typed(apply(span, Op::Abs, [exact]), unsigned),
            (_, "unsigned_abs") => typed(exact, unsigned),
            _ => typed(fit(span, exact, &ty), ty),
        })
    }

    /// Divisions that are plain for a positive divisor.
    fn by_constant(&mut self, method: &Method, ty: Ty) -> Option<Typed> {
        let (span, divisor) = (method.span, self.expression(*method.args.first()?, &ty).node);
        divisor.value()?.as_i64().filter(|it| *it > 0)?;
        let both = [method.receiver.node.clone(), divisor];
        let rest = apply(span, Op::Remainder(Rounding::Floor), both.clone());
        Some(match method.name {
            "div_ceil" => typed(apply(span, Op::Quotient(Rounding::Ceiling), both), ty),
            "rem_euclid" => typed(rest, ty),
            _ => typed(compare(span, rest, Cmp::Eq, int(span, 0)), Ty::Bool),
        })
    }

    /// The number if it fits, or else `None`.
    pub(super) fn checked(&mut self, span: Span, exact: Node, integer: Integer) -> Typed {
        self.with(typed(exact, Ty::Int(None)), |_, exact| {
            let (mut limits, ty) = (limits(span, integer.width), Ty::Int(Some(integer)));
            if integer.is_pointer_sized {
                // Fewer values fit on other platforms, so no proof may rest on this limit.
                limits[1].kind =
                    NodeKind::Apply(Op::Native(&POINTER_SIZED), vec![limits[1].clone()]);
            }
            let fits = between(span, &exact.node, limits);
            typed(choose(span, fits, exact.node, null(span)), Ty::Option(ty.into()))
        })
    }
}

fn between(span: Span, value: &Node, [least, greatest]: [Node; 2]) -> Node {
    let sides = [(Cmp::Ge, least), (Cmp::Le, greatest)];
    Node::all(span, sides.map(|(cmp, it)| compare(span, value.clone(), cmp, it)).into())
}

/// The first and the last character of each range.
fn ascii_class(method: &str) -> Option<&'static [u8]> {
    Some(match method.strip_prefix("is_ascii")? {
        "" => b"\0\x7f",
        "_digit" => b"09",
        "_uppercase" => b"AZ",
        "_lowercase" => b"az",
        "_alphabetic" => b"AZaz",
        "_alphanumeric" => b"09AZaz",
        "_hexdigit" => b"09AFaf",
        "_graphic" => b"!~",
        "_punctuation" => b"!/:@[`{~",
        "_control" => b"\0\x1f\x7f\x7f",
        "_whitespace" => b"\t\n\x0c\r  ",
        _ => return None,
    })
}
