//! The operations of expressions and programs.
//!
//! Each has one meaning. Where languages differ there is an operation for each way, and the
//! lowering picks. Where an edge case differs between languages the result is `Unknown`.

mod arithmetic;
mod collections;
mod doubles;
mod text;
mod typing;

pub use doubles::is_inherited;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Name, Pattern, RecordType, Shape, Type, Value, Width, all_of, any_of};

/// Items or bytes beyond which a computed list or text is `Unknown`.
pub const MAX_ITEMS: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    /// Takes any number of Booleans, and stops at the first false.
    And,
    Or,
    /// `(condition, then, otherwise)`
    If,
    Truthy(Truth),
    Compare(Cmp),
    /// Whether the value is of this kind: `isinstance`, `typeof`.
    Is(Kind),

    /// Also joins two texts or two lists.
    Add,
    Sub,
    /// Also repeats a text or a list.
    Mul,
    /// Integers give a float, decimals stay exact, and a zero divisor is a fault.
    Div,
    /// As IEEE 754: a zero divisor gives an infinity or NaN.
    FloatDiv,
    Quotient(Rounding),
    /// What `Quotient` leaves.
    Remainder(Rounding),
    Pow,
    Neg,
    Abs,
    /// Of several values, or of one list.
    Min,
    Max,
    Bits(Bitwise),
    /// An integer cut to a width, as overflow does in Java and Go.
    Wrap(Width),
    /// The integer itself, or a fault if it overflows the width.
    Fit(Width),
    ToInt(Rounding),
    ToFloat,

    /// The number that a text spells, or a fault.
    Parse(Numeral),
    /// Whether `Parse` succeeds.
    Parses(Numeral),
    /// The text of an integer, a character or a text.
    ToText,
    /// `(text, prefix)`
    StartsWith,
    EndsWith,
    Matches(Arc<Pattern>),
    Lower,
    Upper,
    Trim,

    /// Of a text, list, range or map.
    Len(Unit),
    /// `(container, item)`: a part of a text, an item of a list or range, a key of a map.
    Contains,
    /// `(container, index or key)`
    Index(Lookup),
    /// `(text or list, from, to)`, where null is the start or the end.
    Slice(Lookup),
    /// Of a record. The `name` and `value` of an enum's member are fields too.
    Field(Name),
    MakeList(Shape),
    /// `(key, value, key, value, ...)`
    MakeMap,
    /// Takes a value for each field.
    MakeRecord(Arc<RecordType>),
    /// `(start, stop, step)`
    MakeRange,
    /// The list of `(index, item)` tuples of a list, or `(key, value)` tuples of a map.
    Entries,
    Sum,
    /// Whether each item of a list compares so with the next.
    Chain(Cmp),
    Distinct,
    /// `(list, test)`, where the test reads the item as `Expr::item` of this level.
    Every(u8),

    /// A pure function that only one language has. It can be run but not reasoned about.
    Native(&'static Native),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cmp {
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Truth {
    /// An empty container is false, and NaN is true.
    Python,
    /// Every container is true, and NaN is false.
    JavaScript,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    Int,
    Float,
    /// An integer or a float.
    Number,
    Text,
    List(Shape),
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceiling,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Keeps the sign.
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeral {
    Int,
    Float,
}

/// What the length of a text counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Chars,
    Utf16,
    Bytes,
}

/// What an index does outside its container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lookup {
    /// Python: a negative index counts from the end, a miss is a fault, a slice is cut to fit.
    FromEnd,
    /// JavaScript: a miss is undefined, and a slice is as Python's.
    Lenient,
    /// Any miss is a fault, and an item of a text is a `Char`.
    Strict,
}

/// An error that the language raises, as against one that the function raises on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    DivisionByZero,
    Overflow,
    OutOfRange,
    MissingKey,
    MissingField,
    /// Text that is not a number, the least of no items.
    BadValue,
    /// Null where a value is needed, or operands that do not go together.
    WrongType,
    /// A variable that is read before it has a value.
    Unassigned,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "a division by zero",
            Self::Overflow => "an overflow",
            Self::OutOfRange => "an index out of range",
            Self::MissingKey => "a missing key",
            Self::MissingField => "a missing field",
            Self::BadValue => "a value that an operation refuses",
            Self::WrongType => "a missing value or one of the wrong type",
            Self::Unassigned => "a variable that has no value",
        })
    }
}

pub type Computed = Result<Value, Fault>;

#[derive(Debug)]
pub struct Native {
    /// As it is shown in labels. No two natives of a language share a name.
    pub name: &'static str,
    pub result: fn() -> Type,
    /// Never sees an `Unknown` argument, and answers `Unknown` for what it does not model.
    pub run: fn(&[Value]) -> Computed,
}

impl PartialEq for Native {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Native {}

impl Hash for Native {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Op {
    /// Whether it only gathers its operands, and so takes unknown ones.
    pub fn is_constructor(&self) -> bool {
        matches!(self, Self::MakeList(_) | Self::MakeMap | Self::MakeRecord(_))
    }

    pub fn apply(&self, args: &[Value]) -> Computed {
        use Op::*;
        let truths = || args.iter().map(Value::as_bool);
        Ok(match (self, args) {
            (And, _) => all_of(truths()).into(),
            (Or, _) => any_of(truths()).into(),
            (If, [Value::Bool(truth), then, otherwise]) => {
                if *truth { then } else { otherwise }.clone()
            }
            _ if !self.is_constructor() && args.contains(&Value::Unknown) => Value::Unknown,
            (Not, [operand]) => operand.as_bool().map(|truth| !truth).into(),
            (Truthy(truth), [operand]) => truth.of(operand).into(),
            (Compare(cmp), [left, right]) => cmp.test(left, right)?.into(),
            (Is(kind), [operand]) => kind.holds(operand).into(),
            (Native(native), _) => (native.run)(args)?,
            (Add | Mul, [Value::Text(_) | Value::List(..), _]) => collections::apply(self, args)?,
            (Mul, [count, items @ (Value::Text(_) | Value::List(..))]) => {
                collections::apply(self, &[items.clone(), count.clone()])?
            }
            (Add | Sub | Mul | Div | FloatDiv | Quotient(_) | Remainder(_) | Pow | Neg, _)
            | (Abs | Min | Max | Bits(_) | Wrap(_) | Fit(_) | ToInt(_) | ToFloat, _) => {
                arithmetic::apply(self, args)?
            }
            (Parse(_) | Parses(_) | ToText | StartsWith | EndsWith | Matches(_), _)
            | (Lower | Upper | Trim, _) => text::apply(self, args)?,
            _ => collections::apply(self, args)?,
        })
    }
}

impl Cmp {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        use Cmp::*;
        [Lt, Le, Gt, Ge, Eq, Ne].into_iter().find(|cmp| cmp.symbol() == symbol)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::Eq => "==",
            Self::Ne => "!=",
        }
    }

    /// The same comparison with its operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            same => same,
        }
    }

    /// The comparison that holds when this one does not, NaN aside.
    pub fn negated(self) -> Self {
        match self {
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
        }
    }

    /// `<=` for `<`, and so on: the same but for the limit itself.
    pub fn toggled(self) -> Self {
        if self.is_ordering() { self.negated().mirrored() } else { self }
    }

    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Eq | Self::Ne)
    }

    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Lt => order.is_lt(),
            Self::Le => order.is_le(),
            Self::Gt => order.is_gt(),
            Self::Ge => order.is_ge(),
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
        }
    }

    pub fn test(self, left: &Value, right: &Value) -> Result<Option<bool>, Fault> {
        if !self.is_ordering() {
            return Ok(left.equals(right).map(|equal| equal == (self == Self::Eq)));
        }
        match left.order(right) {
            Some(order) => Ok(Some(self.accepts(order))),
            None if left.as_f64().is_some_and(f64::is_nan) => Ok(right.as_f64().map(|_| false)),
            None if right.as_f64().is_some_and(f64::is_nan) => Ok(left.as_f64().map(|_| false)),
            None => mismatch(&[left.clone(), right.clone()]).map(|_| None),
        }
    }
}

impl Truth {
    pub fn of(self, value: &Value) -> Option<bool> {
        Some(match value.plain() {
            Value::Null | Value::Undefined => false,
            Value::Bool(truth) => *truth,
            Value::Float(float) if float.is_nan() => self == Self::Python,
            Value::Float(float) => *float != 0.0,
            Value::Int(number) | Value::Decimal(number, _) => !number.is_zero(),
            Value::Text(text) | Value::Bytes(text) => !text.is_empty(),
            Value::Unknown => return None,
            _ if self == Self::JavaScript => true,
            Value::List(_, items) => !items.is_empty(),
            Value::Map(entries) => !entries.is_empty(),
            // A class may define its own truth.
            Value::Record(of, _) if of.home.is_none() => true,
            Value::Member(..) | Value::Named(_) => true,
            _ => return None,
        })
    }
}

impl Kind {
    /// The plainest type of this kind.
    pub fn ty(self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int => Type::INT,
            Self::Float => Type::Float,
            Self::Number => Type::Number,
            Self::Text => Type::Text,
            Self::List(shape) => Type::List(shape, Arc::new(Type::Any)),
            Self::Map => Type::Map(Arc::new(Type::Text), Arc::new(Type::Any)),
        }
    }

    fn holds(self, value: &Value) -> Option<bool> {
        Some(match (self, value) {
            // Only Python counts a Boolean as an integer, and a class may extend a built-in.
            (Self::Int, Value::Bool(_)) | (_, Value::Member(..)) => return None,
            (_, Value::Record(of, _)) if of.home.is_some() => return None,
            (Self::Bool, Value::Bool(_))
            | (Self::Int | Self::Number, Value::Int(_))
            | (Self::Float | Self::Number, Value::Float(_))
            | (Self::Text, Value::Text(_))
            | (Self::Map, Value::Map(_)) => true,
            (Self::List(wanted), Value::List(shape, _)) => wanted == *shape,
            _ => false,
        })
    }
}

/// The result for operands that an operation is not defined on.
fn mismatch(args: &[Value]) -> Computed {
    if args.iter().any(Value::is_absent) { Err(Fault::WrongType) } else { Ok(Value::Unknown) }
}
