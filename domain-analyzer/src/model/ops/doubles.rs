//! Operations where every number is a double, as in JavaScript. A whole one is kept as an `Int`.

use super::{Cmp, Computed, Numeral, Op, Rounding};
use crate::model::{MAX_SAFE_INTEGER, Value};

impl Value {
    pub fn double(number: f64) -> Self {
        let is_whole = number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64;
        if is_whole && !is_minus_zero(number) {
            Self::int(number as i64)
        } else {
            Self::Float(number)
        }
    }
}

impl Op {
    pub fn apply_to_doubles(&self, args: &[Value]) -> Computed {
        use Op::*;
        let has = |test: fn(&Value) -> bool| args.iter().any(|it| test(it.plain()));
        let numbers: Option<Vec<f64>> = args.iter().map(Value::as_f64).collect();
        if differs_in_javascript(self, args) {
            return Ok(Value::Unknown);
        }
        let number = match (self, numbers.as_deref().unwrap_or_default()) {
            (Add, [x, y]) => x + y,
            (Sub, [x, y]) => x - y,
            (Mul, [x, y]) => x * y,
            (Pow, [x, 2.0]) => x * x,
            (FloatDiv, [x, y]) => x / y,
            (Remainder(Rounding::TowardZero), [x, y]) => x % y,
            (Neg, [x]) => -x,
            (ToInt(Rounding::Floor), [x]) => x.floor(),
            (ToInt(Rounding::Ceiling), [x]) => x.ceil(),
            (ToInt(Rounding::TowardZero), [x]) => x.trunc(),
            (Min | Max, all) if all.iter().any(|it| it.is_nan()) => f64::NAN,
            (Min, all @ [_, _, ..]) => {
                all.iter().copied().min_by(f64::total_cmp).unwrap_or_default()
            }
            (Max, all @ [_, _, ..]) => {
                all.iter().copied().max_by(f64::total_cmp).unwrap_or_default()
            }
            (Wrap(_), [x]) if !x.is_finite() => 0.0,
            (Parses(_), [x]) if x.is_finite() => return Ok(Value::Bool(true)),
            (ToText, _) => return Ok(joined(args)),
            (Add, _) if has(|it| matches!(it, Value::Text(_))) => return Ok(joined(args)),
            (Add | Mul, _) => return Ok(Value::Unknown),
            (Compare(cmp @ (Cmp::Eq | Cmp::Ne)), _)
                if has(|it| matches!(it, Value::Bool(_))) && has(|it| it.as_f64().is_some()) =>
            {
                return Ok(Value::Bool(*cmp == Cmp::Ne));
            }
            _ => {
                let result = self.apply(args)?;
                return Ok(if let Value::Float(it) = result { Value::double(it) } else { result });
            }
        };
        Ok(Value::double(number))
    }
}

/// Whether the operation that other languages have would give another result.
fn differs_in_javascript(op: &Op, args: &[Value]) -> bool {
    let has_text =
        |test: fn(char) -> bool| args.iter().filter_map(Value::as_text).any(|it| it.contains(test));
    let is_minus_nought =
        |text: &str| text.starts_with('-') && text[1..].bytes().all(|it| it == b'0');
    match (op, args) {
        // A key is taken for its text.
        (Op::Contains | Op::Index(_), [Value::Map(entries), key]) => {
            let (key, is_text) = (key.plain(), |it: &Value| it.as_text().is_some());
            let is_converted = |(own, _): &(Value, Value)| {
                is_text(own) != is_text(key) && own.plain().unquoted() == key.unquoted()
            };
            key.as_text().is_some_and(is_inherited) || entries.iter().any(is_converted)
        }
        (Op::Min | Op::Max, [Value::List(_, all)]) => {
            all.iter().any(|it| it.as_f64().is_none_or(|it| it.is_nan() || is_minus_zero(it)))
        }
        (Op::Min | Op::Max, _) => args.iter().any(|it| it.as_text().is_some()),
        (Op::Contains, [_, item]) => item.is_compound() || item.as_f64().is_some_and(f64::is_nan),
        (Op::Compare(_), [a, b]) if a.is_compound() && b.is_compound() => true,
        // Texts are made of UTF-16 units, and only ASCII letters are the other case of ASCII ones.
        (Op::Compare(cmp), _) => cmp.is_ordering() && has_text(|it| it.len_utf16() > 1),
        (Op::Matches(_), _) => has_text(|it| it.len_utf16() > 1 || "\u{17f}\u{212a}".contains(it)),
        (Op::Slice(_), _) => args.contains(&Value::Null),
        (Op::Pow, [_, power]) => power.as_f64().is_some_and(|it| !it.is_finite()),
        (Op::Parse(Numeral::Int), [Value::Text(text)]) => is_minus_nought(text),
        _ => false,
    }
}

/// What every object has from its prototype.
pub fn is_inherited(name: &str) -> bool {
    let names = "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString \
        toString valueOf";
    name.starts_with("__") && name.ends_with("__") || names.split(' ').any(|it| it == name)
}

fn is_minus_zero(number: f64) -> bool {
    number == 0.0 && number.is_sign_negative()
}

/// The texts of some values, one after the other.
fn joined(values: &[Value]) -> Value {
    let text = |value: &Value| match value.plain() {
        Value::Float(0.0) => Some("0".to_owned()),
        // Beyond these, a number is written with an exponent.
        Value::Float(it) if it.is_finite() => {
            (1e-6..1e21).contains(&it.abs()).then(|| it.to_string())
        }
        Value::Named(_) => None,
        plain => (!plain.is_compound() && plain.is_known()).then(|| plain.unquoted()),
    };
    let text = values.iter().map(text).collect::<Option<String>>();
    text.filter(|it| it.len() <= super::MAX_ITEMS).map_or(Value::Unknown, Value::text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_those_of_doubles() {
        let on = |op: Op, args: &[i64]| {
            let args: Vec<_> = args.iter().copied().map(Value::int).collect();
            op.apply_to_doubles(&args).unwrap().to_string()
        };
        assert_eq!(on(Op::FloatDiv, &[10, 2]), "5");
        assert_eq!(on(Op::Remainder(Rounding::TowardZero), &[-5, 5]), "-0.0");
        assert_eq!(on(Op::Remainder(Rounding::TowardZero), &[5, 0]), "NaN");
        assert_eq!(on(Op::Add, &[1 << 53, 1]), "9007199254740992");
        assert_eq!(
            joined(&[Value::text("a"), Value::Float(0.5), Value::Null]),
            Value::text("a0.5null")
        );
    }
}
