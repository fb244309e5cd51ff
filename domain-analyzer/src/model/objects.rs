//! What objects do that depends on their class, and so is known only during a run.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::*;

/// Names the record that a variant holds.
const DATA: &str = "(data)";

/// The constructor or factory that a test calls for a record.
#[derive(Clone)]
pub struct Maker {
    pub program: Arc<Program>,
    /// Its arguments reach no unknown code, so the record's type says all that comes of them.
    pub is_foreseen: bool,
    /// The record holds just the arguments, and the object is whatever the program returns.
    pub is_recipe: bool,
}

/// What a run asks a language about.
#[derive(Clone, Copy)]
pub enum Need<'a> {
    /// With the call's operands.
    Call(&'a Call),
    /// One that gave no result for its operands.
    Operation(&'a Op),
    /// `a += b` and its like, where `a` is a list, a set or a map.
    InPlace(&'a Op),
    /// With the object, the key if there is one, and the new value.
    Store(&'a Step),
    /// A variable outside the function. An object that it gives stays the same during the run.
    Outside(&'a Node),
}

pub enum Meaning {
    Gives(Value),
    /// A value as the source writes it.
    Constant(Value),
    /// The first operand gets new contents.
    Changes {
        contents: Value,
        result: Value,
    },
    /// This code takes the operands, and the function makes the result of what it returns.
    Runs(Arc<Program>, fn(Value) -> Value),
    Enters(Entry),
    /// What this code gives once for the whole run, as the function leaves it.
    Global(Arc<Program>, fn(Value) -> Value),
    /// A record that holds the arguments of its constructor.
    Builds(Value),
    /// The same as this call does with these operands.
    Asks(Box<Call>, Vec<Value>),
    /// The same as it does with the list of the items of the operand at this position.
    Iterates(usize),
    Fails(Fault),
    /// What an operation gives for the operands themselves, such as whether they are one object.
    Applies(Op),
    /// What this code gave when its file was loaded.
    Once(Arc<Program>),
}

/// Whether two values are one object. A run settles it for lists, maps and records.
pub static IDENTICAL: Native = Native {
    name: "is",
    result: || Type::Bool,
    run: |args| {
        Ok(match args {
            [a, b] if a.is_compound() && b.is_compound() => Value::Unknown,
            [a @ (Value::Null | Value::Bool(_) | Value::Member(..) | Value::Named(_)), b] => {
                Value::Bool(a == b)
            }
            [a, b] if a != b => Value::Bool(false),
            _ => Value::Unknown,
        })
    },
};

impl Meaning {
    pub fn runs(program: Arc<Program>) -> Self {
        Self::Runs(program, |result| result)
    }

    pub fn truth(truth: bool) -> Self {
        Self::Gives(Value::Bool(truth))
    }

    /// What an operation gives, if that is known.
    pub fn of(computed: Computed) -> Option<Self> {
        match computed {
            Ok(Value::Unknown) => None,
            Ok(value) => Some(Self::Gives(value)),
            Err(fault) => Some(Self::Fails(fault)),
        }
    }
}

impl Dialect {
    /// A set keeps its items in the order in which they came.
    pub fn orders_sets(&self) -> bool {
        self.has_open_objects() && !self.equality_by_value
    }

    /// A value of any kind will do that has what is asked of it, and a run fails where it has not.
    pub fn is_duck_typed(&self) -> bool {
        self.has_open_objects() && self.equality_by_value
    }

    /// An object has the fields that were assigned to it, and its class is looked up when it is used.
    pub fn has_open_objects(&self) -> bool {
        self.shares_objects && !self.enforces_types
    }
}

impl RecordType {
    /// A class by its name alone.
    pub fn named(name: Name, home: Option<FilePath>) -> Self {
        Self { name, home, ..Self::anonymous(Vec::new(), Build::Impossible) }
    }

    /// An instance of this class that has no fields yet. No test can write one.
    pub fn blank(&self) -> Value {
        let of = Self::named(self.name.clone(), self.home.clone());
        Value::Record(Arc::new(of), Arc::default())
    }
}

impl Value {
    /// An object of which only its kind is known, such as a function.
    pub fn opaque(kind: &str) -> Self {
        let fields = vec![Field::new("(unknown)", Type::Opaque)];
        let of =
            RecordType { name: kind.into(), ..RecordType::anonymous(fields, Build::Impossible) };
        Self::Record(Arc::new(of), Arc::new(vec![Self::Unknown]))
    }

    /// A literal without fields.
    pub fn empty_record() -> Self {
        Self::Record(Arc::new(RecordType::anonymous(Vec::new(), Build::Literal)), Arc::default())
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(of, values) = self else { return None };
        values.get(of.field(name)?.0)
    }

    /// What a variant of an enum holds, where that is kept.
    pub fn data(&self) -> Option<&Self> {
        let Self::Member(of, at) = self else { return None };
        Some(&of.members[*at].1).filter(|it| matches!(it, Self::Record(of, _) if *of.name == *DATA))
    }

    /// This variant holding the fields of a record.
    pub fn with_data(&self, data: &Self) -> Option<Self> {
        let (Self::Member(of, at), Self::Record(fields, values)) = (self, data) else {
            return None;
        };
        let fields = RecordType { name: DATA.into(), ..RecordType::clone(fields) };
        let mut of = EnumType::clone(of);
        of.members[*at].1 = Self::Record(fields.into(), values.clone());
        Some(Self::Member(of.into(), *at))
    }

    /// Whether a map or a set is sure to tell it from others by its value.
    pub fn is_key(&self) -> bool {
        match self {
            Self::List(Shape::Tuple, items) => items.iter().all(Self::is_key),
            _ => !self.is_compound() && self.is_known(),
        }
    }

    /// The class that it is an instance of.
    pub fn class(&self) -> Option<&Arc<RecordType>> {
        if let Self::Record(of, _) = self { of.home.as_ref().map(|_| of) } else { None }
    }

    /// This record with a field set, which it may not have had.
    pub fn with_field(&self, name: &Name, value: Self) -> Option<Self> {
        let Self::Record(of, values) = self else { return None };
        let (mut of, mut values) = (of.clone(), values.to_vec());
        match of.field(name) {
            Some((at, field)) => {
                // It is there now, also if a literal left it out.
                if of.name.is_empty() && *field != Field::new(name.clone(), field.ty.clone()) {
                    Arc::make_mut(&mut of).fields[at] = Field::new(name.clone(), Type::Any);
                }
                values[at] = value;
            }
            None => {
                let mut field = Field::new(name.clone(), Type::Any);
                if of.home.is_some() && of.build != Build::Impossible {
                    field.source = FieldSource::Initial(Self::Unknown);
                }
                Arc::make_mut(&mut of).fields.push(field);
                values.push(value);
            }
        }
        Some(Self::Record(of, Arc::new(values)))
    }
}

impl Call {
    /// The name of a call that makes another object of its receiver's class.
    pub const NEW_ALIKE: &str = "(new)";

    /// The name of the built-in call by which a generator gives a list of items.
    pub const YIELD: &str = "yield";

    /// The name of the built-in call that forgets what other tests may have changed in an object.
    pub const SHARE: &str = "(share)";

    /// The name of the built-in call that gives a parameter of the last callee, as that left it.
    pub const LEFT: &str = "(left)";

    /// The name of the built-in call that gives `(part, whole, offset)` its first operand, which
    /// from then on shares its items with the second.
    pub const WINDOW: &str = "(window)";

    /// The names of the built-in calls that make a slot of a value, that read `(slot)` or write
    /// `(value, slot)`, that bar all slots or free them, and that leave all unknown.
    pub const NEW_SLOT: &str = "(slot: new)";
    pub const SLOT: &str = "(slot)";
    pub const LOCK_SLOTS: &str = "(slot: lock)";
    pub const FORGET_SLOTS: &str = "(slot: forget)";

    /// What an operator amounts to for a class that defines it.
    pub fn on_object() -> Self {
        Self { receiver: Some(Node::constant(Span::default(), Value::Unknown)), ..Self::to("") }
    }
}

impl PartialEq for Maker {
    fn eq(&self, other: &Self) -> bool {
        self.program.is(&other.program)
    }
}

impl Eq for Maker {}

impl Hash for Maker {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.program.name.hash(state);
    }
}

impl fmt::Debug for Maker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.program.name)
    }
}
