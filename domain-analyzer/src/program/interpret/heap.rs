//! Lists, maps and records that several names share.
//!
//! An object is known by its address. Values are never changed: the heap holds what each changed
//! object has become, and so every name for it sees the change.

use std::sync::Arc;

use foldhash::HashMap;

use crate::model::Value;

/// Parts of one value beyond which the rest of it is `Unknown`.
const MAX_PARTS: usize = 2_000;
const MAX_DEPTH: usize = 12;

type Address = usize;
pub type Objects = HashMap<Address, Value>;

/// Each entry holds on to its object, so that no other takes the address.
#[derive(Default)]
pub struct Heap {
    changed: HashMap<Address, (Value, Value)>,
    /// The object that each snapshot was taken of.
    snapshots: HashMap<Address, (Value, Address)>,
    constants: Objects,
    /// The constant that each object was made from.
    origins: HashMap<Address, (Value, Value)>,
    sealed: Objects,
    /// Sealed constants, and those of them whose parts are not yet in `sealed`.
    tables: Objects,
    unread_tables: Vec<Value>,
    /// Objects that must not change: until an iterator has come to its end, or for good.
    pins: Vec<(Option<Value>, Objects)>,
}

pub fn address(value: &Value) -> Option<Address> {
    match value {
        Value::List(_, parts) | Value::Record(_, parts) => Some(Arc::as_ptr(parts) as Address),
        Value::Map(entries) => Some(Arc::as_ptr(entries) as Address),
        _ => None,
    }
}

/// Another object with the same parts.
pub fn copy(value: &Value) -> Value {
    with_parts(value, &mut |part| Ok::<_, ()>(part.clone())).unwrap_or(Value::Unknown)
}

/// A new object, with each part replaced.
pub fn with_parts<E>(
    value: &Value,
    change: &mut dyn FnMut(&Value) -> Result<Value, E>,
) -> Result<Value, E> {
    let mut each = |parts: &[Value]| parts.iter().map(&mut *change).collect::<Result<Vec<_>, E>>();
    Ok(match value {
        Value::List(shape, items) => Value::List(*shape, each(items)?.into()),
        Value::Record(of, fields) => Value::Record(of.clone(), each(fields)?.into()),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, it)| Ok((key.clone(), change(it)?)));
            Value::Map(entries.collect::<Result<Vec<_>, E>>()?.into())
        }
        _ => value.clone(),
    })
}

impl Heap {
    fn identity(&self, value: &Value) -> Option<Address> {
        let address = address(value)?;
        Some(self.snapshots.get(&address).map_or(address, |(_, original)| *original))
    }

    /// Whether two objects are one. Two copies of constants may be.
    pub fn is_same(&self, a: &Value, b: &Value) -> Option<bool> {
        let (a, b) = (self.identity(a)?, self.identity(b)?);
        let is_constant = |it| self.constants.contains_key(&it);
        (a == b || !(is_constant(a) && is_constant(b))).then_some(a == b)
    }

    pub fn note_constant(&mut self, value: &Value) {
        self.constants.extend(address(value).map(|it| (it, value.clone())));
    }

    pub fn note_origin(&mut self, new: &Value, constant: &Value) {
        self.origins.extend(address(new).map(|it| (it, (new.clone(), constant.clone()))));
    }

    pub fn seal(&mut self, object: &Value) {
        self.sealed.extend(self.identity(object).map(|it| (it, object.clone())));
    }

    /// Also seals their parts, and all that is made from them.
    pub fn seal_constants(&mut self, constants: &[Value]) {
        for table in constants {
            if address(table).is_some_and(|it| self.tables.insert(it, table.clone()).is_none()) {
                self.unread_tables.push(table.clone());
            }
        }
    }

    fn is_sealed(&mut self, identity: Address) -> bool {
        let tables = std::mem::take(&mut self.unread_tables);
        self.sealed.extend(self.reach(&tables));
        let origin = self.origins.get(&identity).and_then(|(_, it)| address(it));
        [identity].into_iter().chain(origin).any(|it| self.sealed.contains_key(&it))
    }

    /// What an object holds now. It is for reading a part, and must not be kept.
    pub fn contents<'a>(&'a self, value: &'a Value) -> &'a Value {
        self.identity(value).and_then(|it| self.changed.get(&it)).map_or(value, |(_, now)| now)
    }

    /// The objects among some values, and all that are in them.
    pub fn reach(&self, values: &[Value]) -> Objects {
        let (mut found, mut pending) = (Objects::default(), Vec::from_iter(values));
        while let Some(value) = pending.pop() {
            if self.identity(value).is_some_and(|it| found.insert(it, value.clone()).is_none()) {
                match self.contents(value) {
                    Value::List(_, parts) | Value::Record(_, parts) => pending.extend(parts.iter()),
                    Value::Map(entries) => pending.extend(entries.iter().map(|(_, it)| it)),
                    _ => {}
                }
            }
        }
        found
    }

    /// Gives the number of the pin.
    pub fn pin(&mut self, iterator: Option<Value>, objects: Objects) -> usize {
        self.pins.push((iterator, objects));
        self.pins.len() - 1
    }

    /// Each makes every change slower.
    pub fn pins(&self) -> usize {
        self.pins.len()
    }

    pub fn pinned(&mut self, pin: usize) -> &mut Objects {
        &mut self.pins[pin].1
    }

    /// Whether an iterator has not yet been seen to end.
    pub fn is_pending(&self, iterator: &Value) -> bool {
        self.contents(iterator).field(Value::ITEMS) != Some(&Value::Null)
    }

    /// The contents of an object, which nothing else shares. `None` if it is pinned or sealed.
    pub fn contents_mut(&mut self, value: &Value) -> Option<&mut Value> {
        let identity = self.identity(value)?;
        if self.is_sealed(identity) {
            return None;
        }
        let mut pins = self.pins.iter().filter(|(_, objects)| objects.contains_key(&identity));
        if pins.any(|(iterator, _)| iterator.as_ref().is_none_or(|it| self.is_pending(it))) {
            return None;
        }
        let entry = self.changed.entry(identity);
        Some(&mut entry.or_insert_with(|| (value.clone(), copy(value))).1)
    }

    /// The same object, with all that is in it up to date. Operations do not look into instances
    /// of classes, so those are entered only if it is to be `whole`.
    pub fn snapshot(&mut self, value: &Value, whole: bool) -> Value {
        match self.changed.is_empty() {
            true => value.clone(),
            false => self.refreshed(value, whole, &mut Vec::new(), &mut { MAX_PARTS }),
        }
    }

    fn refreshed(
        &mut self,
        value: &Value,
        whole: bool,
        around: &mut Vec<Address>,
        parts_left: &mut usize,
    ) -> Value {
        let Some(identity) = self.identity(value) else { return value.clone() };
        let is_closed = !whole && matches!(value, Value::Record(of, _) if of.home.is_some());
        if is_closed && !around.is_empty() {
            return value.clone();
        }
        if around.contains(&identity) || around.len() > MAX_DEPTH || *parts_left == 0 {
            return Value::Unknown;
        }
        *parts_left -= 1;
        around.push(identity);
        let (contents, mut is_stale) = (self.contents(value).clone(), false);
        let snapshot = with_parts(&contents, &mut |part| {
            let now = if is_closed {
                part.clone()
            } else {
                self.refreshed(part, whole, around, parts_left)
            };
            is_stale |= address(&now) != address(part);
            Ok::<_, ()>(now)
        });
        around.pop();
        match snapshot {
            Ok(snapshot) if is_stale || self.changed.contains_key(&identity) => {
                self.snapshots
                    .extend(address(&snapshot).map(|it| (it, (snapshot.clone(), identity))));
                snapshot
            }
            _ => value.clone(),
        }
    }
}
