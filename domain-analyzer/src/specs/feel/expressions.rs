//! Expressions, from the loosest operator to the tightest.

use super::{Argument, MAX_NESTING, MAX_SIZE, Parser, compare, functions, is_name_part};
use crate::model::{Cmp, Expr, Name, Num, Op, Shape, Value};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Option<Expr> {
        if !self.eat("if") {
            return self.junction("or", Op::Or, |it| it.junction("and", Op::And, Self::comparison));
        }
        let test = self.nested(Self::expression)?;
        let test = if is_null(&test) { Expr::truth(false) } else { test };
        let mut branch = |word, truth: bool| {
            self.expect(word)?;
            let was_idle = self.is_idle;
            self.is_idle |= test.as_bool() == Some(!truth);
            let value = self.nested(Self::expression);
            self.is_idle = was_idle;
            value
        };
        let (then, otherwise) = (branch("then", true)?, branch("else", false)?);
        Some(Expr::choose(test, then, otherwise))
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Option<Expr>) -> Option<Expr> {
        self.steps = self.steps.checked_sub(1).filter(|_| self.nesting < MAX_NESTING)?;
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed.filter(|it| it.size() <= MAX_SIZE)
    }

    fn junction(
        &mut self,
        word: &str,
        op: Op,
        part: fn(&mut Self) -> Option<Expr>,
    ) -> Option<Expr> {
        let first = part(self)?;
        if !self.rest.starts_with(word) {
            return Some(first);
        }
        let mut parts = vec![first];
        while self.eat(word) {
            parts.push(part(self)?);
        }
        Some(Expr::apply(op, parts))
    }

    fn comparison(&mut self) -> Option<Expr> {
        let left = self.sum()?;
        if let Some(cmp) = self.comparator() {
            let right = self.sum()?;
            return Some(match cmp.is_ordering() && (is_null(&left) || is_null(&right)) {
                true => Expr::constant(Value::Null),
                false => compare(&left, cmp, &right, self.scope.inputs()),
            });
        }
        if self.eat("between") {
            let low = self.sum()?;
            self.expect("and")?;
            let high = self.sum()?;
            return Some(self.between(&left, (Cmp::Ge, &low), (Cmp::Le, &high)));
        }
        if !self.eat("in") {
            return Some(left);
        }
        let start = self.rest;
        self.nested(|it| {
            let listed = it.eat("(").then(|| it.listed(")", |it| it.unary_test(&left))).flatten();
            listed.map(Expr::any).or_else(|| {
                it.rest = start;
                it.unary_test(&left)
            })
        })
    }

    pub(super) fn sum(&mut self) -> Option<Expr> {
        self.chain(&[("+", Op::Add), ("-", Op::Sub)], |it| {
            it.chain(&[("*", Op::Mul), ("/", Op::Div)], |it| {
                it.chain(&[("**", Op::Pow)], Self::operand)
            })
        })
    }

    fn chain(&mut self, ops: &[(&str, Op)], part: fn(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let mut left = part(self)?;
        while let Some((_, op)) = ops.iter().find(|it| self.eat(it.0)) {
            left = Some(arithmetic(op, left, part(self)?)).filter(|it| it.size() <= MAX_SIZE)?;
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Expr> {
        self.nested(|it| {
            let mut value = it.primary()?;
            while !it.rest.starts_with("..") && it.eat(".") {
                let name = Name::from(it.name()?);
                value = if is_null(&value) { value } else { value.field(&name) };
            }
            Some(value)
        })
    }

    fn primary(&mut self) -> Option<Expr> {
        let constant = match self.rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number()?,
            [b'"', ..] => Value::text(self.string()?),
            _ if self.eat("@") => functions::temporal(&self.string()?)?,
            _ if self.eat("-") => {
                let operand = self.operand()?;
                return Some(if is_null(&operand) {
                    operand
                } else {
                    Expr::apply(Op::Neg, vec![operand])
                });
            }
            _ if self.eat("?") => return self.tested.clone(),
            _ if self.eat("(") => return self.expression().filter(|_| self.eat(")")),
            _ if self.eat("[") => {
                return Some(Expr::apply(
                    Op::MakeList(Shape::List),
                    self.listed("]", Self::expression)?,
                ));
            }
            _ if self.eat("{") => return Some(Expr::record(self.listed("}", Self::entry)?)),
            _ => return self.named(),
        };
        Some(Expr::constant(constant))
    }

    fn entry(&mut self) -> Option<(Name, Expr)> {
        let key = match self.rest.starts_with('"') {
            true => self.string()?,
            false => self.advance(self.rest.find(':')?).trim().to_owned(),
        };
        self.expect(":")?;
        Some((key.into(), self.expression()?))
    }

    fn number(&mut self) -> Option<Value> {
        let bytes = self.rest.as_bytes();
        let digits =
            |from: usize| bytes.iter().skip(from).take_while(|it| it.is_ascii_digit()).count();
        let whole = digits(0);
        let places = if bytes.get(whole) == Some(&b'.') { digits(whole + 1) } else { 0 };
        let mut end = whole + places + usize::from(places > 0);
        if let [b'e' | b'E', b'-' | b'+' | b'0'..=b'9', ..] = bytes[end..] {
            end += 2 + digits(end + 2);
        }
        let number = Num::parse(self.advance(end))?;
        Some(if places == 0 && number.is_whole() {
            Value::Int(number)
        } else {
            Value::Decimal(number, places as u32)
        })
    }

    fn string(&mut self) -> Option<String> {
        let (mut characters, mut text) = (self.rest.strip_prefix('"')?.chars(), String::new());
        loop {
            match characters.next()? {
                '"' => break,
                '\\' => text.push(match characters.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => {
                        let code: String = characters.by_ref().take(4).collect();
                        char::from_u32(u32::from_str_radix(&code, 16).ok()?)?
                    }
                    itself @ ('"' | '\'' | '\\') => itself,
                    _ => return None,
                }),
                other => text.push(other),
            }
        }
        self.advance(self.rest.len() - characters.as_str().len());
        Some(text)
    }

    fn name(&mut self) -> Option<&str> {
        let word = self.rest.find(|it| !is_name_part(it)).unwrap_or(self.rest.len());
        let length = word.max(self.scope.name_at(self.rest)).max(functions::name_at(self.rest));
        (length > 0).then(|| self.advance(length))
    }

    fn named(&mut self) -> Option<Expr> {
        let mut path = self.name()?.to_owned();
        while !self.rest.starts_with("..") && self.eat(".") {
            path = format!("{path}.{}", self.name()?);
        }
        let null = Expr::constant(Value::Null);
        if self.eat("(") {
            let arguments = self.listed(")", Self::argument)?;
            return match self.is_idle {
                true => Some(null),
                false => {
                    self.scope.call(&path, &arguments).or_else(|| functions::call(&path, arguments))
                }
            };
        }
        match path.as_str() {
            "true" | "false" => Some(Expr::truth(path == "true")),
            _ if path == "null" || self.is_idle => Some(null),
            "cellInput" => self.tested.clone(),
            _ => self.scope.value(&path),
        }
    }

    fn argument(&mut self) -> Option<Argument> {
        let start = self.rest;
        let name = self.name().map(str::to_owned).filter(|_| self.eat(":"));
        if name.is_none() {
            self.rest = start;
        }
        Some((name, self.expression()?))
    }
}

pub(super) fn is_null(expr: &Expr) -> bool {
    expr.value() == Some(&Value::Null)
}

/// Exact, but for powers. It gives null for null, and for a quotient by zero.
fn arithmetic(op: &Op, left: Expr, right: Expr) -> Expr {
    let is_zero = right.value().and_then(Value::as_num).is_some_and(|it| it.is_zero());
    if is_null(&left) || is_null(&right) || (*op == Op::Div && is_zero) {
        return Expr::constant(Value::Null);
    }
    let is_small = right.value().and_then(Value::as_i64).is_some_and(|it| (0..=16).contains(&it));
    let left = match op {
        Op::Div => Expr::apply(Op::Mul, vec![left, Expr::constant(Value::Decimal(Num::ONE, 0))]),
        Op::Pow if !is_small => Expr::apply(Op::ToFloat, vec![left]),
        _ => left,
    };
    Expr::apply(op.clone(), vec![left, right])
}
