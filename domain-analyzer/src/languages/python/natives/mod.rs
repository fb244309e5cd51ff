//! Python's pure built-in functions and methods that have no operation of their own.
//!
//! Each answers `None` for arguments whose result it does not know for certain.

/// Defines a native from its name, its result's type and a function that may give no answer.
macro_rules! native {
    ($name:literal, $result:expr, $run:expr) => {
        crate::model::Native {
            name: $name,
            result: || $result,
            run: |args| {
                let run: fn(&[crate::model::Value]) -> crate::languages::python::natives::Answer =
                    $run;
                run(args).unwrap_or(Ok(crate::model::Value::Unknown))
            },
        }
    };
}

mod collections;
mod formats;
mod numbers;
pub mod regex;
mod texts;
mod times;

pub use collections::*;
pub use formats::*;
pub use numbers::ROUND_TO_PLACES;

use crate::model::{Computed, Native, Type, Value};

pub type Answer = Option<Computed>;

/// By its full name: `round`, `math.sqrt`.
pub fn function(name: &str) -> Option<&'static Native> {
    let named = [&LIST, &SET, &DICT, &SORTED, &REPR, &FORMAT];
    let listed = [numbers::FUNCTIONS, collections::FUNCTIONS, texts::FUNCTIONS, times::FUNCTIONS];
    named.into_iter().chain(listed.into_iter().flatten()).find(|it| it.name == name)
}

/// The method of this name, unless a receiver of this type may have another by the same name.
pub fn method(name: &str, receiver: &Type) -> Option<&'static Native> {
    let methods = match receiver {
        Type::Text => texts::METHODS,
        Type::Any if name == "bit_length" || name == "is_integer" => numbers::METHODS,
        // Threads join too, and shapes translate.
        Type::Any if name != "join" && name != "translate" => texts::METHODS,
        Type::List(..) => collections::METHODS,
        Type::Time(_) => times::METHODS,
        Type::Int(_) | Type::Float | Type::Decimal(_) | Type::Number => numbers::METHODS,
        _ => &[],
    };
    methods.iter().find(|it| it.name.rsplit('.').next() == Some(name))
}

/// An attribute of a date, a time or a duration.
pub fn time_field(name: &str) -> Option<&'static Native> {
    times::FIELDS.iter().find(|it| it.name == name)
}

/// The value of a constant of the standard library.
pub fn constant(name: &str) -> Option<Value> {
    let (lower, upper) = ("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    Some(match name {
        "math.pi" => Value::Float(std::f64::consts::PI),
        "math.tau" => Value::Float(std::f64::consts::TAU),
        "math.e" => Value::Float(std::f64::consts::E),
        "math.inf" => Value::Float(f64::INFINITY),
        "math.nan" => Value::Float(f64::NAN),
        "string.digits" => Value::text("0123456789"),
        "string.octdigits" => Value::text("01234567"),
        "string.hexdigits" => Value::text("0123456789abcdefABCDEF"),
        "string.ascii_lowercase" => Value::text(lower),
        "string.ascii_uppercase" => Value::text(upper),
        "string.ascii_letters" => Value::text([lower, upper].concat()),
        "string.whitespace" => Value::text(" \t\n\r\x0b\x0c"),
        "string.punctuation" => Value::text(r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##),
        "datetime.MINYEAR" => Value::int(1),
        "datetime.MAXYEAR" => Value::int(9999),
        _ => return None,
    })
}

/// What a run takes for true of the Python that runs the tests. No finding rests on it.
pub fn of_the_runtime(name: &str) -> Option<Value> {
    Some(match name {
        "sys.version_info" => {
            let rest = std::iter::repeat_n(Value::Unknown, 4);
            collections::tuple(std::iter::once(Value::int(3)).chain(rest).collect())
        }
        "sys.version_info.major" => Value::int(3),
        "six.PY2" | "six.PY3" => Value::Bool(name == "six.PY3"),
        "six.text_type" => Value::named(None, "str"),
        "six.binary_type" => Value::named(None, "bytes"),
        "six.string_types" => collections::tuple(vec![Value::named(None, "str")]),
        "six.integer_types" => collections::tuple(vec![Value::named(None, "int")]),
        "sys.maxsize" => Value::int(i64::MAX),
        "os.sep" | "os.path.sep" if cfg!(unix) => Value::text("/"),
        "os.altsep" | "os.path.altsep" if cfg!(unix) => Value::Null,
        "os.linesep" if cfg!(unix) => Value::text("\n"),
        "os.pathsep" if cfg!(unix) => Value::text(":"),
        "os.curdir" | "os.path.curdir" => Value::text("."),
        "os.pardir" | "os.path.pardir" => Value::text(".."),
        "typing.TYPE_CHECKING" => Value::Bool(false),
        "codecs.BOM_UTF8" => Value::Bytes("\u{ef}\u{bb}\u{bf}".into()),
        "codecs.BOM_UTF16_LE" => Value::Bytes("\u{ff}\u{fe}".into()),
        "codecs.BOM_UTF16_BE" => Value::Bytes("\u{fe}\u{ff}".into()),
        "codecs.BOM_UTF32_LE" => Value::Bytes("\u{ff}\u{fe}\0\0".into()),
        "codecs.BOM_UTF32_BE" => Value::Bytes("\0\0\u{fe}\u{ff}".into()),
        "logging.CRITICAL" => Value::int(50),
        "logging.DEBUG" => Value::int(10),
        "logging.INFO" => Value::int(20),
        "logging.WARNING" => Value::int(30),
        "logging.ERROR" => Value::int(40),
        _ => regex::flag(name.strip_prefix("re.")?)?,
    })
}

fn answer(value: Value) -> Answer {
    Some(Ok(value))
}

fn text(text: impl Into<std::sync::Arc<str>>) -> Answer {
    answer(Value::text(text))
}
