//! Places that all copies of a value share, in a language whose other values are copied.

use std::sync::Arc;

use crate::model::{Call, Value};

#[derive(Default)]
pub struct Slots {
    /// A slot is known by the address of its key, so that of another run is not taken for one.
    filled: Vec<(Arc<str>, Value)>,
    /// How many pieces of code are being run ahead of their time.
    locks: usize,
}

impl Slots {
    /// What a built-in call gives, unless it stops the run.
    pub fn operate(&mut self, call: &str, operands: &[Value]) -> Option<Value> {
        match (call, operands) {
            (Call::NEW_SLOT, [value]) => {
                let key = Arc::<str>::from("(slot)");
                self.filled.push((key.clone(), value.clone()));
                return Some(Value::Text(key));
            }
            (Call::SLOT, [new @ .., Value::Text(key)]) if self.locks == 0 => {
                let (_, value) = self.filled.iter_mut().rfind(|it| Arc::ptr_eq(&it.0, key))?;
                new.iter().for_each(|it| *value = it.clone());
                return Some(value.clone());
            }
            (Call::LOCK_SLOTS, [Value::Bool(true)]) => self.locks += 1,
            (Call::LOCK_SLOTS, _) => self.locks -= 1,
            (Call::FORGET_SLOTS, _) => self.filled.clear(),
            _ => return None,
        }
        Some(Value::Null)
    }
}
