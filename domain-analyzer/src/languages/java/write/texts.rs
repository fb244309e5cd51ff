//! Plain values as text: in a string literal, and as the cells of a `@CsvSource`.

use crate::languages::java::natives::shortest;
use crate::languages::java::types::{Primitive, Ty};
use crate::model::*;

/// A limit of JUnit's CSV reader.
const MAX_CELL_BYTES: usize = 200;

/// The text from which JUnit makes a value of this type.
pub fn plain(value: &Value, ty: &Ty) -> Option<String> {
    let number = || value.as_num().filter(|_| !matches!(value, Value::Time(..)));
    match (ty.unboxed(), value) {
        (Some(Primitive::Boolean), _) => Some(value.as_bool()?.to_string()),
        (Some(Primitive::Char), Value::Char(_) | Value::Text(_)) => {
            Some(value.unquoted()).filter(|it| it.encode_utf16().count() == 1)
        }
        (Some(Primitive::Char), _) => {
            plain(&Type::Char.value_at(&number()?), ty).filter(|_| value.as_i64().is_some())
        }
        (Some(Primitive::Double), _) => Some(Value::Float(value.as_f64()?).to_string()),
        (Some(Primitive::Float), _) => {
            let float = Value::Float(value.as_f64()?);
            (shortest(value.as_f64()? as f32) == float).then(|| float.to_string())
        }
        (Some(whole), _) => {
            let number = number().filter(Num::is_whole)?;
            Some(Op::Fit(whole.width()?).apply(&[Value::Int(number)]).ok()?.to_string())
        }
        (None, Value::Time(TimeKind::Date, _)) if ty.is("LocalDate") => {
            value.as_date().filter(|it| it.year() > 0).map(|it| it.to_string())
        }
        (None, Value::Decimal(number, places)) if ty.is("BigDecimal") => {
            Some(number.with_places(number.places()?.max(*places)))
        }
        (None, _) if ty.is("BigDecimal") => {
            number().filter(|it| it.places().is_some()).map(|it| it.to_string())
        }
        (None, Value::Member(..) | Value::Text(_)) => {
            let fits = ty.is_text() || ty.takes_anything() && value.as_text().is_some();
            Some(value.unquoted())
                .filter(|it| fits || ty.as_enum().is_some_and(|class| class.has_constant(it)))
        }
        _ => None,
    }
}

/// `None` for a value that needs code.
pub fn cell(value: &Value, ty: &Ty) -> Option<String> {
    let is_scalar = ty.unboxed().is_some()
        || ty.as_enum().is_some()
        || ["String", "CharSequence", "BigDecimal", "LocalDate"].contains(&ty.jdk_name());
    if value.is_absent() || !is_scalar {
        return is_scalar.then(String::new);
    }
    let text = plain(value, ty)
        .filter(|it| it.len() <= MAX_CELL_BYTES && !it.contains(char::is_control))?;
    let is_bare = !text.is_empty()
        && text.trim() == text
        && !text.starts_with(['\'', '#'])
        && !text.contains('|');
    Some(if is_bare { text } else { format!("'{}'", text.replace('\'', "''")) })
}

pub fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text, '"'))
}

/// In ASCII, since the compiler may read the file in any encoding.
pub fn escaped(text: &str, quote: char) -> String {
    let escape = |character: char| match character {
        '\n' => r"\n".into(),
        '\r' => r"\r".into(),
        '\t' => r"\t".into(),
        _ if character == quote || character == '\\' => format!(r"\{character}"),
        ' '..='~' => character.to_string(),
        _ => character
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!(r"\u{unit:04x}"))
            .collect(),
    };
    text.chars().map(escape).collect()
}
