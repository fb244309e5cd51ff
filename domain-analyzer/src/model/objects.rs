//! What objects do that depends on their class, and so is known only during a run.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::*;

/// The constructor or factory that a test calls for a record.
#[derive(Clone)]
pub struct Maker {
    pub program: Arc<Program>,
    /// Its arguments reach no unknown code, so the record's type says all that comes of them.
    pub is_foreseen: bool,
}

/// What a run asks a language about.
#[derive(Clone, Copy)]
pub enum Need<'a> {
    /// With the call's operands.
    Call(&'a Call),
    /// One that gave no result for its operands.
    Operation(&'a Op),
    /// With the object, the key if there is one, and the new value.
    Store(&'a Step),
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
    Fails(Fault),
}

/// Whether two values are one object. A run settles it for lists, maps and records.
pub static IDENTICAL: Native = Native {
    name: "is",
    result: || Type::Bool,
    run: |args| {
        Ok(match args {
            [a, b] if a.is_compound() && b.is_compound() => Value::Unknown,
            [a @ (Value::Null | Value::Bool(_) | Value::Member(..)), b] => Value::Bool(a == b),
            [a, b] if a != b => Value::Bool(false),
            _ => Value::Unknown,
        })
    },
};

impl Dialect {
    /// An object has the fields that were assigned to it, and its class is looked up when it is used.
    pub fn has_open_objects(&self) -> bool {
        self.shares_objects && !self.enforces_types
    }
}

impl RecordType {
    /// An instance of this class that has no fields yet. No test can write one.
    pub fn blank(&self) -> Value {
        let (name, home) = (self.name.clone(), self.home.clone());
        let of = Self { name, home, ..Self::anonymous(Vec::new(), Build::Impossible) };
        Value::Record(Arc::new(of), Arc::default())
    }
}

impl Value {
    /// This record with a field set, which it may not have had.
    pub fn with_field(&self, name: &Name, value: Self) -> Option<Self> {
        let Self::Record(of, values) = self else { return None };
        let (mut of, mut values) = (of.clone(), values.to_vec());
        match of.field(name) {
            Some((at, _)) => values[at] = value,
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
