//! The classes of values: `type`, `isinstance`, `callable`, and what built-in values have.

use super::lineage::{Lineage, TUPLE};
use super::{Asker, is_special, lists};
use crate::files::Sources;
use crate::languages::python::names::{Names, Symbol};
use crate::languages::python::{errors, library, natives};
use crate::model::*;

const SEQUENCE: &str = "Iterable Sized Container Collection Sequence";
/// Classes of the library, and the short names of those that they count as.
const CLASSES: &[(&str, &[&str])] = &[
    ("bool", &["int Number Real Rational Integral Hashable"]),
    ("int", &["Number Real Rational Integral Hashable"]),
    ("float", &["Number Real Hashable"]),
    ("str", &[SEQUENCE, "Hashable"]),
    ("bytes", &[SEQUENCE, "Hashable"]),
    ("tuple", &[SEQUENCE, "Hashable"]),
    ("range", &[SEQUENCE, "Hashable"]),
    (TUPLE, &[SEQUENCE, "tuple Hashable"]),
    ("list", &[SEQUENCE, "MutableSequence"]),
    ("collections.deque", &[SEQUENCE, "MutableSequence"]),
    ("dict", &["Iterable Sized Container Collection Mapping MutableMapping"]),
    ("decimal.Decimal", &["Number Hashable"]),
    ("datetime.date", &["Hashable"]),
    ("datetime.time", &["Hashable"]),
    ("datetime.timedelta", &["Hashable"]),
    ("types.NoneType", &["Hashable"]),
    ("types.FunctionType", &["Callable Hashable"]),
    ("types.SimpleNamespace", &[]),
    ("type", &["Callable Hashable"]),
    ("object", &["Hashable"]),
    ("abc.ABC", &[]),
    ("enum.Enum", &[]),
    ("enum.IntEnum", &["Enum int Number Real Rational Integral"]),
];
/// More classes of which no value of a run is an instance, unless its class says so.
const OTHERS: &str = "bytearray memoryview complex set frozenset slice property datetime.datetime \
    datetime.tzinfo fractions.Fraction pathlib.Path pathlib.PurePath uuid.UUID io.IOBase \
    io.TextIOBase io.BytesIO types.ModuleType types.MethodType types.GeneratorType numbers.Number \
    numbers.Real numbers.Rational numbers.Integral collections.abc.Hashable \
    collections.abc.Callable os.PathLike";
/// Classes that count as theirs whatever has a method.
const PROTOCOLS: &[(&str, &str)] = &[
    ("Iterable", "__iter__"),
    ("Iterator", "__next__"),
    ("Sized", "__len__"),
    ("Container", "__contains__"),
    ("Collection", "__contains__"),
    ("Callable", "__call__"),
    ("Hashable", "__class__"),
    ("PathLike", "__fspath__"),
];
const OF_NUMBERS: &str = "as_integer_ratio conjugate imag is_integer real";
const OF_INTEGERS: &str = "bit_count bit_length denominator from_bytes numerator to_bytes";
const OF_TEXTS: &str = "capitalize center count endswith expandtabs find index isalnum isalpha \
    isascii isdigit islower isspace istitle isupper join ljust lower lstrip maketrans partition \
    removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines \
    startswith strip swapcase title translate upper zfill";
const OF_SETS: &str =
    "copy difference intersection isdisjoint issubset issuperset symmetric_difference union";
const CHANGE_SETS: &str = "add clear difference_update discard intersection_update pop remove \
    symmetric_difference_update update";
const OF_CONTAINERS: &str = "__iter__ __getitem__ __len__ __contains__";

/// A class or a function of the library as a value. Any other name may stand for anything.
pub fn external(sources: &Sources, name: &str) -> Option<Value> {
    let name = library::usual_name(name);
    let is_known = is_class(&name)
        || natives::function(&name).is_some()
        || lists("NotImplemented Ellipsis getattr isinstance callable dict.fromkeys", &name)
        || name.strip_prefix("str.").is_some_and(|it| lists(OF_TEXTS, it))
        || library::callable(sources, &name).is_some();
    is_known.then(|| Value::named(None, name))
}

fn is_class(name: &str) -> bool {
    CLASSES.iter().any(|it| it.0 == name)
        || lists(OTHERS, name)
        || errors::is_built_in(name)
        || library::is_class(name)
}

/// Whether a value that has no class of the project has an attribute.
pub fn has_attribute(value: &Value, name: &str) -> Option<bool> {
    let words: &[&str] = match value {
        Value::Null => &[],
        Value::Bool(_) | Value::Int(_) if name == "is_integer" => return None,
        Value::Bool(_) | Value::Int(_) => &[OF_NUMBERS, OF_INTEGERS],
        Value::Float(_) => &[OF_NUMBERS, "fromhex hex"],
        Value::Text(_) => &[
            OF_TEXTS,
            OF_CONTAINERS,
            "casefold encode format format_map isdecimal isidentifier isnumeric isprintable",
        ],
        Value::Bytes(_) => &[OF_TEXTS, OF_CONTAINERS, "decode fromhex hex"],
        Value::List(Shape::Tuple, _) => &[OF_CONTAINERS, "count index"],
        Value::List(Shape::List, _) => &[
            OF_CONTAINERS,
            "append clear copy count extend index insert pop remove reverse sort __setitem__ __delitem__",
        ],
        Value::Map(_) => &[
            OF_CONTAINERS,
            "clear copy fromkeys get items keys pop popitem setdefault update values __setitem__ __delitem__",
        ],
        // It may stand for a frozenset, which lacks the others.
        Value::List(Shape::Set, _) if lists(OF_SETS, name) => return Some(true),
        Value::List(Shape::Set, _) => {
            return (!is_special(name) && !lists(CHANGE_SETS, name)).then_some(false);
        }
        Value::Record(of, _) if of.build == Build::Literal && of.home.is_none() => &[],
        _ if value.internal_kind() == Some("iterator") => return (name == "keys").then_some(false),
        _ if value.is_stub(Value::STUB) => &[],
        _ => return None,
    };
    let is_listed = words.iter().any(|it| lists(it, name));
    let is_sure = !is_special(name)
        || lists(OF_CONTAINERS, name)
        || lists("__html__ __rich__ __fspath__ __next__", name);
    (is_listed || is_sure).then_some(is_listed)
}

impl Asker<'_> {
    pub fn type_of(&self, value: &Value) -> Option<Value> {
        let name = match value {
            Value::Null => "types.NoneType",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            Value::Decimal(..) => "decimal.Decimal",
            Value::Text(_) => "str",
            Value::Bytes(_) => "bytes",
            Value::Time(TimeKind::Date, _) => "datetime.date",
            Value::Time(TimeKind::TimeOfDay, _) => "datetime.time",
            Value::Time(TimeKind::Duration, _) => "datetime.timedelta",
            // A set may stand for a frozenset.
            Value::List(Shape::List, _) => "list",
            Value::List(Shape::Tuple, _) => "tuple",
            Value::Range { .. } => "range",
            Value::Map(_) => "dict",
            Value::Named(named) => match self.symbol(named) {
                None if is_class(&named.name) => "type",
                Some(Symbol::Class(_)) => "type",
                Some(Symbol::Function(it)) if !it.syntax().parent()?.text().starts_with('@') => {
                    "types.FunctionType"
                }
                Some(Symbol::Value(it)) if it.syntax().text() == "object()" => "object",
                _ => return None,
            },
            _ if value.is_stub(Value::STUB) || value.internal_kind() == Some("function") => {
                "types.FunctionType"
            }
            Value::Record(of, _) if of.home.is_none() && of.build == Build::Literal => {
                "types.SimpleNamespace"
            }
            _ if self.as_tuple(value).is_some() => {
                return value.class().map(|it| Value::named(it.home.as_ref(), it.name.clone()));
            }
            _ => {
                return Lineage::of_instance(self.sources, value)
                    .map(|it| it.named())
                    .filter(|it| it.to_string() != "View");
            }
        };
        Some(Value::named(None, name))
    }

    pub fn is_instance(&self, value: &Value, class: &Value) -> Option<bool> {
        let is_among = |classes: &[Value], name: &str| classes.contains(&Value::named(None, name));
        match (value, class) {
            (Value::List(Shape::Set, _), Value::List(Shape::Tuple, classes))
                if is_among(classes, "set") && is_among(classes, "frozenset") =>
            {
                Some(true)
            }
            (_, Value::List(Shape::Tuple, classes)) => {
                any_of(classes.iter().map(|it| self.is_instance(value, it)))
            }
            (Value::List(Shape::Set, _), Value::Named(named))
                if !named.name.to_lowercase().ends_with("set") =>
            {
                let is_general = lists("Iterable Sized Container Collection", short(&named.name));
                self.is_subclass(
                    &Value::named(None, if is_general { "list" } else { "types.SimpleNamespace" }),
                    class,
                )
                .filter(|_| !named.name.ends_with("Namespace") && !named.name.ends_with("Hashable"))
            }
            (_, Value::Named(named)) if value.internal_kind() == Some("iterator") => {
                let is_it = lists("Iterable Iterator", short(&named.name));
                (is_it || lists("str bytes list tuple dict set int", &named.name))
                    .then_some(is_it)
                    .filter(|_| named.home.is_none())
            }
            _ => self.is_subclass(&self.type_of(value)?, class),
        }
    }

    pub fn is_subclass(&self, class: &Value, other: &Value) -> Option<bool> {
        let (Value::Named(class), Value::Named(wanted)) = (class, other) else {
            let Value::List(Shape::Tuple, others) = other else { return None };
            return any_of(others.iter().map(|it| self.is_subclass(class, it)));
        };
        let lineage = Lineage::of(self.sources, class);
        let derives = match &lineage {
            _ if class == wanted || wanted.home.is_none() && &*wanted.name == "object" => {
                return Some(true);
            }
            None if class.home.is_some() => library_class_derives(TUPLE, wanted)
                .filter(|_| matches!(self.symbol(class), Some(Symbol::Value(_)))),
            None => library_class_derives(&class.name, wanted).filter(|_| is_class(&class.name)),
            Some(lineage) => any_of(lineage.ancestry().iter().map(|ancestor| {
                match ancestor {
                    Symbol::Class(it) => match it.definition.named() {
                        Value::Named(it) if it.home.is_none() => {
                            library_class_derives(&it.name, wanted)
                        }
                        own => Some(own == *other)
                            .filter(|_| wanted.home.is_some() || is_class(&wanted.name)),
                    },
                    Symbol::External(base) => library_class_derives(base, wanted),
                    _ => None,
                }
            })),
        };
        let method =
            PROTOCOLS.iter().find(|it| wanted.home.is_none() && it.0 == short(&wanted.name));
        match (derives?, method.zip(lineage)) {
            (true, _) => Some(true),
            (false, Some(((_, method), lineage))) => match lineage.lookup(method, 0) {
                Some(Symbol::Function(_)) if !wanted.name.ends_with("Collection") => Some(true),
                found => (found.is_none() && *method != "__class__").then_some(false),
            },
            (false, None) => (!self.takes_strangers(wanted)?).then_some(false),
        }
    }

    /// Whether a class may count others as its own although they do not derive from it.
    fn takes_strangers(&self, class: &Named) -> Option<bool> {
        let Some(Symbol::Class(class)) = self.symbol(class) else {
            return Some(class.home.is_some() && !matches!(self.symbol(class)?, Symbol::Value(_)));
        };
        let (lineage, text) = (Lineage::new(self.sources, &class)?, &class.definition.file.text);
        Some(
            lineage.has_base(|it| it == "typing.Protocol")
                || lineage.has_own("__subclasshook__")
                || Names::new(self.sources, &class.definition.file).checks_instances(&class)
                || text.contains(&format!("{}.register", class.definition.name)),
        )
    }

    pub fn is_callable(&self, value: &Value) -> Option<bool> {
        match value {
            Value::Named(it) if it.home.is_none() => {
                Some(!lists("NotImplemented Ellipsis", &it.name))
            }
            Value::Named(it) if matches!(self.symbol(it)?, Symbol::Function(_)) => Some(true),
            _ if value.internal_kind() == Some("method") => Some(true),
            _ => self.is_instance(value, &Value::named(None, "collections.abc.Callable")),
        }
    }
}

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn library_class_derives(class: &str, wanted: &Named) -> Option<bool> {
    if wanted.home.is_some() || class == &*wanted.name {
        return Some(wanted.home.is_none());
    }
    let counts_as = CLASSES.iter().find(|it| it.0 == class).map(|it| it.1);
    let mut errors = std::iter::successors(Some(class), |it| errors::parent(it));
    let is_alias = |name: &str| lists("IOError EnvironmentError", name);
    let is_known =
        is_class(class) && is_class(&wanted.name) && !is_alias(class) && !is_alias(&wanted.name);
    is_known.then(|| {
        counts_as.unwrap_or_default().iter().any(|it| lists(it, short(&wanted.name)))
            || errors.any(|it| it == &*wanted.name)
    })
}
