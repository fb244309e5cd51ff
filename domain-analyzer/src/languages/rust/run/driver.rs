// Calls a function for each case that is asked for, and writes a line of JSON for each outcome.
// This is no module of Fencepost: it is built into the user's crate, which may be of any edition
// and may lack `std`.

extern crate std;

use self::std::io::{Read, Write};
use self::std::prelude::v1::*;
use self::std::{borrow, collections, env, format, fs, io, panic, path, process, rc, sync};

const MAX_SIZE: usize = 2000;

pub enum Encoded {
    Json(String),
    /// The number and the name of an enum, and the name of a variant.
    Member(usize, &'static str, &'static str),
}

pub trait Encode {
    fn fencepost_encoded(&self) -> Encoded;
}

/// A method call on a reference to this finds `Known` if it can, and else `Unknown`.
pub struct Any<'a, T: ?Sized>(pub &'a T);

pub trait Known {
    fn fencepost_encode(&self) -> Encoded;
}

pub trait Unknown {
    fn fencepost_encode(&self) -> Encoded;
}

impl<'a, T: Encode + ?Sized> Known for Any<'a, T> {
    fn fencepost_encode(&self) -> Encoded {
        self.0.fencepost_encoded()
    }
}

impl<'a, 'b, T: ?Sized> Unknown for &'b Any<'a, T> {
    fn fencepost_encode(&self) -> Encoded {
        text("other", std::any::type_name::<T>())
    }
}

macro_rules! fencepost_encode {
    ($value:expr) => {
        (&driver::Any(&$value)).fencepost_encode()
    };
}

macro_rules! fencepost_value {
    ($call:expr) => {{
        let outcome = driver::returned(fencepost_encode!($call));
        outcome
    }};
}

macro_rules! fencepost_result {
    ($call:expr) => {{
        let outcome = match $call {
            Ok(value) => driver::returned(fencepost_encode!(value)),
            Err(error) => driver::refused(fencepost_encode!(error)),
        };
        outcome
    }};
}

macro_rules! encode {
    ($([$($generics:tt)*] $ty:ty),+ => |$it:ident| $body:expr) => {$(
        impl<$($generics)*> Encode for $ty {
            fn fencepost_encoded(&self) -> Encoded {
                let $it = self;
                $body
            }
        }
    )+};
}

encode!([] bool => |it| Encoded::Json(format!("[\"plain\",{}]", it)));
encode!([] () => |_it| Encoded::Json("[\"plain\",null]".into()));
encode!([] char => |it| text("char", &it.to_string()));
encode!([] str, [] String => |it| text("plain", it));
encode!([] i8, [] i16, [] i32, [] i64, [] i128, [] isize => |it| text("int", &it.to_string()));
encode!([] u8, [] u16, [] u32, [] u64, [] u128, [] usize => |it| text("int", &it.to_string()));
encode!([] f32, [] f64 => |it| text("float", &format!("{:?}", it)));
encode!(
    ['a, T: Encode + ?Sized] &'a T, ['a, T: Encode + ?Sized] &'a mut T,
    [T: Encode + ?Sized] Box<T>, [T: Encode + ?Sized] rc::Rc<T>, [T: Encode + ?Sized] sync::Arc<T>,
    ['a, T: Encode + ToOwned + ?Sized] borrow::Cow<'a, T> => |it| T::fencepost_encoded(it)
);
encode!([T: Encode] Option<T> => |it| it.as_ref().map_or(().fencepost_encoded(), T::fencepost_encoded));
encode!(
    [T: Encode] [T], [T: Encode] Vec<T>, [T: Encode, const N: usize] [T; N],
    [T: Encode] collections::VecDeque<T> => |it| items("list", it.iter().map(json).collect())
);
encode!(
    [T: Encode, S] collections::HashSet<T, S>, [T: Encode] collections::BTreeSet<T>
    => |it| items("set", it.iter().map(json).collect())
);
encode!(
    [K: Encode, V: Encode, S] collections::HashMap<K, V, S>, [K: Encode, V: Encode] collections::BTreeMap<K, V>
    => |it| {
        let mut entries: Vec<_> = it.iter().map(|(k, v)| format!("{},{}", json(k), json(v))).collect();
        entries.sort();
        items("dict", entries)
    }
);
encode!([A: Encode, B: Encode] (A, B) => |it| tuple(&[json(&it.0), json(&it.1)]));
encode!([A: Encode, B: Encode, C: Encode] (A, B, C) => |it| tuple(&[json(&it.0), json(&it.1), json(&it.2)]));
encode!(
    [A: Encode, B: Encode, C: Encode, D: Encode] (A, B, C, D)
    => |it| tuple(&[json(&it.0), json(&it.1), json(&it.2), json(&it.3)])
);

impl Encoded {
    fn json(&self) -> String {
        match *self {
            Encoded::Json(ref json) => json.clone(),
            Encoded::Member(number, of, name) => {
                format!("[\"member\",\"{}\",\"{}\",\"{}\"]", number, of, name)
            }
        }
    }
}

fn json<T: Encode>(value: &T) -> String {
    value.fencepost_encoded().json()
}

fn quoted(text: &str) -> String {
    let escape = |it: char| match it {
        '\0'..='\x1f' | '"' | '\\' => format!("\\u{:04x}", it as u32),
        _ => it.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn text(kind: &str, content: &str) -> Encoded {
    match content.len() > MAX_SIZE {
        true => text("other", "very large value"),
        false => Encoded::Json(format!("[\"{}\",{}]", kind, quoted(content))),
    }
}

fn items(kind: &str, mut parts: Vec<String>) -> Encoded {
    parts.insert(0, quoted(kind));
    match parts.len() > MAX_SIZE {
        true => text("other", "very large value"),
        false => Encoded::Json(format!("[{}]", parts.join(","))),
    }
}

fn tuple(parts: &[String]) -> Encoded {
    let fields: Vec<_> =
        parts.iter().enumerate().map(|(at, it)| format!("\"{}\":{}", at, it)).collect();
    Encoded::Json(format!("[\"record\",{{{}}}]", fields.join(",")))
}

pub fn object(number: usize, name: &str, fields: &[(&str, Encoded)]) -> Encoded {
    let fields: Vec<_> = fields.iter().map(|it| format!("\"{}\":{}", it.0, it.1.json())).collect();
    Encoded::Json(format!("[\"object\",\"{}\",\"{}\",{{{}}}]", number, name, fields.join(",")))
}

pub fn returned(value: Encoded) -> String {
    format!("\"returns\":{}", value.json())
}

pub fn refused(error: Encoded) -> String {
    match error {
        Encoded::Member(_, of, name) => format!("\"raises\":[\"Err\",\"{}::{}\"]", of, name),
        Encoded::Json(_) => "\"raises\":[\"Err\",\"\"]".into(),
    }
}

/// Whether the project's own code asks for a panic at this place.
fn is_deliberate(place: &panic::Location) -> Option<bool> {
    let source = path::PathBuf::from(env::var_os("FENCEPOST_SOURCE")?);
    let file = source.ancestors().map(|it| it.join(place.file())).find(|it| it.is_file())?;
    let text = fs::read_to_string(&file).ok()?;
    let line = text.lines().nth(place.line() as usize - 1)?;
    // The compiler counts a tab as one column or as four, depending on its version.
    let asks = |line: String| {
        let rest: String = line.chars().skip(place.column() as usize - 1).collect();
        let word =
            rest.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)).next().unwrap_or("");
        let is_macro = rest[word.len()..].starts_with('!') && !rest[word.len()..].starts_with("!=");
        word == "expect" || is_macro && !["", "unreachable", "todo", "vec"].contains(&word)
    };
    let is_own = file.starts_with(env::var_os("FENCEPOST_ROOT")?);
    Some(is_own && (asks(line.into()) || asks(line.replace('\t', "    "))))
}

pub fn run(calls: &[fn() -> String]) {
    let mut numbers = String::new();
    io::stdin().read_to_string(&mut numbers).unwrap();
    let path = env::var_os("FENCEPOST_ANSWERS").unwrap();
    let mut answers = fs::OpenOptions::new().append(true).open(path).unwrap();
    let mut answer =
        |outcome: &str| answers.write_all(format!("{{{}}}\n", outcome).as_bytes()).unwrap();
    let last_panic = sync::Arc::new(sync::Mutex::new(String::new()));
    let noted = last_panic.clone();
    panic::set_hook(Box::new(move |info| {
        let message: String =
            info.to_string().lines().last().unwrap_or("").chars().take(200).collect();
        *noted.lock().unwrap() = match info.location().and_then(is_deliberate) {
            Some(true) => "\"raises\":[\"panic\",\"\"]".into(),
            _ => format!("\"fails\":{}", quoted(&format!("a panic: {}", message))),
        };
    }));
    answer("\"returns\":null");
    for number in numbers.split_whitespace() {
        let outcome = panic::catch_unwind(calls[number.parse::<usize>().unwrap()]);
        answer(&outcome.unwrap_or_else(|_| last_panic.lock().unwrap().clone()));
    }
    process::exit(0);
}
