//! Built-in functions that have no `Op`. Texts beyond ASCII are left open, since indices differ.

use crate::model::{Build, Computed, MAX_SAFE_INTEGER, Native, Numeral, Op, Shape, Type, Value};

const MAX_LENGTH: usize = 10_000;

macro_rules! native {
    ($name:literal, $result:expr, $run:expr) => {
        Native { name: $name, result: || $result, run: |args| settled($run(args)) }
    };
}

pub static TYPE_OF: Native = native!("typeof", Type::Text, type_of);
/// Takes the class as it is written.
pub static INSTANCE_OF: Native = native!("instanceof", Type::Bool, instance_of);
/// Whether `==` holds where `===` does not.
pub static EQUAL_IF_CONVERTED: Native = native!("equal_if_converted", Type::Bool, converts_to);

/// Stops a run at a number that is not written in plain digits, as `parseInt` needs.
pub static IN_DIGITS: Native = native!("in_digits", Type::Any, in_digits);

/// By their global names.
pub static FUNCTIONS: &[Native] = &[
    native!("isNaN", Type::Bool, |args| converted(args).map(|it| Value::Bool(it.is_nan()))),
    native!("isFinite", Type::Bool, |args| converted(args).map(|it| Value::Bool(it.is_finite()))),
    native!("Number.isNaN", Type::Bool, |args| is_number(args, f64::is_nan)),
    native!("Number.isFinite", Type::Bool, |args| is_number(args, f64::is_finite)),
    native!("Number.isInteger", Type::Bool, |args| is_number(args, |it| it.fract() == 0.0)),
    native!("Number.isSafeInteger", Type::Bool, |args| is_number(args, is_safe_integer)),
    native!("Object.is", Type::Bool, is_same),
    native!("Math.round", Type::Number, |args| math(args, round)),
    native!("Math.sqrt", Type::Float, |args| math(args, f64::sqrt)),
    native!("Math.sin", Type::Float, |args| only_at(args, 0.0, 0)),
    native!("Math.cos", Type::Float, |args| only_at(args, 0.0, 1)),
    native!("Math.tan", Type::Float, |args| only_at(args, 0.0, 0)),
    native!("Math.asin", Type::Float, |args| only_at(args, 0.0, 0)),
    native!("Math.acos", Type::Float, |args| only_at(args, 1.0, 0)),
    native!("Math.exp", Type::Float, |args| only_at(args, 0.0, 1)),
    native!("Math.log", Type::Float, |args| only_at(args, 1.0, 0)),
    native!("Math.sign", Type::Number, |args| math(args, |it| if it == 0.0 {
        it
    } else {
        it.signum()
    })),
];

/// The receiver is the first argument.
pub static METHODS: &[Native] = &[
    native!("charCodeAt", Type::Number, char_code_at),
    native!("charAt", Type::Text, char_at),
    native!("substring", Type::Text, substring),
    native!("indexOf", Type::Number, index_of),
    native!("split", Type::list(Type::Text), split),
    native!("join", Type::Text, join),
    native!("repeat", Type::Text, repeat),
    native!("padStart", Type::Text, |args| padded(args, |text, fill| fill + text)),
    native!("padEnd", Type::Text, |args| padded(args, |text, fill| text.to_owned() + &fill)),
    native!("toFixed", Type::Text, to_fixed),
];

fn settled(result: Option<Value>) -> Computed {
    Ok(result.unwrap_or(Value::Unknown))
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64()
}

fn count(value: &Value) -> Option<usize> {
    usize::try_from(value.as_i64()?).ok().filter(|it| *it <= MAX_LENGTH)
}

fn ascii(value: &Value) -> Option<&str> {
    value.as_text().filter(|text| text.is_ascii())
}

fn string(value: &Value) -> Option<String> {
    Some(Op::ToText.apply_to_doubles(std::slice::from_ref(value)).ok()?.as_text()?.to_owned())
}

fn type_of(args: &[Value]) -> Option<Value> {
    Some(Value::text(match args.first()?.plain() {
        Value::Undefined => "undefined",
        Value::Bool(_) => "boolean",
        Value::Int(_) | Value::Float(_) => "number",
        Value::Text(_) => "string",
        other => super::meaning::type_of(other).unwrap_or("object"),
    }))
}

fn instance_of(args: &[Value]) -> Option<Value> {
    let [value, class] = args else { return None };
    Some(Value::Bool(match (value, class.as_text()?) {
        (Value::Record(of, _), _) if of.home.is_some() || of.build != Build::Literal => {
            return None;
        }
        _ if matches!(value, Value::Named(_)) || super::meaning::lacks_prototype(value) => {
            return None;
        }
        (Value::List(Shape::List, _), "Array") | (Value::List(Shape::Set, _), "Set") => true,
        (_, class) => value.is_compound() && class == "Object",
    }))
}

fn is_same(args: &[Value]) -> Option<Value> {
    let [left, right] = args else { return None };
    let normal = |it: &Value| number(it).map_or(it.plain().clone(), Value::double);
    (!left.is_compound()).then(|| Value::Bool(normal(left) == normal(right)))
}

/// What `Number(value)` gives.
fn converted(args: &[Value]) -> Option<f64> {
    match args.first()?.plain() {
        Value::Undefined => Some(f64::NAN),
        Value::Null => Some(0.0),
        Value::Bool(truth) => Some(f64::from(*truth)),
        Value::Text(text) if text.is_empty() => Some(0.0),
        text @ Value::Text(_) => {
            let parse = Op::Parse(Numeral::Float);
            parse.apply(std::slice::from_ref(text)).map_or(Some(f64::NAN), |it| number(&it))
        }
        other => number(other),
    }
}

fn converts_to(args: &[Value]) -> Option<Value> {
    let [left, right] = args else { return None };
    Some(Value::Bool(match (left.is_absent(), right.is_absent()) {
        (false, false) if type_of(args) == type_of(&args[1..]) => false,
        (false, false) => converted(args)? == converted(&args[1..])?,
        (left, right) => left && right,
    }))
}

fn in_digits(args: &[Value]) -> Option<Value> {
    let number = number(args.first()?)?;
    (number.to_bits() == 0 || (1e-6..1e21).contains(&number.abs())).then_some(Value::Undefined)
}

fn is_number(args: &[Value], test: fn(f64) -> bool) -> Option<Value> {
    Some(Value::Bool(number(args.first()?).is_some_and(test)))
}

fn is_safe_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < MAX_SAFE_INTEGER as f64
}

fn math(args: &[Value], function: fn(f64) -> f64) -> Option<Value> {
    Some(Value::double(function(number(args.first()?)?)))
}

/// Engines may round these functions as they like, but for one argument.
fn only_at(args: &[Value], argument: f64, result: i64) -> Option<Value> {
    (number(args.first()?)?.to_bits() == argument.to_bits()).then(|| Value::int(result))
}

/// Halves go up, also below zero.
fn round(number: f64) -> f64 {
    let below = number.floor();
    (if number - below >= 0.5 { below + 1.0 } else { below }).copysign(number)
}

fn char_code_at(args: &[Value]) -> Option<Value> {
    let [text, at] = args else { return None };
    let unit = text.as_text()?.encode_utf16().nth(count(at)?);
    Some(Value::double(unit.map_or(f64::NAN, f64::from)))
}

fn char_at(args: &[Value]) -> Option<Value> {
    let [text, at] = args else { return None };
    Some(Value::text(ascii(text)?.get(count(at)?..=count(at)?).unwrap_or_default()))
}

fn substring(args: &[Value]) -> Option<Value> {
    let text = ascii(args.first()?)?;
    let position = |at: &Value| Some(at.as_i64()?.clamp(0, text.len() as i64) as usize);
    let (from, to) = (position(args.get(1)?)?, args.get(2).map_or(Some(text.len()), position)?);
    Some(Value::text(&text[from.min(to)..from.max(to)]))
}

fn index_of(args: &[Value]) -> Option<Value> {
    let found = match args {
        [Value::List(Shape::List, items), item] if !item.is_compound() => {
            let equal = items.iter().map(|it| it.equals(item)).collect::<Option<Vec<_>>>()?;
            equal.iter().position(|it| *it)
        }
        [text, part] => ascii(text)?.find(part.as_text()?),
        _ => return None,
    };
    Some(Value::int(found.map_or(-1, |at| at as i64)))
}

fn split(args: &[Value]) -> Option<Value> {
    let [text, separator] = args else { return None };
    Some(Value::list(match separator.as_text()? {
        "" => ascii(text)?.chars().map(|it| Value::text(it.to_string())).collect(),
        separator => text.as_text()?.split(separator).map(Value::text).collect(),
    }))
}

fn join(args: &[Value]) -> Option<Value> {
    let Value::List(Shape::List, items) = args.first()? else { return None };
    let texts =
        items.iter().map(|it| if it.is_absent() { Some(String::new()) } else { string(it) });
    let separator = args.get(1).map_or(Some(","), Value::as_text)?;
    Some(Value::text(texts.collect::<Option<Vec<_>>>()?.join(separator)))
}

fn repeat(args: &[Value]) -> Option<Value> {
    let (text, times) = (args.first()?.as_text()?, count(args.get(1)?)?);
    (text.len() * times <= MAX_LENGTH).then(|| Value::text(text.repeat(times)))
}

fn padded(args: &[Value], join: fn(&str, String) -> String) -> Option<Value> {
    let (text, fill) = (ascii(args.first()?)?, args.get(2).map_or(Some(" "), ascii)?);
    let missing = count(args.get(1)?)?.saturating_sub(text.len());
    Some(Value::text(join(text, fill.chars().cycle().take(missing).collect())))
}

fn to_fixed(args: &[Value]) -> Option<Value> {
    let number = number(args.first()?).filter(|it| it.abs() < 1e15)? + 0.0;
    let places = args.get(1).map_or(Some(0), count).filter(|it| *it <= 20)?;
    // An exact half goes away from zero, where Rust would pick the even digit.
    let is_half = (number * 2f64.powi(places as i32)).fract().abs() == 0.5;
    let nudged = if number > 0.0 { number.next_up() } else { number.next_down() };
    let is_coarse = is_half && (nudged - number).abs() >= 10f64.powi(-(places as i32) - 1);
    (!is_coarse).then(|| Value::text(format!("{:.places$}", if is_half { nudged } else { number })))
}
