//! The methods of the JDK that a run knows.

use std::sync::Arc;

use crate::model::Value::{Bool, Int, List, Map, Null, Text};
use crate::model::*;

pub fn of_call(name: &str, operands: &[Value]) -> Option<Meaning> {
    let changed =
        || changed(name, operands).map(|(contents, result)| Meaning::Changes { contents, result });
    computed(name, operands).map(Meaning::Gives).or_else(changed)
}

/// An object of the JDK, with one value for all its state.
pub fn jdk_object(class: &str, state: Value) -> Value {
    let fields = vec![Field {
        source: FieldSource::Initial(Value::Unknown),
        ..Field::new("state", Type::Any)
    }];
    Value::Record(
        Arc::new(RecordType { fields, ..RecordType::named(class.into(), None) }),
        Arc::new(vec![state]),
    )
}

/// The simple name of such an object's class, and its state.
pub fn jdk_state(object: &Value) -> Option<(&str, &Value)> {
    let Value::Record(of, state) = object else { return None };
    Some((of.name.rsplit('.').next()?, state.first().filter(|_| of.home.is_none())?))
}

pub fn text_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, it| hash.wrapping_mul(31).wrapping_add(it.into()))
}

pub fn computed(name: &str, operands: &[Value]) -> Option<Value> {
    let int = |whole: i32| Value::int(whole.into());
    Some(match (name, operands) {
        ("equals", [text @ Text(_), other]) if other.is_known() => Bool(text == other),
        ("compareTo", [Text(a), Text(b)]) => {
            let mut pairs = a.encode_utf16().zip(b.encode_utf16());
            let lengths = || Unit::Utf16.count(a) as i32 - Unit::Utf16.count(b) as i32;
            int(pairs
                .find(|(a, b)| a != b)
                .map_or_else(lengths, |(a, b)| i32::from(a) - i32::from(b)))
        }
        ("hashCode", [Text(text)]) => int(text_hash(text)),
        ("indexOf", [Text(text), part @ (Text(_) | Value::Char(_)), from]) if text.is_ascii() => {
            let from = from.as_i64()?.clamp(0, text.len() as i64) as usize;
            int(text[from..].find(&part.unquoted()).map_or(-1, |at| (from + at) as i32))
        }
        ("repeat", [Text(_), count]) if count.as_i64()? >= 0 => Op::Mul.apply(operands).ok()?,
        ("split", [Text(text), Text(pattern)]) => {
            let separator = match pattern.as_bytes() {
                [b'\\', mark] if mark.is_ascii_punctuation() => *mark,
                [mark] if !br".$|()[{^?*+\".contains(mark) => *mark,
                _ => return None,
            };
            let kept = text.trim_end_matches(char::from(separator));
            let parts =
                kept.split(char::from(separator)).filter(|_| text.is_empty() || !kept.is_empty());
            Value::list(parts.map(Value::text).collect())
        }
        ("StringBuilder.new", [text @ Text(_)]) => jdk_object("StringBuilder", text.clone()),
        ("StringBuilder.toString", [builder]) => jdk_state(builder)?.1.clone(),
        ("Integer.numberOfLeadingZeros", [Int(it)]) => {
            int((it.to_i64()? as i32).leading_zeros() as i32)
        }
        ("Integer.numberOfTrailingZeros", [Int(it)]) => {
            int((it.to_i64()? as i32).trailing_zeros() as i32)
        }
        ("Integer.bitCount", [Int(it)]) => int((it.to_i64()? as i32).count_ones() as i32),
        ("Integer.toHexString", [Int(it)]) => Value::text(format!("{:x}", it.to_i64()? as i32)),
        ("Long.numberOfLeadingZeros", [Int(it)]) => int(it.to_i64()?.leading_zeros() as i32),
        ("Long.numberOfTrailingZeros", [Int(it)]) => int(it.to_i64()?.trailing_zeros() as i32),
        ("Long.bitCount", [Int(it)]) => int(it.to_i64()?.count_ones() as i32),
        ("Objects.checkIndex", [at @ Int(_), length])
            if (0..length.as_i64()?).contains(&at.as_i64()?) =>
        {
            at.clone()
        }
        ("Arrays.copyOf", [List(_, items), length, zero]) => {
            let length = usize::try_from(length.as_i64()?).ok().filter(|it| *it <= MAX_ITEMS)?;
            Value::list(items.iter().chain(std::iter::repeat(zero)).take(length).cloned().collect())
        }
        _ => return None,
    })
}

/// The new contents of the first operand, and the result.
fn changed(name: &str, operands: &[Value]) -> Option<(Value, Value)> {
    let (whole, args) = operands.split_first()?;
    let position = |it: &Value| usize::try_from(it.as_i64()?).ok();
    let is_key = |it: &Value| matches!(it, Text(_) | Int(_) | Value::Char(_) | Value::Member(..));
    if let Map(entries) = whole {
        let (mut entries, key) = (entries.to_vec(), args.first().filter(|it| is_key(it))?);
        let old =
            entries.iter().position(|it| it.0 == *key).map_or(Null, |at| entries.remove(at).1);
        match (name, args) {
            ("Map.put", [_, value]) if *value != Null => entries.push((key.clone(), value.clone())),
            ("Map.remove", [_]) => {}
            _ => return None,
        }
        return Some((Map(Arc::new(entries)), old));
    }
    let List(shape, items) = whole else { return None };
    let mut items = items.to_vec();
    let result = match (name, args) {
        ("List.set", [at, item]) => std::mem::replace(items.get_mut(position(at)?)?, item.clone()),
        ("List.remove", [at]) => items.remove(position(at).filter(|it| *it < items.len())?),
        ("List.clear" | "Set.clear", []) => {
            items.clear();
            Value::Undefined
        }
        ("Set.add", [item]) if is_key(item) => {
            let is_new = !items.contains(item);
            items.extend(is_new.then(|| item.clone()));
            Bool(is_new)
        }
        ("Arrays.fill", [item]) => {
            items.fill(item.clone());
            Value::Undefined
        }
        ("System.arraycopy", [to, List(_, source), from, count]) => {
            let part = source.get(position(from)?..)?.get(..position(count)?)?;
            items.get_mut(position(to)?..)?.get_mut(..part.len())?.clone_from_slice(part);
            Value::Undefined
        }
        _ => return None,
    };
    Some((List(*shape, Arc::new(items)), result))
}
