//! Changes the very part of the arguments that a run failed at, to what was asked of it.

use std::sync::Arc;

use itertools::Itertools;

use super::Varier;
use super::places::{Place, field_names, places, replaced};
use crate::model::*;
use crate::program::{Hitch, Missing, Observation, Want};

impl Varier<'_> {
    /// `None` if the failure of the run is not traced to a part of its arguments.
    pub fn mended(&mut self, arguments: &[Value], run: &Observation) -> Option<Vec<Value>> {
        if !self.function.dialect.is_duck_typed() {
            return self.completed(arguments, run.missing.as_ref()?);
        }
        let may_give_up = !run.reach().0 && (run.hitches.is_empty() || self.rng.bool());
        let replaced = may_give_up.then(|| self.with_stand_in(arguments)).flatten();
        replaced.or_else(|| run.hitches.iter().find_map(|it| self.past(arguments, it)))
    }

    /// With the field that a stand-in lacked.
    fn completed(&mut self, arguments: &[Value], lack: &Missing) -> Option<Vec<Value>> {
        let (place, part) = (self.origin(arguments, &lack.object)?, self.of_any_kind());
        let part = if lack.is_called { Value::stub(part) } else { part };
        Some(replaced(arguments, &place.way, place.value.with_field(&lack.name, part)?))
    }

    fn past(&mut self, arguments: &[Value], hitch: &Hitch) -> Option<Vec<Value>> {
        let mut order = Vec::from_iter(0..hitch.operands.len());
        match &hitch.want {
            Want::Operation(Op::Field(_)) | Want::Items => {}
            Want::BuiltIn(name) if &**name == "fits" => order.truncate(1),
            // An object is to blame sooner than what it is given, unless it is the language's own.
            Want::Method(_) | Want::Call if self.rng.u8(..8) > 0 => {}
            _ => self.rng.shuffle(&mut order),
        }
        order.into_iter().find_map(|at| {
            let place = self.origin(arguments, &hitch.operands[at])?;
            let new = self.fitting(hitch, at, place.value).filter(|it| it != place.value)?;
            let new = if allows(&place.ty, &new) { new } else { self.another(place.ty.present()) };
            self.last_mended.clone_from(&place.way);
            Some(replaced(arguments, &place.way, new))
        })
    }

    /// With a stand-in for one of the objects, whose constructor may be what fails.
    fn with_stand_in(&mut self, arguments: &[Value]) -> Option<Vec<Value>> {
        let is_receiver = |it: &Place| it.way == [0] && self.function.has_receiver();
        let mut objects = places(self.function, arguments);
        objects.retain(|it| it.value.class().is_some() && !is_receiver(it));
        Some(replaced(arguments, &self.rng.choice(objects)?.way, Value::empty_record()))
    }

    /// What an operand could be for the run to go on.
    fn fitting(&mut self, hitch: &Hitch, at: usize, old: &Value) -> Option<Value> {
        let second = hitch.operands.get(1);
        Some(match (&hitch.want, at) {
            (Want::Operation(Op::Field(name)), 0) => self.with_member(old, name, false)?,
            (Want::Method(name), 0) => self.with_member(old, name, true)?,
            (Want::BuiltIn(name), 0) if &**name == "getattr" => {
                self.with_member(old, &second?.as_text()?.into(), false)?
            }
            (Want::BuiltIn(name), 0) if &**name == "fits" => {
                let items = (0..second?.as_i64()?).map(|_| self.plain());
                Value::List(Shape::Tuple, Arc::new(items.collect()))
            }
            (Want::BuiltIn(name), 0) if &**name == "enter" => {
                Value::stub_of(Value::MANAGER, self.plain())
            }
            (Want::BuiltIn(name), 1) if &**name == "isinstance" => Value::named(None, "str"),
            (Want::Call, 0) => Value::stub(self.plain()),
            (Want::Items, 0) => Value::list(Vec::from_iter(self.rng.bool().then(|| self.plain()))),
            (Want::Operation(Op::Index(_)), 0) => self.with_item(old, second?)?,
            (Want::Operation(Op::Index(_)), _) => match &hitch.operands[0] {
                Value::Map(entries) => self.rng.choice(entries.iter())?.0.clone(),
                _ => Value::int(0),
            },
            (Want::Operation(op), _) => {
                let goes_through = |kind: &Value| {
                    let mut operands = hitch.operands.clone();
                    operands[at] = kind.clone();
                    op.apply(&operands).is_ok_and(|it| it != Value::Unknown)
                };
                let kinds = self.kinds().into_iter().filter(goes_through).collect_vec();
                self.rng.choice(kinds).unwrap_or_else(|| self.plain())
            }
            // Code that is not modelled is so for any arguments.
            (Want::Call, _) if self.rng.u8(..4) > 0 => return None,
            _ => self.of_any_kind(),
        })
    }

    /// A value of the language that has a member, or else a stand-in that is given it.
    fn with_member(&mut self, old: &Value, name: &Name, is_called: bool) -> Option<Value> {
        let (question, library) = (Call::asking("hasattr"), self.study.library);
        let has_it = |kind: &Value| {
            let operands = [kind.clone(), Value::Text(name.clone())];
            let answer = library.meaning(self.function, Need::Call(&question), &operands);
            matches!(answer, Some(Meaning::Gives(Value::Bool(true))))
                || matches!(kind, Value::List(Shape::Set, _))
                    && ["add", "discard"].contains(&&**name)
        };
        let is_blank = field_names(old).is_none_or(|it| it.is_empty());
        if is_blank && is_called && self.rng.u8(..6) > 0 {
            let kinds = self.kinds().into_iter().filter(has_it).collect_vec();
            if let Some(kind) = self.rng.choice(kinds) {
                return Some(kind);
            }
        }
        let owner = match field_names(old) {
            // Python looks for such a method in the class.
            _ if is_called && name.starts_with("__") => return None,
            Some(names) if names.contains(&name) => return None,
            Some(_) => old.clone(),
            None if old.class().is_some() || has_it(old) => return None,
            None => Value::empty_record(),
        };
        let part = self.plain();
        owner.with_field(name, if is_called { Value::stub(part) } else { part })
    }

    fn with_item(&mut self, old: &Value, key: &Value) -> Option<Value> {
        const MAX_POSITION: i64 = 8;
        let position = key.as_i64().filter(|it| it.abs() <= MAX_POSITION);
        Some(match (old, position.map(|it| if it < 0 { -it } else { it + 1 } as usize)) {
            (Value::List(shape, items), Some(length)) if *shape != Shape::Set => {
                let more = (items.len()..length).map(|_| self.plain());
                Value::List(*shape, Arc::new(items.iter().cloned().chain(more).collect()))
            }
            (Value::Text(_), Some(length)) => Value::text("a".repeat(length)),
            (Value::Map(entries), _) => {
                let is_new = entries.iter().all(|it| it.0.equals(key) == Some(false));
                let entry = (is_new && key.is_key()).then(|| (key.clone(), self.plain()))?;
                Value::Map(Arc::new([&entries[..], &[entry]].concat()))
            }
            (_, Some(_)) => self.with_item(&Value::list(Vec::new()), key)?,
            _ => self.with_item(&Value::Map(Arc::default()), key)?,
        })
    }

    /// A value for a new place, of which nothing is known yet.
    fn plain(&mut self) -> Value {
        match self.rng.u8(..8) {
            0 => Value::Null,
            1 => Value::Bool(self.rng.bool()),
            2 | 3 => self.another(&Type::INT),
            4..=6 => self.another(&Type::Text),
            _ => Value::list(Vec::new()),
        }
    }

    /// One value of each of the language's own kinds.
    fn kinds(&mut self) -> Vec<Value> {
        let mut kinds = vec![self.another(&Type::Text), self.another(&Type::INT)];
        kinds.extend([self.another(&Type::list(Type::INT)), Value::Map(Arc::default())]);
        kinds.extend(self.rng.bool().then(|| self.bytes()));
        kinds.extend(self.rng.bool().then(|| Value::List(Shape::Set, Arc::default())));
        kinds
    }

    /// Where a value of a run may have come from. A stand-in may have gained fields since.
    fn origin<'v>(&mut self, arguments: &'v [Value], wanted: &Value) -> Option<Place<'v>> {
        let likeness = |it: &Place| match (field_names(it.value), field_names(wanted)) {
            (Some(then), Some(now)) => now.starts_with(&then).then_some(then.len()),
            _ => (it.value == wanted).then_some(0),
        };
        let alike =
            places(self.function, arguments).into_iter().filter(|it| likeness(it).is_some());
        let alike = alike.max_set_by_key(likeness);
        // What was put in last is at fault most often.
        let newest = alike
            .iter()
            .rposition(|it| it.way.starts_with(&self.last_mended) && !self.last_mended.is_empty());
        let at =
            newest.filter(|_| self.rng.u8(..4) > 0).or_else(|| self.rng.choice(0..alike.len()))?;
        alike.into_iter().nth(at)
    }
}

/// Whether a declaration lets a value in. A stand-in does for any object.
fn allows(declared: &Type, value: &Value) -> bool {
    matches!(declared.present(), Type::Any | Type::Opaque)
        || std::mem::discriminant(declared.present()) == std::mem::discriminant(&value.ty())
}
