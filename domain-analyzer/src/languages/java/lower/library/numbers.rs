//! `Math`, the boxes of the primitives, `BigDecimal` and `LocalDate`.

use crate::languages::java::lower::calls::Invocation;
use crate::languages::java::lower::conversions::{cast, wrapped};
use crate::languages::java::lower::{
    Lowering, Typed, compare, int, is_null, native, nodes, raise_if,
};
use crate::languages::java::natives::{self, shortest};
use crate::languages::java::types::{Primitive, Ty};
use crate::model::*;

pub fn constant(class: &Ty, name: &str) -> Option<(Value, Ty)> {
    let (primitive, width) = (class.unboxed(), class.unboxed().and_then(Primitive::width));
    let decimal = |whole: i64| Some((Value::Decimal(whole.into(), 0), class.clone()));
    let value = match (class.jdk_name(), name) {
        ("BigDecimal", "ZERO") => return decimal(0),
        ("BigDecimal", "ONE") => return decimal(1),
        ("BigDecimal", "TEN") => return decimal(10),
        ("Math", "PI") => return Some((Value::Float(std::f64::consts::PI), Ty::DOUBLE)),
        ("Math", "E") => return Some((Value::Float(std::f64::consts::E), Ty::DOUBLE)),
        ("Boolean", "TRUE" | "FALSE") => return Some((Value::Bool(name == "TRUE"), class.clone())),
        ("Character", "MIN_RADIX") => return Some((Value::int(2), Ty::INT)),
        ("Character", "MAX_RADIX") => return Some((Value::int(36), Ty::INT)),
        (_, "SIZE") => return Some((Value::int(width?.bits.into()), Ty::INT)),
        (_, "BYTES") => return Some((Value::int((width?.bits / 8).into()), Ty::INT)),
        ("Double", "MAX_VALUE") => Value::Float(f64::MAX),
        ("Double", "MIN_VALUE") => Value::Float(f64::from_bits(1)),
        ("Float", "MAX_VALUE") => shortest(f32::MAX),
        (_, "NaN") => Value::Float(f64::NAN),
        (_, "POSITIVE_INFINITY") => Value::Float(f64::INFINITY),
        (_, "NEGATIVE_INFINITY") => Value::Float(f64::NEG_INFINITY),
        (_, "MIN_VALUE") => primitive?.model().value_at(&width?.least()),
        (_, "MAX_VALUE") => primitive?.model().value_at(&width?.greatest()),
        _ => return None,
    };
    Some((value, Ty::Primitive(primitive?)))
}

/// A `BigDecimal` that is made of a constant text or an integer.
pub fn decimal(span: Span, from: &Typed) -> Option<Node> {
    let number = match from.node.value() {
        Some(Value::Text(text)) => Num::parse(text)?,
        Some(Value::Int(whole)) => whole.clone(),
        _ => return [Ty::INT, Ty::LONG].contains(&from.ty).then(|| from.node.clone()),
    };
    Some(Node::constant(span, Value::Decimal(number.clone(), number.places()?)))
}

impl Lowering<'_> {
    pub(super) fn math(&mut self, call: &Invocation) -> Option<Typed> {
        let span = call.span;
        let types: Option<Vec<Primitive>> = call.args.iter().map(|it| it.ty.number()).collect();
        let ty = match call.name {
            "floor" | "ceil" | "rint" | "sqrt" => Primitive::Double,
            _ => types?.into_iter().fold(Primitive::Int, Primitive::promoted),
        };
        let mut args: Vec<Node> =
            call.args.iter().map(|it| self.convert(it.clone(), &Ty::Primitive(ty))).collect();
        let exact = |op, args| {
            Some(Node::apply(span, Op::Fit(ty.width()?), vec![Node::apply(span, op, args)]))
        };
        let node = match (call.name, args.len()) {
            ("min", 2) => Node::apply(span, Op::Min, args),
            ("max", 2) => Node::apply(span, Op::Max, args),
            ("abs", 1) => wrapped(Node::apply(span, Op::Abs, args), ty),
            ("floorDiv", 2) => wrapped(Node::apply(span, Op::Quotient(Rounding::Floor), args), ty),
            ("floorMod", 2) if call.args[1].ty.number() == Some(ty) => {
                Node::apply(span, Op::Remainder(Rounding::Floor), args)
            }
            ("addExact", 2) => exact(Op::Add, args)?,
            ("subtractExact", 2) => exact(Op::Sub, args)?,
            ("multiplyExact", 2) => exact(Op::Mul, args)?,
            ("rint", 1) => native(span, &natives::RINT, args),
            ("floor", 1) => native(span, &natives::FLOOR, args),
            ("ceil", 1) => native(span, &natives::CEIL, args),
            ("sqrt", 1) => native(span, &natives::SQRT, args),
            ("round", 1) if ty == Primitive::Double => {
                return Some(Typed::new(native(span, &natives::ROUND, args), Ty::LONG));
            }
            ("toIntExact", 1) => {
                return Some(Typed::new(
                    Node::apply(span, Op::Fit(Width::signed(32)), args),
                    Ty::INT,
                ));
            }
            ("clamp", 3) if ty != Primitive::Long => {
                let (most, least) = (args.pop()?, args.pop()?);
                least.value()?.order(most.value()?).filter(|order| order.is_le())?;
                args.push(least);
                Node::apply(span, Op::Min, vec![Node::apply(span, Op::Max, args), most])
            }
            _ => return None,
        };
        Some(Typed::new(node, Ty::Primitive(ty)))
    }

    pub(super) fn box_function(&mut self, own: Primitive, call: &Invocation) -> Option<Typed> {
        let (span, ty) = (call.span, Ty::Primitive(own));
        match (call.name, call.args.as_slice()) {
            ("valueOf", [text]) if text.ty.is("String") => {
                Some(Typed::new(self.parsed(span, own, text)?, ty.boxed()))
            }
            (name, [text])
                if name
                    .strip_prefix("parse")
                    .is_some_and(|it| it.eq_ignore_ascii_case(own.keyword())) =>
            {
                Some(Typed::new(self.parsed(span, own, text)?, ty))
            }
            _ if !call
                .args
                .iter()
                .all(|it| it.ty.unboxed().is_some_and(|it| it.widens_to(own))) =>
            {
                None
            }
            ("min" | "max", [a, b]) if a.ty == ty && b.ty == ty => self.math(call),
            (name, args) => {
                let args: Vec<Node> = args.iter().map(|it| self.convert(it.clone(), &ty)).collect();
                let function = match (name, args.as_slice()) {
                    ("valueOf", [value]) => return Some(Typed::new(value.clone(), ty.boxed())),
                    ("toString", [value]) => {
                        return Some(Typed::new(
                            self.text_of(Typed::new(value.clone(), ty)),
                            Ty::string(),
                        ));
                    }
                    ("compare", [_, _]) if own.width().is_some() && own >= Primitive::Int => {
                        (&natives::COMPARE, Ty::INT)
                    }
                    ("signum", [_]) => (&natives::SIGNUM, Ty::INT),
                    ("toUpperCase", [_]) => (&natives::TO_UPPER_CASE, ty),
                    ("toLowerCase", [_]) => (&natives::TO_LOWER_CASE, ty),
                    (_, [_]) => (
                        natives::PREDICATES.iter().copied().find(|it| it.name == name)?,
                        Ty::BOOLEAN,
                    ),
                    _ => return None,
                };
                Some(Typed::new(native(span, function.0, args), function.1))
            }
        }
    }

    fn parsed(&mut self, span: Span, ty: Primitive, text: &Typed) -> Option<Node> {
        let (text, mut setup) = (self.convert(text.clone(), &Ty::string()), Vec::new());
        if ty == Primitive::Double {
            return Some(Node::apply(span, Op::Parse(Numeral::Float), vec![text]));
        }
        let width = ty.width()?;
        let text = self.scopes.repeatable(text, &mut setup);
        setup.push(raise_if(is_null(text.clone()), "NumberFormatException"));
        let number =
            self.scopes.keep(Node::apply(span, Op::Parse(Numeral::Int), vec![text]), &mut setup);
        let beyond = |cmp, limit| {
            compare(span, number.clone(), cmp, Node::constant(span, Value::Int(limit)))
        };
        let overflows = Node::any(
            span,
            vec![beyond(Cmp::Lt, width.least()), beyond(Cmp::Gt, width.greatest())],
        );
        setup.push(raise_if(overflows, "NumberFormatException"));
        Some(Node::block(span, setup, number))
    }

    pub(super) fn quantity(&mut self, class: &Ty, call: &Invocation) -> Option<Typed> {
        let values: Vec<Value> = call.args.iter().map(|it| it.node.partial_value()).collect();
        let date =
            |text: &str| Some(Node::constant(call.span, Value::parse_time(TimeKind::Date, text)?));
        let node = match (class.jdk_name(), call.name, values.as_slice()) {
            ("BigDecimal", "valueOf", [Value::Float(number)]) if call.args[0].ty == Ty::DOUBLE => {
                decimal(
                    call.span,
                    &Typed::constant(call.span, Value::text(number.to_string()), Ty::string()),
                )?
            }
            ("BigDecimal", "valueOf", [_]) => decimal(call.span, call.args.first()?)?,
            ("LocalDate", "parse", [Value::Text(text)]) if text.len() == "2000-01-01".len() => {
                date(text)?
            }
            ("LocalDate", "of", [year, month, day]) => {
                date(&format!("{:04}-{:02}-{:02}", year.as_i64()?, month.as_i64()?, day.as_i64()?))?
            }
            _ => return None,
        };
        Some(Typed::new(node, class.clone()))
    }

    pub(super) fn number_method(&mut self, receiver: &Typed, call: &Invocation) -> Option<Typed> {
        let (span, own) = (call.span, &receiver.ty);
        let operands = [vec![receiver.node.clone()], nodes(&call.args)].concat();
        let fits = |other: &Typed| other.ty.boxed() == *own || other.ty == Ty::Unknown;
        let is_alike = matches!(call.args.as_slice(), [other] if fits(other));
        let op = match (own.jdk_name(), call.name, call.args.as_slice()) {
            ("BigDecimal" | "Integer" | "Long", "compareTo", _) if is_alike => {
                return Some(Typed::new(native(span, &natives::COMPARE, operands), Ty::INT));
            }
            ("BigDecimal", "signum", []) => {
                return Some(Typed::new(native(span, &natives::SIGNUM, operands), Ty::INT));
            }
            ("BigDecimal", "add", _) if is_alike => Op::Add,
            ("BigDecimal", "subtract", _) if is_alike => Op::Sub,
            ("BigDecimal", "multiply", _) if is_alike => Op::Mul,
            ("BigDecimal", "min", _) if is_alike => Op::Min,
            ("BigDecimal", "max", _) if is_alike => Op::Max,
            ("BigDecimal", "negate", []) => Op::Neg,
            ("BigDecimal", "abs", []) => Op::Abs,
            ("BigDecimal", "setScale", [_, mode]) if is_half_up(&mode.node) => {
                return Some(Typed::new(
                    native(span, &natives::HALF_UP, operands[..2].to_vec()),
                    own.clone(),
                ));
            }
            ("LocalDate", "isBefore", _) if is_alike => Op::Compare(Cmp::Lt),
            ("LocalDate", "isAfter", _) if is_alike => Op::Compare(Cmp::Gt),
            ("LocalDate", "isEqual", [other]) if is_alike => {
                let other = Typed::new(self.dereferenced(other.node.clone()), own.clone());
                return self.equals(span, receiver, &other);
            }
            ("LocalDate", "plusDays" | "minusDays", [days]) if days.ty.number().is_some() => {
                let day = Node::constant(span, Value::Time(TimeKind::Duration, TimeKind::DAY));
                let sign = int(span, if call.name == "plusDays" { 1 } else { -1 });
                let days = Node::apply(span, Op::Mul, vec![days.node.clone(), sign]);
                let shift = Node::apply(span, Op::Mul, vec![day, days]);
                return Some(Typed::new(
                    Node::apply(span, Op::Add, vec![receiver.node.clone(), shift]),
                    own.clone(),
                ));
            }
            (_, name, []) => return self.unboxed(receiver, name),
            _ => return None,
        };
        let ty = if op.is_test() { Ty::BOOLEAN } else { own.clone() };
        Some(Typed::new(Node::apply(span, op, operands), ty))
    }

    /// `intValue()` and its like.
    fn unboxed(&mut self, receiver: &Typed, method: &str) -> Option<Typed> {
        let (from, to) =
            (receiver.ty.unboxed()?, Primitive::of_keyword(method.strip_suffix("Value")?)?);
        Some(Typed::new(
            cast(self.dereferenced(receiver.node.clone()), from, to),
            Ty::Primitive(to),
        ))
    }
}

fn is_half_up(mode: &Node) -> bool {
    matches!(&mode.kind, NodeKind::Outside(name, _) if name.ends_with("HALF_UP"))
}
