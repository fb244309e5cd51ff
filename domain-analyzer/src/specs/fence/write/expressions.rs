//! Expressions, also those of source code, as the spec language spells them.

use itertools::Itertools;

use super::{Written, label, name};
use crate::model::*;
use crate::specs::fence::literals::{write_text, write_time};
use crate::specs::unary::UnaryTest;

pub struct Printer<'a> {
    pub inputs: &'a [Input],
}

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binds {
    If,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Atom,
}

type Piece = Result<(String, Binds), String>;

impl Printer<'_> {
    pub fn expression(&self, expr: &Expr) -> Written {
        self.part(&self.plain(expr), Binds::If)
    }

    /// A unary test of the term where there is one, and else a condition.
    pub fn test(&self, test: &Expr, term: Option<&Expr>) -> Written {
        let test = self.plain(test);
        let Some(term) = term.map(|term| self.plain(term)) else {
            return self.part(&test, Binds::If);
        };
        let ty = term.ty(self.inputs);
        match (UnaryTest::of(&test, &term, &ty), test.operation()) {
            (Some(unary), _) if !matches!(ty.present(), Type::List(..)) => unary.write(literal),
            (_, Some((Op::Matches(pattern), [text]))) if *text == term => {
                Ok(format!("matches {}", write_pattern(pattern)))
            }
            _ if test.as_bool() == Some(true) => Ok("-".to_owned()),
            _ if test.as_bool() == Some(false) => Ok("not(-)".to_owned()),
            _ => self.part(&test, Binds::If),
        }
    }

    pub fn output(&self, value: &Expr) -> Option<String> {
        match value.value() {
            Some(member @ Value::Member(..)) => Some(write_text(&member.to_string())),
            Some(Value::List(_, items))
                if items.iter().any(|it| matches!(it, Value::Member(..))) =>
            {
                None
            }
            _ if value.value().is_none() && value.ty(self.inputs) == Type::Any => None,
            _ => self.expression(value).ok(),
        }
    }

    /// The same, without what only source code has.
    pub fn plain(&self, expr: &Expr) -> Expr {
        let Some((op, args)) = expr.operation() else { return expr.clone() };
        let args = args.iter().map(|arg| self.plain(arg)).collect_vec();
        let is_one =
            |it: &Expr| matches!(it.value(), Some(Value::Decimal(one, 0)) if *one == Num::ONE);
        match (op, &args[..]) {
            (Op::Wrap(_) | Op::Fit(_) | Op::ToFloat, [inner]) => inner.clone(),
            (Op::Mul, [inner, one]) if is_one(one) => inner.clone(),
            (Op::Truthy(truth), [value]) => self.truth(*truth, value),
            (Op::Compare(cmp), [left, right]) if left.value().is_some() => {
                self.comparison(right, cmp.mirrored(), left)
            }
            (Op::Compare(cmp), [left, right]) => self.comparison(left, *cmp, right),
            (Op::Contains, [range, item]) => match range.value() {
                Some(&Value::Range { start, stop, step: 1 }) => item
                    .compare(Cmp::Ge, &Expr::int(start))
                    .and(&item.compare(Cmp::Lt, &Expr::int(stop))),
                Some(keys @ (Value::Map(_) | Value::Range { .. })) => {
                    let keys = keys.items(1000).map(|keys| Expr::constant(Value::list(keys)));
                    Expr::apply(Op::Contains, vec![keys.unwrap_or(range.clone()), item.clone()])
                }
                _ => Expr::apply(Op::Contains, args),
            },
            (Op::Index(_), [record, key])
                if matches!(record.ty(self.inputs).present(), Type::Record(_)) =>
            {
                key.value()
                    .and_then(Value::as_text)
                    .map_or(expr.clone(), |key| record.field(&key.into()))
            }
            _ => Expr::apply(op.clone(), args),
        }
    }

    fn truth(&self, truth: Truth, value: &Expr) -> Expr {
        let ty = value.ty(self.inputs);
        let present = self.comparison(value, Cmp::Ne, &Expr::constant(Value::Null));
        present.and(&match ty.present() {
            Type::Bool => value.clone(),
            Type::Text => value.compare_to(Cmp::Ne, Value::text("")),
            Type::List(..) if truth == Truth::Python => {
                Expr::apply(Op::Len(Unit::Chars), vec![value.clone()])
                    .compare(Cmp::Gt, &Expr::int(0))
            }
            Type::List(..) | Type::Record(_) => Expr::truth(true),
            Type::Enum(of) if !of.transparent => Expr::truth(true),
            Type::Int(_) | Type::Decimal(_) | Type::Float | Type::Number => {
                value.compare(Cmp::Ne, &Expr::int(0))
            }
            _ => Expr::apply(Op::Truthy(truth), vec![value.clone()]),
        })
    }

    /// In a spec every comparison is false for null, and only an optional can be null.
    fn comparison(&self, left: &Expr, cmp: Cmp, right: &Expr) -> Expr {
        let (ty, is_null) = (left.ty(self.inputs), |it: &Expr| it.compare_to(Cmp::Eq, Value::Null));
        let is_optional = |ty: &Type| matches!(ty, Type::Optional(..));
        let optionals = [&ty, &right.ty(self.inputs)].map(is_optional);
        match (right.value(), ty.present(), cmp) {
            (Some(absent), _, Cmp::Eq | Cmp::Ne) if absent.is_absent() => {
                match optionals[0] || ty == Type::Any {
                    true => left.compare_to(cmp, Value::Null),
                    false => Expr::truth(cmp == Cmp::Ne),
                }
            }
            (Some(value), Type::Enum(of), _) if of.transparent => {
                let members =
                    of.values().filter(|member| cmp.test(member, value) == Ok(Some(true)));
                Expr::any(members.map(|member| left.compare_to(Cmp::Eq, member)))
            }
            (.., Cmp::Ne) if optionals.contains(&true) => {
                self.comparison(left, Cmp::Eq, right).not()
            }
            (.., Cmp::Eq) if optionals == [true, true] => {
                left.compare(cmp, right).or(&is_null(left).and(&is_null(right)))
            }
            (Some(member @ Value::Member(..)), ty, _)
                if !matches!(ty, Type::Enum(_) | Type::Any) =>
            {
                left.compare_to(cmp, member.plain().clone())
            }
            _ => left.compare(cmp, right),
        }
    }

    fn part(&self, expr: &Expr, at_least: Binds) -> Written {
        let (text, binds) = self.piece(expr)?;
        Ok(if binds < at_least { format!("({text})") } else { text })
    }

    fn piece(&self, expr: &Expr) -> Piece {
        let (op, args) = match expr.kind() {
            ExprKind::Const(value) => {
                let text = literal(value)?;
                let binds = if text.starts_with('-') { Binds::Sign } else { Binds::Atom };
                return Ok((text, binds));
            }
            ExprKind::Input(_, input) => return Ok((name(input), Binds::Atom)),
            ExprKind::Item(level) => return Ok((self.item(*level), Binds::Atom)),
            ExprKind::Apply(op, args) => (op, args.as_slice()),
        };
        let (any, sum, atom) = (
            |it| self.part(it, Binds::If),
            |it| self.part(it, Binds::Sum),
            |it| self.part(it, Binds::Atom),
        );
        let infix = |symbol: &str, binds: Binds, right: Binds| -> Piece {
            let parts = args
                .iter()
                .enumerate()
                .map(|(at, it)| self.part(it, if at == 0 { binds } else { right }));
            Ok((parts.process_results(|mut it| it.join(&format!(" {symbol} ")))?, binds))
        };
        Ok(match (op, args) {
            (Op::If, [test, yes, no]) => {
                (format!("if {} then {} else {}", any(test)?, any(yes)?, any(no)?), Binds::If)
            }
            (Op::Or, _) => infix("or", Binds::Or, Binds::And)?,
            (Op::And, _) => infix("and", Binds::And, Binds::Not)?,
            (Op::Not, [test]) => match test.operation() {
                Some((Op::Every(level), [list, test])) => {
                    self.quantifier("any", *level, list, &test.not())?
                }
                _ => (format!("not {}", atom(test)?), Binds::Not),
            },
            (Op::Compare(cmp), [left, right]) => {
                (format!("{} {} {}", sum(left)?, cmp.symbol(), sum(right)?), Binds::Comparison)
            }
            (Op::Contains, [list, item]) if matches!(list.value(), Some(Value::List(..))) => {
                (format!("{} in {}", sum(item)?, sum(list)?), Binds::Comparison)
            }
            (Op::Matches(pattern), [text]) => {
                (format!("{} matches {}", sum(text)?, write_pattern(pattern)), Binds::Comparison)
            }
            (Op::Add, _) => infix("+", Binds::Sum, Binds::Product)?,
            (Op::Sub, _) => infix("-", Binds::Sum, Binds::Product)?,
            (Op::Mul, _) => infix("*", Binds::Product, Binds::Sign)?,
            (Op::Div | Op::FloatDiv, _) => infix("/", Binds::Product, Binds::Sign)?,
            (Op::Quotient(Rounding::Floor), _) => infix("//", Binds::Product, Binds::Sign)?,
            (Op::Remainder(Rounding::Floor), _) => infix("%", Binds::Product, Binds::Sign)?,
            (Op::Quotient(rounding), _) => {
                let quotient = Expr::apply(Op::Div, args.to_vec());
                self.piece(&Expr::apply(Op::ToInt(*rounding), vec![quotient]))?
            }
            (Op::Remainder(rounding), [left, right]) => {
                let whole = Expr::apply(
                    Op::Mul,
                    vec![Expr::apply(Op::Quotient(*rounding), args.to_vec()), right.clone()],
                );
                self.piece(&Expr::apply(Op::Sub, vec![left.clone(), whole]))?
            }
            (Op::Pow, [base, power]) => {
                (format!("{} ** {}", atom(base)?, atom(power)?), Binds::Sign)
            }
            (Op::Neg, [operand]) => (format!("-{}", atom(operand)?), Binds::Sign),
            (Op::Field(field), [record]) => {
                (format!("{}.{}", atom(record)?, label(field)), Binds::Atom)
            }
            (Op::Index(_), [list, at]) => (format!("{}[{}]", atom(list)?, any(at)?), Binds::Atom),
            (Op::Every(level), [list, test]) => self.quantifier("all", *level, list, test)?,
            (Op::MakeList(_), _) => (format!("[{}]", self.listed(args)?), Binds::Atom),
            (Op::Slice(_), [list, from, to]) => {
                let open = |end: &Expr, instead| {
                    if end.value().is_some_and(Value::is_absent) { instead } else { end.clone() }
                };
                let length = Expr::apply(Op::Len(Unit::Chars), vec![list.clone()]);
                let args = [list.clone(), open(from, Expr::int(0)), open(to, length)];
                (format!("slice({})", self.listed(&args)?), Binds::Atom)
            }
            _ => {
                let function = function(op).ok_or_else(|| format!("a spec cannot say `{expr}`"))?;
                (format!("{function}({})", self.listed(args)?), Binds::Atom)
            }
        })
    }

    fn listed(&self, args: &[Expr]) -> Written {
        args.iter().map(|arg| self.part(arg, Binds::If)).process_results(|mut it| it.join(", "))
    }

    fn quantifier(&self, word: &str, level: u8, list: &Expr, test: &Expr) -> Piece {
        let (item, list, test) =
            (self.item(level), self.part(list, Binds::Sum)?, self.part(test, Binds::If)?);
        Ok((format!("{word}({item} in {list}: {test})"), Binds::Atom))
    }

    /// A name for the item of a list that no input has.
    fn item(&self, level: u8) -> String {
        let names = (1..)
            .map(|number| if number == 1 { "item".to_owned() } else { format!("item{number}") });
        let mut free = names.filter(|name| self.inputs.iter().all(|input| *input.name != **name));
        free.nth(level.into()).unwrap_or_default()
    }
}

fn function(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Abs => "abs",
        Op::Min => "min",
        Op::Max => "max",
        Op::ToInt(Rounding::Floor) => "floor",
        Op::ToInt(Rounding::Ceiling) => "ceil",
        Op::ToInt(Rounding::TowardZero) => "trunc",
        Op::StartsWith => "starts_with",
        Op::EndsWith => "ends_with",
        Op::Lower => "lower",
        Op::Upper => "upper",
        Op::Trim => "trim",
        Op::Len(_) => "len",
        Op::Contains => "contains",
        Op::Sum => "sum",
        Op::Chain(Cmp::Le) => "ascending",
        Op::Chain(Cmp::Ge) => "descending",
        Op::Chain(Cmp::Lt) => "strictly_ascending",
        Op::Chain(Cmp::Gt) => "strictly_descending",
        Op::Distinct => "distinct",
        _ => return None,
    })
}

fn literal(value: &Value) -> Written {
    Ok(match value {
        Value::Null | Value::Undefined => "null".to_owned(),
        Value::Decimal(number, _) if number.places().is_none() => {
            let part = number.gcd(&Num::ONE);
            format!("({} / {})", number / &part, &Num::ONE / &part)
        }
        Value::Bool(_) | Value::Int(_) | Value::Decimal(..) => value.to_string(),
        Value::Float(float) if float.is_finite() => value.to_string(),
        Value::Text(_) | Value::Char(_) => write_text(&value.unquoted()),
        Value::Time(kind, seconds) => write_time(*kind, *seconds),
        Value::Member(..) => name(&value.to_string()),
        Value::List(_, items) => {
            format!("[{}]", items.iter().map(literal).process_results(|mut it| it.join(", "))?)
        }
        _ => return Err(format!("a spec cannot say `{value}`")),
    })
}

fn write_pattern(pattern: &Pattern) -> String {
    let source = pattern.source();
    let can_be_raw =
        source.contains('\\') && !source.contains(|c: char| c == '"' || c.is_control());
    if can_be_raw { format!("r\"{source}\"") } else { write_text(source) }
}
