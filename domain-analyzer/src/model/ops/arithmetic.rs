//! Operations on numbers, dates and durations.

use super::{Bitwise, Computed, Fault, MAX_ITEMS, Op, Rounding, mismatch};
use crate::model::{Num, TimeKind, Type, Value};

/// Bits beyond which a computed number is `Unknown`.
const MAX_BITS: usize = 4096;

pub fn apply(op: &Op, args: &[Value]) -> Computed {
    match (op, args) {
        (Op::Min | Op::Max, [list]) => match list.items(MAX_ITEMS) {
            Some(items) => extreme(op, &items),
            None => mismatch(args),
        },
        (Op::Min | Op::Max, _) => extreme(op, args),
        _ if args.iter().any(|arg| arg.as_f64().is_none()) => mismatch(args),
        (_, [operand]) => unary(op, operand.plain()),
        (_, [left, right]) => binary(op, left.plain(), right.plain()),
        _ => Ok(Value::Unknown),
    }
}

impl Rounding {
    pub fn round(self, number: &Num) -> Num {
        match self {
            Self::Floor => number.floor(),
            Self::Ceiling => number.ceil(),
            Self::TowardZero => number.trunc(),
        }
    }
}

fn extreme(op: &Op, values: &[Value]) -> Computed {
    let mut best = values.first().ok_or(Fault::BadValue)?;
    for value in &values[1..] {
        let Some(order) = value.order(best) else { return mismatch(values) };
        // Languages differ on which of two zeros is the greater.
        if matches!((value, best), (Value::Float(a), Value::Float(b)) if a == b && a.to_bits() != b.to_bits())
        {
            return Ok(Value::Unknown);
        }
        if if *op == Op::Min { order.is_lt() } else { order.is_gt() } {
            best = value;
        }
    }
    Ok(best.clone())
}

fn unary(op: &Op, operand: &Value) -> Computed {
    let number = match (op, operand) {
        (Op::Neg, Value::Float(float)) => return Ok(Value::Float(-float)),
        (Op::Abs, Value::Float(float)) => return Ok(Value::Float(float.abs())),
        (Op::ToFloat, _) => return Ok(operand.as_f64().map_or(Value::Unknown, Value::Float)),
        (_, Value::Float(float)) => Num::from_f64_exactly(*float),
        _ => operand.as_num(),
    };
    let Some(number) = number else { return Ok(Value::Unknown) };
    let ty = operand.ty().join(&Type::INT);
    let alike = |result: Num| match operand {
        Value::Time(..) => operand.ty().value_at(&result),
        _ => ty.value_at(&result),
    };
    Ok(match op {
        Op::Neg => alike(-&number),
        Op::Abs => alike(number.abs()),
        Op::ToInt(rounding) => Value::Int(rounding.round(&number)),
        Op::Wrap(width) if width.holds(&number) => Value::Int(number),
        Op::Wrap(width) if number.is_whole() => {
            Value::Int(&number - &(&number - &width.least()).floor_to(&width.count()))
        }
        Op::Fit(width) if width.holds(&number) => operand.clone(),
        Op::Fit(_) if number.is_whole() => return Err(Fault::Overflow),
        _ => Value::Unknown,
    })
}

fn binary(op: &Op, left: &Value, right: &Value) -> Computed {
    let (Some(x), Some(y)) = (left.as_f64(), right.as_f64()) else { return Ok(Value::Unknown) };
    if y == 0.0 && matches!(op, Op::Div | Op::Quotient(_) | Op::Remainder(_)) {
        return Err(Fault::DivisionByZero);
    }
    let ty = op.result_type(&[left.ty(), right.ty()]);
    let exact = ty != Type::Float && !matches!((left, right), (Value::Float(_), _));
    match exact.then(|| left.as_num().zip(right.as_num())).flatten() {
        _ if ty == Type::Any => Ok(Value::Unknown),
        Some((a, b)) => Ok(match exactly(op, &a, &b) {
            Some(result) if result.bits() <= MAX_BITS => typed(&ty, &result),
            _ => Value::Unknown,
        }),
        None => Ok(in_floats(op, x, y).map_or(Value::Unknown, Value::Float)),
    }
}

fn typed(ty: &Type, result: &Num) -> Value {
    match ty {
        // A quotient of decimals has as many places as it needs.
        Type::Number => Value::Decimal(result.clone(), 0),
        Type::Time(TimeKind::Date) => match (result.floor_to(&TimeKind::DAY.into()), ty.limits()) {
            (day, Some((first, last))) if first <= day && day <= last => ty.value_at(&day),
            _ => Value::Unknown,
        },
        _ => ty.value_at(result),
    }
}

fn exactly(op: &Op, a: &Num, b: &Num) -> Option<Num> {
    let small = || u32::try_from(b.to_i64()?).ok().filter(|small| *small as usize <= MAX_BITS);
    Some(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Quotient(rounding) => rounding.round(&(a / b)),
        Op::Remainder(rounding) => a - &(&rounding.round(&(a / b)) * b),
        Op::Pow => a.pow(small().filter(|power| *power as usize * a.bits() <= 2 * MAX_BITS)?),
        Op::Bits(Bitwise::And) => (a.to_integer() & b.to_integer()).into(),
        Op::Bits(Bitwise::Or) => (a.to_integer() | b.to_integer()).into(),
        Op::Bits(Bitwise::Xor) => (a.to_integer() ^ b.to_integer()).into(),
        Op::Bits(Bitwise::ShiftLeft) => a * &Num::from(2).pow(small()?),
        Op::Bits(Bitwise::ShiftRight) => (a / &Num::from(2).pow(small()?)).floor(),
        _ => return None,
    })
}

fn in_floats(op: &Op, x: f64, y: f64) -> Option<f64> {
    let floored = || match x % y {
        0.0 => 0f64.copysign(y),
        rest if (rest < 0.0) != (y < 0.0) => rest + y,
        rest => rest,
    };
    Some(match op {
        Op::Add => x + y,
        Op::Sub => x - y,
        Op::Mul => x * y,
        Op::Div | Op::FloatDiv => x / y,
        Op::Remainder(Rounding::TowardZero) => x % y,
        Op::Remainder(Rounding::Floor) => floored(),
        Op::Quotient(Rounding::Floor) => ((x - floored()) / y).round(),
        // Languages disagree on powers that overflow or leave the real numbers.
        Op::Pow => Some(x.powf(y)).filter(|power| power.is_finite())?,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Width;

    fn on_ints(op: Op, args: &[i64]) -> Computed {
        op.apply(&args.iter().copied().map(Value::int).collect::<Vec<_>>())
    }

    #[test]
    fn each_language_gets_its_own_division() {
        assert_eq!(on_ints(Op::Quotient(Rounding::Floor), &[-7, 2]), Ok(Value::int(-4)));
        assert_eq!(on_ints(Op::Quotient(Rounding::TowardZero), &[-7, 2]), Ok(Value::int(-3)));
        assert_eq!(on_ints(Op::Remainder(Rounding::Floor), &[-7, 2]), Ok(Value::int(1)));
        assert_eq!(on_ints(Op::Remainder(Rounding::TowardZero), &[-7, 2]), Ok(Value::int(-1)));
        assert_eq!(on_ints(Op::Div, &[7, 2]), Ok(Value::Float(3.5)));
        assert_eq!(on_ints(Op::Div, &[7, 0]), Err(Fault::DivisionByZero));
        assert_eq!(on_ints(Op::FloatDiv, &[7, 0]), Ok(Value::Float(f64::INFINITY)));
    }

    #[test]
    fn overflow_wraps_or_faults() {
        assert_eq!(on_ints(Op::Wrap(Width::signed(8)), &[128]), Ok(Value::int(-128)));
        assert_eq!(on_ints(Op::Wrap(Width::unsigned(8)), &[-1]), Ok(Value::int(255)));
        assert_eq!(on_ints(Op::Fit(Width::unsigned(8)), &[256]), Err(Fault::Overflow));
        assert_eq!(on_ints(Op::Pow, &[10, 1_000_000]), Ok(Value::Unknown));
    }
}
