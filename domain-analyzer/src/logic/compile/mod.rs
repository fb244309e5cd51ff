//! Turns a predicate into a formula. What it cannot look into becomes a term of its own.

pub mod expand;
mod numbers;

use foldhash::HashMap;
use itertools::Itertools;

use super::World;
use super::formula::{Formula, TextTest};
use super::intervals::Intervals;
use super::terms::{Aim, Facet, Terms};
use crate::model::{Cmp, Expr, Input, Kind, Op, Pattern, Truth, Type, Unit, Value};

/// Case splits for one question, beyond which a condition is not looked into.
const MAX_SPLITS: usize = 400;

pub struct Compiler {
    pub terms: Terms,
    compiled: HashMap<(Expr, bool, bool), Formula>,
    /// The needs of a condition hold those of its parts, so they get none of their own.
    is_in_needs: bool,
    splits_left: usize,
}

impl Compiler {
    pub fn new(aim: Aim, inputs: Vec<Input>) -> Self {
        Self {
            terms: Terms::new(aim, inputs),
            compiled: HashMap::default(),
            is_in_needs: false,
            splits_left: 0,
        }
    }

    pub fn compile(&mut self, test: &Expr) -> Formula {
        self.splits_left = MAX_SPLITS;
        self.formula(test, true)
    }

    fn seeks_witness(&self) -> bool {
        self.terms.aim == Aim::Witness
    }

    fn ty(&self, expr: &Expr) -> Type {
        expr.ty(&self.terms.inputs)
    }

    /// The formula for `test` being `truth`.
    fn formula(&mut self, test: &Expr, truth: bool) -> Formula {
        let key = (test.clone(), truth, self.is_in_needs);
        if let Some(known) = self.compiled.get(&key) {
            return known.clone();
        }
        let formula = match (test.as_bool(), test.operation()) {
            (Some(constant), _) => Formula::Const(constant == truth),
            (_, Some((Op::Not, [inner]))) => self.formula(inner, !truth),
            (_, Some((op @ (Op::And | Op::Or), parts))) => {
                let parts: Vec<_> = parts.iter().map(|part| self.formula(part, truth)).collect();
                Formula::join((*op == Op::And) == truth, parts)
            }
            (_, Some((Op::If, [test, then, otherwise]))) => Formula::any([
                Formula::all([self.formula(test, true), self.formula(then, truth)]),
                Formula::all([self.formula(test, false), self.formula(otherwise, truth)]),
            ]),
            _ => self.condition(test, truth),
        };
        self.compiled.insert(key, formula.clone());
        formula
    }

    fn condition(&mut self, test: &Expr, truth: bool) -> Formula {
        if self.splits_left > 0
            && let Some(simpler) = self.expand(test)
        {
            self.splits_left -= 1;
            return self.formula(&simpler, truth);
        }
        let is_unknown = |part: &Expr| part.value() == Some(&Value::Unknown);
        if self.seeks_witness() && test.parts().any(is_unknown) {
            return Formula::Const(false);
        }
        let atom = self.atom(test, truth).unwrap_or_else(|| self.opaque(test, truth));
        if !self.seeks_witness() || self.is_in_needs {
            return atom;
        }
        self.is_in_needs = true;
        let needs = Formula::all(self.needs(test).iter().unique().map(|it| self.formula(it, true)));
        self.is_in_needs = false;
        Formula::all([needs, atom])
    }

    fn atom(&mut self, test: &Expr, truth: bool) -> Option<Formula> {
        let literal = |part: &Expr| part.value().filter(|it| is_textual(it)).map(Value::unquoted);
        let around = |before: &str, part: &Expr, after: &str| {
            Pattern::new(&format!("(?s){before}{}{after}", regex_syntax::escape(&literal(part)?)))
                .ok()
        };
        let (text, pattern) = match test.operation()? {
            (Op::Compare(cmp), [left, right]) => return self.comparison(left, *cmp, right, truth),
            (Op::Truthy(rule), [operand]) => return self.truthy(test, *rule, operand, truth),
            (Op::Is(kind), [operand]) => return self.kind(*kind, operand, truth),
            (Op::Every(_) | Op::Chain(_) | Op::Distinct, _) => return self.universal(test, truth),
            (Op::Matches(pattern), [text]) => (text, pattern.clone()),
            (Op::StartsWith, [text, prefix]) => (text, around("", prefix, ".*")?),
            (Op::EndsWith, [text, suffix]) => (text, around(".*", suffix, "")?),
            (Op::Contains, [text, part]) if *self.ty(text).present() == Type::Text => {
                (text, around(".*", part, ".*")?)
            }
            _ => return None,
        };
        let term = self.terms.id(text);
        let group = self.terms.var(term, Facet::Tag).group;
        Some(Formula::Text(TextTest { term, group, pattern, matches: truth }))
    }

    /// A Boolean that is known only to be the same wherever it is written the same.
    fn opaque(&mut self, test: &Expr, truth: bool) -> Formula {
        match test.as_comparison() {
            Some((left, Cmp::Ne, right)) => self.opaque(&left.compare(Cmp::Eq, right), !truth),
            _ if test.value().is_some() => Formula::Const(!self.seeks_witness()),
            _ if self.seeks_witness() => self.is(test, &Value::Bool(truth), true),
            _ => self.is(test, &Value::Bool(true), truth),
        }
    }

    /// Whether a term equals a constant that is not a number.
    fn is(&mut self, term: &Expr, constant: &Value, truth: bool) -> Formula {
        let term = self.terms.id(term);
        let tags = self.terms.tags_of(term, constant);
        self.tagged(term, if truth { tags } else { tags.complement() })
    }

    fn tagged(&self, term: usize, tags: Intervals) -> Formula {
        let var = self.terms.var(term, Facet::Tag);
        Formula::within(var, tags.on_grid(self.terms.step(var)))
    }

    fn comparison(&mut self, left: &Expr, cmp: Cmp, right: &Expr, truth: bool) -> Option<Formula> {
        if left.value().is_some() && right.value().is_none() {
            return self.comparison(right, cmp.mirrored(), left, truth);
        }
        let Some(constant) = right.value().filter(|_| !cmp.is_ordering()) else {
            return self.numeric(left, cmp, right, truth);
        };
        let equal = truth == (cmp == Cmp::Eq);
        match constant.plain() {
            _ if matches!(self.ty(left).present(), Type::Enum(_)) && !self.terms.is_open() => {
                Some(self.is(left, constant, equal))
            }
            number if number.as_f64().is_some() => self.numeric(left, cmp, right, truth),
            Value::List(..) | Value::Map(_) | Value::Record(..) | Value::Unknown => None,
            plain => Some(self.is(left, plain, equal)),
        }
    }

    fn truthy(&mut self, test: &Expr, rule: Truth, operand: &Expr, truth: bool) -> Option<Formula> {
        let ty = self.ty(operand);
        let length = Expr::apply(Op::Len(Unit::Chars), vec![operand.clone()]);
        let is_filled = match ty.present() {
            Type::Int(_) | Type::Decimal(_) => Some(operand.compare_to(Cmp::Ne, Value::int(0))),
            _ if self.terms.aim == Aim::Proof(World::Loose) => None,
            Type::Float | Type::Number => Some(operand.compare_to(Cmp::Ne, Value::int(0))),
            Type::Bool | Type::Any => Some(operand.compare_to(Cmp::Eq, Value::Bool(true))),
            Type::List(..) | Type::Map(..) if rule == Truth::JavaScript => Some(Expr::truth(true)),
            Type::Text | Type::List(..) | Type::Map(..) => {
                Some(length.compare_to(Cmp::Gt, Value::int(0)))
            }
            _ => Some(Expr::truth(true)),
        };
        let term = self.terms.id(operand);
        let present = Terms::present_tags();
        let presence = self.tagged(term, if truth { present } else { present.complement() });
        let filled = match is_filled {
            Some(is_filled) => self.formula(&is_filled, truth),
            None => self.opaque(test, truth),
        };
        Some(Formula::join(truth, [presence, filled]))
    }

    /// A witness has the kind of its type. Other kinds are left to the search.
    fn kind(&mut self, kind: Kind, operand: &Expr, truth: bool) -> Option<Formula> {
        if !self.seeks_witness() {
            return None;
        }
        let sample = super::assemble::plain_value(&self.ty(operand));
        let is_of_kind = Op::Is(kind).apply(&[sample]).ok()?.as_bool()?;
        let (term, present) = (self.terms.id(operand), Terms::present_tags());
        Some(match (is_of_kind, truth) {
            (true, true) => self.tagged(term, present),
            (true, false) => self.tagged(term, present.complement()),
            (false, _) => Formula::Const(!truth),
        })
    }

    /// What must hold for a condition to be evaluated without a fault.
    fn needs(&self, test: &Expr) -> Vec<Expr> {
        let mut needs = Vec::new();
        let mut pending = vec![test];
        while let Some(part) = pending.pop() {
            let Some((op, args)) = part.operation() else { continue };
            if matches!(op, Op::If | Op::And | Op::Or | Op::Every(_)) {
                pending.extend(args.first());
                continue;
            }
            pending.extend(args);
            let takes_absent =
                matches!(op, Op::Compare(Cmp::Eq | Cmp::Ne) | Op::Truthy(_) | Op::Is(_));
            if !takes_absent && !op.is_constructor() {
                let optional = |arg: &&Expr| matches!(self.ty(arg), Type::Optional(..));
                for arg in args.iter().filter(|arg| arg.value().is_none()).filter(optional) {
                    needs.extend(
                        [Value::Null, Value::Undefined].map(|it| arg.compare_to(Cmp::Ne, it)),
                    );
                }
            }
            needs.extend(self.own_need(op, args).filter(|need| need != test));
        }
        needs
    }

    fn own_need(&self, op: &Op, args: &[Expr]) -> Option<Expr> {
        match (op, args) {
            (Op::Index(_), [container, key]) => match self.ty(container).present() {
                Type::List(..) | Type::Text => {
                    let index = key.value()?.as_i64()?;
                    let length = Expr::apply(Op::Len(Unit::Chars), vec![container.clone()]);
                    Some(length.compare_to(Cmp::Gt, Value::int(index.max(-1 - index))))
                }
                _ => Some(Expr::apply(Op::Contains, args.to_vec())),
            },
            (Op::Div | Op::Quotient(_) | Op::Remainder(_), [_, divisor]) => {
                Some(divisor.compare_to(Cmp::Ne, Value::int(0)))
            }
            (Op::Wrap(width) | Op::Fit(width), [inner]) => Some(expand::fits(inner, *width)),
            _ => None,
        }
    }
}

fn is_textual(value: &Value) -> bool {
    matches!(value, Value::Text(_) | Value::Char(_))
}
