//! The type of each operation's result.

use std::sync::Arc;

use super::{Lookup, Numeral, Op};
use crate::model::{Shape, TimeKind, Type};

impl Op {
    /// Whether the result is a Boolean, whatever the operands are.
    pub fn is_test(&self) -> bool {
        use Op::*;
        matches!(self, Not | And | Or | Truthy(_) | Compare(_) | Is(_) | Parses(_) | Contains)
            || matches!(self, StartsWith | EndsWith | Matches(_) | Chain(_) | Distinct | Every(_))
            || matches!(self, Native(native) if (native.result)() == Type::Bool)
    }

    /// `Any` where the operands do not settle it.
    pub fn result_type(&self, args: &[Type]) -> Type {
        use Op::*;
        let common =
            |types: &[Type]| types.iter().cloned().reduce(|a, b| a.join(&b)).unwrap_or(Type::Any);
        let first = args.first().map_or(&Type::Any, Type::present);
        match (self, first, args) {
            _ if self.is_test() => Type::Bool,
            (If, _, [_, branches @ ..]) => common(branches),
            (Wrap(width) | Fit(width), ..) => Type::Int(Some(*width)),
            (Len(_) | ToInt(_) | Parse(Numeral::Int), ..) => Type::INT,
            (ToFloat | FloatDiv | Parse(Numeral::Float), ..) => Type::Float,
            (ToText | Lower | Upper | Trim, ..) => Type::Text,
            (Neg | Abs, Type::Int(_) | Type::Char, _) => Type::INT,
            (Neg | Abs | Slice(_), ..) => first.clone(),
            (Sum, Type::List(_, item), _) => arithmetic(&Add, item, item),
            (Min | Max, Type::List(_, item), [_]) => Type::clone(item),
            (Min | Max, _, [_, _, ..]) => common(args),
            (Index(Lookup::Strict), Type::Text, _) => Type::Char,
            (Index(_), Type::Text, _) => Type::Text,
            (Index(_), Type::List(_, item) | Type::Map(_, item), _) => Type::clone(item),
            (Field(name), Type::Record(record), _) => {
                record.field(name).map_or(Type::Any, |(_, field)| field.ty.clone())
            }
            (Field(name), Type::Enum(_), _) if &**name == "name" => Type::Text,
            (Field(name), Type::Enum(of), _) if &**name == "value" => {
                common(&of.members.iter().map(|(_, value)| value.ty()).collect::<Vec<_>>())
            }
            (MakeList(shape), ..) => Type::List(*shape, Arc::new(common(args))),
            (MakeMap, ..) => Type::Map(Arc::new(Type::Any), Arc::new(Type::Any)),
            (MakeRecord(record), ..) => Type::Record(record.clone()),
            (MakeRange, ..) => Type::list(Type::INT),
            (Entries, ..) => Type::list(Type::List(Shape::Tuple, Arc::new(Type::Any))),
            (Native(native), ..) => (native.result)(),
            (Add | Sub | Mul | Div | Quotient(_) | Remainder(_) | Pow | Bits(_), _, [_, right]) => {
                arithmetic(self, first, right.present())
            }
            _ => Type::Any,
        }
    }
}

fn arithmetic(op: &Op, left: &Type, right: &Type) -> Type {
    use TimeKind::{Date, Duration};
    use Type::*;
    match (op, left, right) {
        (Op::Add, Text, Text) | (Op::Mul, Text, Int(_)) | (Op::Mul, Int(_), Text) => Text,
        (Op::Add, List(..), List(..)) | (Op::Mul, List(..), Int(_)) => left.clone(),
        (Op::Sub, Time(a), Time(b)) if a == b => Time(Duration),
        (Op::Add | Op::Sub, Time(Date | Duration), Time(Duration)) => left.clone(),
        (Op::Add, Time(Duration), Time(Date)) | (Op::Mul, Int(_), Time(Duration)) => right.clone(),
        (Op::Mul, Time(Duration), Int(_)) => left.clone(),
        (_, Time(_), _) | (_, _, Time(_)) => Any,
        _ if !left.is_numeric() || !right.is_numeric() => Any,
        (Op::Mul, Decimal(a), Decimal(b)) => Decimal(a + b),
        _ => match (op, left.join(right).join(&Type::INT)) {
            (Op::Div, Int(_) | Number) => Float,
            (Op::Div | Op::Pow, Decimal(_)) => Number,
            (Op::Bits(_), Float | Decimal(_)) => Any,
            (_, both) => both,
        },
    }
}
