//! `Ordering`, `Duration`, smart pointers, and the methods that are just a native.

use super::super::builders::default_value;
use super::super::names::{Namespace, Symbol};
use super::super::natives::{OF_INTEGERS, OF_TEXTS};
use super::super::outline::Kind;
use super::super::records::{Member, ordering};
use super::super::types::{Storage, Ty, standard};
use super::calls::Method;
use super::operators::fit;
use super::{Lowering, Typed, apply, choose, compare, int, null, typed};
use crate::languages::Syntax;
use crate::model::*;

pub const NANOSECONDS: [(&str, i64); 4] =
    [("secs", 1_000_000_000), ("millis", 1_000_000), ("micros", 1000), ("nanos", 1)];

fn nanoseconds(unit: &str) -> Option<i64> {
    NANOSECONDS.iter().find(|it| it.0 == unit).map(|it| it.1)
}

pub fn constant(path: &str) -> Option<(Value, Ty)> {
    match standard(path)?.rsplit_once("::")? {
        ("cmp::Ordering", name) => Some((ordering().member(name)?, Ty::Ordering)),
        ("time::Duration", "ZERO") => Some((Value::int(0), Ty::Duration)),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn library_function(
        &mut self,
        span: Span,
        path: &str,
        callee: Syntax,
        args: &[Syntax],
        hint: &Ty,
    ) -> Option<Typed> {
        Some(match (path.rsplit_once("::").unwrap_or(("", path)), args) {
            (("mem" | "", "size_of"), []) => {
                let Ty::Int(Some(of)) =
                    self.read_type(callee.field("type_arguments")?.children().pop()?)
                else {
                    return None;
                };
                (!of.is_pointer_sized)
                    .then(|| typed(int(span, i64::from(of.width.bits / 8)), Ty::USIZE))?
            }
            (("Box" | "rc::Rc" | "sync::Arc", "new"), [inner]) => {
                let Typed { node, ty, .. } = self.given(*inner, hint.bare());
                typed(
                    node,
                    if let Ty::Pointer(name, _) = hint {
                        Ty::Pointer(name, ty.into())
                    } else {
                        Ty::Ref(ty.into())
                    },
                )
            }
            (("time::Duration", name), [count]) => {
                let unit = int(span, nanoseconds(name.strip_prefix("from_")?)?);
                typed(
                    apply(
                        span,
                        Op::Mul,
                        [self.expression(*count, &Ty::primitive("u64")?).node, unit],
                    ),
                    Ty::Duration,
                )
            }
            _ => return None,
        })
    }

    /// `Config::default()`, for a struct of plain fields that derives it.
    pub(super) fn derived_default(&mut self, span: Span, callee: Syntax) -> Option<Typed> {
        let Symbol::Item(item) = self.symbol(callee.field("path")?, Namespace::Types) else {
            return None;
        };
        (item.derives("Default") && item.kind == Kind::Struct).then_some(())?;
        let field = |it: Member| {
            let value = default_value(&it.ty);
            (value != Value::Unknown).then(|| (it.name, typed(Node::constant(span, value), it.ty)))
        };
        let fields =
            item.members(self.sources, None).into_iter().map(field).collect::<Option<_>>()?;
        Some(self.record(span, &item, fields))
    }

    /// `a.cmp(&b)`
    pub(super) fn ordered(&mut self, method: &Method) -> Option<Typed> {
        let (span, mut setup) = (method.span, Vec::new());
        let other = self.expression(*method.args.first()?, method.receiver.ty.bare());
        let [a, b] = [method.receiver.clone(), other].map(|it| self.keep(it, &mut setup).node);
        let [less, equal, greater] =
            [0, 1, 2].map(|at| Node::constant(span, Value::Member(ordering(), at)));
        let rest = choose(span, compare(span, a.clone(), Cmp::Eq, b.clone()), equal, greater);
        Some(
            typed(choose(span, compare(span, a, Cmp::Lt, b), less, rest), Ty::Ordering)
                .after(setup),
        )
    }

    pub(super) fn of_duration(&mut self, method: &Method) -> Option<Typed> {
        let (span, length) = (method.span, method.receiver.node.clone());
        if method.name == "is_zero" {
            return Some(typed(compare(span, length, Cmp::Eq, int(span, 0)), Ty::Bool));
        }
        let unit = method.name.strip_prefix("as_")?;
        let count =
            apply(span, Op::Quotient(Rounding::Floor), [length, int(span, nanoseconds(unit)?)]);
        Some(typed(count, Ty::primitive(if unit == "secs" { "u64" } else { "u128" })?))
    }

    pub(super) fn by_native(&mut self, method: &Method) -> Option<Typed> {
        let (span, name, own) = (method.span, method.name, method.receiver.ty.bare().clone());
        let text = || Ty::Ref(Ty::Str.into());
        let ty = match (&own, name) {
            (Ty::Str | Ty::String | Ty::List(..), "as_ref")
                if self.has_stand_ins
                    && (method.hint == Ty::Unknown || method.hint.is_text() == own.is_text()) =>
            {
                return Some(typed(method.receiver.node.clone(), Ty::Ref(own.into())));
            }
            (Ty::Int(Some(_)), "checked_div" | "checked_rem") => {
                return self.checked_division(method, own);
            }
            (Ty::Int(_), "count_ones" | "leading_zeros" | "trailing_zeros" | "ilog2") => {
                Ty::primitive("u32")?
            }
            (_, "is_power_of_two" | "eq_ignore_ascii_case" | "is_ascii") => Ty::Bool,
            (_, "signum" | "next_power_of_two") => own.clone(),
            (_, "trim_start" | "trim_end") => text(),
            (_, "replace") => Ty::String,
            (_, "find" | "rfind") => Ty::Option(Ty::USIZE.into()),
            (_, "strip_prefix" | "strip_suffix") => Ty::Option(text().into()),
            (_, "split" | "split_whitespace" | "lines") => Ty::list(Storage::Iterator, text()),
            _ => return None,
        };
        let (natives, mut operands) = match own.width() {
            Some(width) => (&OF_INTEGERS[..], vec![int(span, width.bits.into())]),
            None => (own.is_text().then_some(&OF_TEXTS[..])?, Vec::new()),
        };
        let native = natives.iter().find(|it| it.name == name)?;
        operands.insert(0, method.receiver.node.clone());
        operands.extend(self.arguments(&method.args, &[]).into_iter().map(|it| it.node));
        let value = Node::apply(span, Op::Native(native), operands);
        Some(typed(if name == "next_power_of_two" { fit(span, value, &ty) } else { value }, ty))
    }

    fn checked_division(&mut self, method: &Method, ty: Ty) -> Option<Typed> {
        let (span, mut setup) = (method.span, Vec::new());
        let divisor = self.expression(*method.args.first()?, &ty);
        let [a, b] = [method.receiver.clone(), divisor].map(|it| self.keep(it, &mut setup));
        let is_zero = compare(span, b.node.clone(), Cmp::Eq, int(span, 0));
        let result =
            self.arithmetic(span, a, if method.name == "checked_div" { "/" } else { "%" }, b).node;
        Some(
            typed(choose(span, is_zero.negated(), result, null(span)), Ty::Option(ty.into()))
                .after(setup),
        )
    }
}
