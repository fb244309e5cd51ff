//! Rewrites a condition as simpler ones, by splitting it into cases.

use itertools::Itertools;

use super::{Compiler, Formula};
use crate::model::{Cmp, Expr, Lookup, Num, Op, Pattern, Shape, Type, Unit, Value, Width};

/// How many items of a list are reasoned about one by one.
const ITEMS: i64 = 4;
/// The largest constant list or enum that is split into its members.
const MAX_MEMBERS: usize = 256;

impl Compiler {
    pub(super) fn expand(&self, test: &Expr) -> Option<Expr> {
        self.expand_whole(test).or_else(|| {
            let (part, cases) = self.first_split(test.operation()?.1)?;
            let mut cases = cases.into_iter().rev();
            let last = test.substitute(part, &cases.next()?.1);
            Some(cases.fold(last, |rest, (when, then)| {
                Expr::choose(when, test.substitute(part, &then), rest)
            }))
        })
    }

    fn expand_whole(&self, test: &Expr) -> Option<Expr> {
        match test.operation()? {
            (Op::Contains, [container, item]) => self.membership(container, item),
            (Op::Compare(cmp), [ratio, limit])
                if self.is_ratio(ratio) && limit.value().and_then(Value::as_num).is_some() =>
            {
                let [top, bottom] = ratio.operation()?.1 else { return None };
                let scaled = Expr::apply(Op::Mul, vec![bottom.clone(), limit.clone()]);
                let is_positive = bottom.compare_to(Cmp::Gt, Value::int(0));
                let compared = Expr::choose(
                    is_positive,
                    top.compare(*cmp, &scaled),
                    top.compare(cmp.mirrored(), &scaled),
                );
                let is_zero = bottom.compare_to(Cmp::Eq, Value::int(0));
                Some(Expr::choose(is_zero, Expr::constant(Value::Unknown), compared))
            }
            (Op::Compare(Cmp::Ne), [left, right]) => Some(self.equality(left, right)?.not()),
            (Op::Compare(Cmp::Eq), [left, right]) => self.equality(left, right),
            (Op::Every(level), [list, inner]) => {
                let on = |item: &Expr| inner.substitute(&Expr::item(*level), item);
                Some(Expr::all(written_items(list)?.iter().map(on)))
            }
            _ => None,
        }
    }

    /// A quotient whose comparisons can be multiplied out. With floats that is only a guess.
    fn is_ratio(&self, expr: &Expr) -> bool {
        let divides_by_term = matches!(expr.operation(), Some((Op::Div | Op::FloatDiv, [_, by])) if by.value().is_none());
        divides_by_term && (self.seeks_witness() || self.ty(expr) == Type::Number)
    }

    fn membership(&self, container: &Expr, item: &Expr) -> Option<Expr> {
        let one_of = |items: Vec<Expr>| Expr::any(items.iter().map(|it| item.compare(Cmp::Eq, it)));
        let range = match (container.value(), container.operands_of(&Op::MakeRange)) {
            (Some(&Value::Range { start, stop, step: 1 }), _) => Some([start, stop].map(Expr::int)),
            (_, Some([start, stop, step])) if *step == Expr::int(1) => {
                Some([start.clone(), stop.clone()])
            }
            _ => None,
        };
        if let Some([start, stop]) = range {
            let inside = item.compare(Cmp::Ge, &start).and(&item.compare(Cmp::Lt, &stop));
            let is_whole = self.seeks_witness() || self.ty(item).present().step().is_some();
            let floor = Expr::apply(Op::ToInt(crate::model::Rounding::Floor), vec![item.clone()]);
            return Some(if is_whole {
                inside
            } else {
                inside.and(&item.compare(Cmp::Eq, &floor))
            });
        }
        match (container.value(), self.ty(container).present()) {
            (Some(Value::Text(text)), _) if *self.ty(item).present() == Type::Char => {
                Some(one_of(text.chars().map(|it| Expr::constant(Value::Char(it))).collect()))
            }
            // A longer part of the text would do too, so this is no proof.
            (Some(Value::Text(_)), _) if !self.seeks_witness() => None,
            (None, Type::List(..))
                if container.operation().is_none_or(|it| !it.0.is_constructor()) =>
            {
                const LEVEL: u8 = u8::MAX;
                let differs = Expr::item(LEVEL).compare(Cmp::Ne, item);
                Some(Expr::apply(Op::Every(LEVEL), vec![container.clone(), differs]).not())
            }
            _ => written_items(container).map(one_of),
        }
    }

    fn equality(&self, left: &Expr, right: &Expr) -> Option<Expr> {
        let is_list =
            |side: &Expr| matches!(self.ty(side), Type::List(Shape::List | Shape::Tuple, _));
        if is_list(left) && is_list(right) {
            let (list, items) = match (written_items(left), written_items(right)) {
                (_, Some(items)) => (left, items),
                (items, None) => (right, items?),
            };
            if !self.seeks_witness()
                && written_items(list).is_none_or(|own| own.len() != items.len())
            {
                return None;
            }
            let same_length = length(list).compare_to(Cmp::Eq, Value::int(items.len() as i64));
            let same_items = (0..).zip(&items).map(|(at, it)| item(list, at).compare(Cmp::Eq, it));
            let written = written_items(list).is_some_and(|own| own.len() == items.len());
            return Some(Expr::all(same_items.chain((!written).then_some(same_length))));
        }
        match (left.value(), right.value()) {
            (Some(Value::Bool(_)), None) => self.equality(right, left),
            (None, Some(Value::Bool(truth))) if left.is_test() => {
                Some(if *truth { left.clone() } else { left.not() })
            }
            (None, Some(part)) if self.seeks_witness() && super::is_textual(part) => {
                self.part_of_text(left, &regex_syntax::escape(&part.unquoted()))
            }
            (None, None) if self.ty(left) == Type::Bool && self.ty(right) == Type::Bool => {
                Some(Expr::choose(left.clone(), right.clone(), right.not()))
            }
            _ => None,
        }
    }

    /// `text[2] == "a"` and `text[:2] == "ab"` as patterns on the whole text.
    fn part_of_text(&self, part: &Expr, wanted: &str) -> Option<Expr> {
        let (Op::Index(_) | Op::Slice(_), [text, from, ..]) = part.operation()? else {
            return None;
        };
        let from = from.value().filter(|_| *self.ty(text).present() == Type::Text)?;
        let source = match from.as_i64().unwrap_or(0) {
            skipped @ 0..=100 => format!("(?s).{{{skipped}}}{wanted}.*"),
            back @ -100..0 if matches!(part.operation()?.0, Op::Index(_)) => {
                format!("(?s).*{wanted}.{{{}}}", -back - 1)
            }
            _ => format!("(?s).*{wanted}"),
        };
        Some(Expr::apply(Op::Matches(Pattern::new(&source).ok()?), vec![text.clone()]))
    }

    /// The first part of the operands that is one of several things, with the condition for each.
    fn first_split<'e>(&self, operands: &'e [Expr]) -> Option<(&'e Expr, Vec<(Expr, Expr)>)> {
        let beside_constant = operands.iter().any(|it| it.value().is_some_and(is_symbolic));
        operands.iter().find_map(|operand| {
            if operand.parts().any(|part| matches!(part.kind(), crate::model::ExprKind::Item(_))) {
                return None;
            }
            let own =
                self.cases(operand).or_else(|| self.members(operand).filter(|_| !beside_constant));
            own.map(|cases| (operand, cases)).or_else(|| self.first_split(operand.operation()?.1))
        })
    }

    fn members(&self, term: &Expr) -> Option<Vec<(Expr, Expr)>> {
        let Type::Enum(of) = self.ty(term) else { return None };
        if self.terms.is_open() || term.value().is_some() || of.members.len() > MAX_MEMBERS {
            return None;
        }
        Some(of.values().map(Expr::constant).map(|it| (term.compare(Cmp::Eq, &it), it)).collect())
    }

    /// The last case stands for all that the others leave.
    fn cases(&self, part: &Expr) -> Option<Vec<(Expr, Expr)>> {
        let either = |test: Expr, then: &Expr, otherwise: &Expr| {
            Some(vec![(test, then.clone()), (Expr::truth(true), otherwise.clone())])
        };
        match part.operation()? {
            (Op::If, [test, then, otherwise]) => either(test.clone(), then, otherwise),
            (Op::Abs, [operand]) => {
                let negated = Expr::apply(Op::Neg, vec![operand.clone()]);
                either(operand.compare_to(Cmp::Lt, Value::int(0)), &negated, operand)
            }
            (op @ (Op::Min | Op::Max), [first, rest @ ..]) if !rest.is_empty() => {
                let rest = match rest {
                    [only] => only.clone(),
                    _ => Expr::apply(op.clone(), rest.to_vec()),
                };
                // A constant is tested first, so that NaN passes through.
                let (a, b) = if first.value().is_some() { (first, &rest) } else { (&rest, first) };
                either(a.compare(if *op == Op::Min { Cmp::Lt } else { Cmp::Gt }, b), a, b)
            }
            (Op::Index(_), [table, key]) if self.seeks_witness() && key.value().is_none() => {
                let keys = match table.value()? {
                    Value::List(_, items) if items.len() <= MAX_MEMBERS => {
                        (0..items.len() as i64).map(Value::int).collect()
                    }
                    map @ Value::Map(_) => map.items(MAX_MEMBERS)?,
                    _ => return None,
                };
                let case = |it: Expr| (key.compare(Cmp::Eq, &it), part.substitute(key, &it));
                Some(keys.into_iter().map(Expr::constant).map(case).collect())
            }
            (op @ (Op::Sum | Op::Min | Op::Max), [list]) if self.seeks_witness() => {
                let with = |count: i64| {
                    let items = (0..count).map(|at| item(list, at));
                    let total = match op {
                        Op::Sum => {
                            items.fold(Expr::int(0), |a, b| Expr::apply(Op::Add, vec![a, b]))
                        }
                        _ => items.reduce(|a, b| Expr::apply(op.clone(), vec![a, b]))?,
                    };
                    Some((length(list).compare_to(Cmp::Eq, Value::int(count)), total))
                };
                Some((0..=ITEMS).filter_map(with).collect())
            }
            _ => None,
        }
    }

    /// A claim about all the items of a list, of which only the first few are looked at.
    pub(super) fn universal(&mut self, test: &Expr, truth: bool) -> Option<Formula> {
        let (op, args) = test.operation()?;
        let list = args.first()?;
        let has = |at: i64| length(list).compare_to(Cmp::Gt, Value::int(at));
        let pair = |cmp: Cmp, (a, b): (i64, i64)| (b, item(list, a).compare(cmp, &item(list, b)));
        let claims: Vec<(i64, Expr)> = match (op, args) {
            (Op::Every(level), [_, inner]) => (0..ITEMS)
                .map(|at| (at, inner.substitute(&Expr::item(*level), &item(list, at))))
                .collect(),
            (Op::Chain(cmp), _) => (0..ITEMS).tuple_windows().map(|it| pair(*cmp, it)).collect(),
            _ => (0..ITEMS).array_combinations().map(|[a, b]| pair(Cmp::Ne, (a, b))).collect(),
        };
        let of_first = Expr::all(claims.iter().map(|(last, claim)| has(*last).not().or(claim)));
        Some(match (self.seeks_witness(), truth) {
            (true, _) => self.formula(&of_first, truth),
            (false, true) => Formula::all([self.opaque(test, true), self.formula(&of_first, true)]),
            (false, false) => {
                let broken = of_first.not().or(&has(ITEMS));
                Formula::all([self.opaque(test, false), self.formula(&broken, true)])
            }
        })
    }
}

/// That an integer does not overflow a width.
pub fn fits(integer: &Expr, width: Width) -> Expr {
    let compared = |cmp: Cmp, limit: Num| integer.compare_to(cmp, Value::Int(limit));
    compared(Cmp::Ge, width.least()).and(&compared(Cmp::Le, width.greatest()))
}

/// Whether a constant is told apart by its tag alone.
fn is_symbolic(value: &Value) -> bool {
    value.is_absent() || matches!(value, Value::Member(of, _) if !of.transparent)
}

fn written_items(list: &Expr) -> Option<Vec<Expr>> {
    match list.operation() {
        Some((Op::MakeList(_), items)) => Some(items.to_vec()),
        _ => Some(list.value()?.items(MAX_MEMBERS)?.into_iter().map(Expr::constant).collect()),
    }
}

pub fn length(list: &Expr) -> Expr {
    Expr::apply(Op::Len(Unit::Chars), vec![list.clone()])
}

pub fn item(list: &Expr, index: i64) -> Expr {
    entry(list, Value::int(index))
}

pub fn entry(container: &Expr, key: Value) -> Expr {
    Expr::apply(Op::Index(Lookup::FromEnd), vec![container.clone(), Expr::constant(key)])
}
