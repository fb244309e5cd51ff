//! What a test can assert of a run, where objects have no equality and procedures change them.

use std::sync::Arc;

use crate::model::*;
use crate::program::{Part, is_sure_to_be_built, observe, walk};

/// Fields of one object that a case names.
const MAX_FIELDS: usize = 10;
/// Levels of objects inside an object.
const MAX_DEPTH: usize = 2;
/// Parts of a field beyond which it is too long to read in a test.
const MAX_WEIGHT: usize = 40;

/// Whether a literal equals it.
fn is_plain(value: &Value) -> bool {
    match value {
        Value::Unknown => false,
        Value::Named(it) => it.home.as_deref().map_or(!it.name.contains('.'), |it| !is_bundled(it)),
        Value::List(_, items) => items.iter().all(is_plain),
        Value::Map(entries) => entries.iter().all(|(key, it)| is_plain(key) && is_plain(it)),
        Value::Record(of, values) => {
            let is_as_made = |(field, it): (&Field, &Value)| match &field.source {
                FieldSource::Argument { .. } => is_plain(it),
                FieldSource::Initial(initial) => it == initial,
            };
            of.build == Build::Literal && std::iter::zip(&of.fields, values.iter()).all(is_as_made)
        }
        _ => true,
    }
}

/// The value, or of an object the fields that can be compared.
pub fn comparable(value: &Value) -> Option<Value> {
    if is_plain(value) { Some(value.clone()) } else { fields(value, None, MAX_DEPTH) }
}

/// The fields that can be compared, and that differ from those `before`. The public ones are enough.
fn fields(object: &Value, before: Option<&Value>, depth: usize) -> Option<Value> {
    let Value::Record(of, values) = object else { return None };
    if of.home.as_deref().is_some_and(is_bundled) {
        return None;
    }
    let shown = |(field, value): (&Field, &Value)| {
        let old = before.and_then(|it| it.field(&field.name));
        let name = match &*field.name {
            // What a stub gives is of interest only for what the call has done to it.
            Value::RETURNS if old.is_some() && object.is_stub(Value::SPY) => "return_value",
            Value::RETURNS if old.is_some() && object.is_stub(Value::MANAGER) => "enter_result",
            name => name,
        };
        let is_word = name == Value::LAST_CALL
            || name.chars().all(|it| it.is_alphanumeric() || "_$".contains(it));
        let value = match is_plain(value) {
            _ if !is_word || field.name.starts_with("__") || old == Some(value) => None,
            true => Some(value.clone()).filter(|it| it.weight() <= MAX_WEIGHT),
            false if object.stubbed().or(value.stubbed()).is_some() => fields(value, old, depth),
            false => fields(value, old, depth.checked_sub(1)?),
        };
        Some((Field::new(name, Type::Any), value?))
    };
    let all = std::iter::zip(&of.fields, values.iter()).filter_map(shown);
    let (private, public): (Vec<_>, Vec<_>) = all.partition(|(it, _)| it.name.starts_with('_'));
    let chosen = [public, private].into_iter().find(|it| !it.is_empty())?;
    let (fields, values): (_, Vec<_>) = chosen.into_iter().take(MAX_FIELDS).unzip();
    let of = RecordType { fields, ..RecordType::named(of.name.clone(), of.home.clone()) };
    Some(Value::Record(Arc::new(of), Arc::new(values)))
}

/// Python's tests can also gather the items of an iterator, and compare objects in a list.
pub fn returned(
    function: &Program,
    value: &Value,
    arguments: &[(Value, Value)],
) -> Option<Expected> {
    let rest = value.field(Value::ITEMS).and_then(|items| {
        let (items, taken) = (items.items(MAX_ITEMS)?, value.field(Value::POSITION)?.as_i64()?);
        Some(Value::list(items[taken as usize..].to_vec()))
    });
    let origin = if rest.is_some() { Origin::Items } else { Origin::CurrentBehaviour };
    let value = rest.as_ref().unwrap_or(value);
    let each = || match value {
        Value::List(Shape::List, items) if function.dialect.equality_by_value => {
            let objects = items.iter().map(|it| fields(it, None, 0)).collect::<Option<Vec<_>>>();
            objects.filter(|it| it.len() <= MAX_FIELDS).map(Value::list)
        }
        _ => None,
    };
    Some(Expected::Returns(result(value, arguments).or_else(each)?, origin))
}

/// What a method returns. If that is like its receiver, the fields that differ say the most.
fn result(value: &Value, arguments: &[(Value, Value)]) -> Option<Value> {
    let like = arguments
        .first()
        .map(|it| &it.0)
        .filter(|it| it.class().zip(value.class()).is_some_and(|(a, b)| a.name == b.name));
    let is_large = matches!(value, Value::Record(of, _) if of.fields.len() > MAX_FIELDS);
    let differences = like.filter(|_| is_large).and_then(|it| fields(value, Some(it), MAX_DEPTH));
    differences.or_else(|| comparable(value))
}

/// The first argument that a call has changed, as it is afterwards.
pub fn change(function: &Program, arguments: &[(Value, Value)]) -> Option<Expected> {
    arguments.iter().enumerate().find_map(|(at, (before, after))| {
        let param = &function.params[at];
        let is_passed = param.passing != Passing::Rest && param.default.as_ref() != Some(before);
        let changed = match after {
            _ if before == after || !is_passed => None,
            Value::Record(..) => fields(after, Some(before), MAX_DEPTH),
            _ => comparable(after),
        };
        Some(Expected::Returns(changed?, Origin::Afterwards(at)))
    })
}

/// The calls that a function makes of its stubs, which are then replaced by spies.
pub fn calls(
    function: &Program,
    arguments: &mut Vec<Value>,
    library: &dyn Library,
) -> Option<Expected> {
    fn with_spies(value: &Value) -> Value {
        let Value::Record(of, parts) = value else { return value.clone() };
        let parts = Vec::from_iter(parts.iter().map(with_spies));
        match value.is_stub(Value::STUB) {
            true => Value::stub_of(Value::SPY, parts[0].clone()),
            false => Value::Record(of.clone(), Arc::new(parts)),
        }
    }
    let spied = Vec::from_iter(arguments.iter().map(with_spies));
    let is_new = function.dialect.is_duck_typed() && spied != *arguments;
    let run = is_new.then(|| observe(function, &spied, library)).filter(|it| it.has_ended())?;
    change(function, &run.arguments).inspect(|_| *arguments = spied)
}

/// The states that a test could check after a call: what has changed, and then what has not.
pub fn states(function: &Program, arguments: &[(Value, Value)]) -> Vec<Expected> {
    let state = |(at, (_, after)): (usize, &(Value, Value))| {
        let shown = fields(after, None, MAX_DEPTH).or_else(|| comparable(after))?;
        Some(Expected::Returns(shown, Origin::Afterwards(at)))
    };
    let changed = change(function, arguments).into_iter();
    changed.chain(arguments.iter().enumerate().filter_map(state)).collect()
}

/// The receiver as a call has left it: the fields that the method may assign, or else all.
pub fn receiver(function: &Program, arguments: &[(Value, Value)]) -> Option<Expected> {
    let (_, after) = arguments.first().filter(|_| function.has_receiver())?;
    let assigned = walk(&function.body).filter_map(|part| match part {
        Part::Stmt(Stmt { kind: StmtKind::Assign(Target { local: 0, path }, _), .. }) => {
            match path.first()? {
                Step::Field(name) => Some((name, after.field(name)?.clone())),
                _ => None,
            }
        }
        _ => None,
    });
    let mut assigned = Vec::from_iter(assigned).into_iter().rev();
    let Value::Record(of, _) = after else { return None };
    let part = assigned.try_fold(of.blank(), |part, (name, it)| part.with_field(name, it))?;
    let state = fields(&part, None, MAX_DEPTH).or_else(|| fields(after, None, MAX_DEPTH))?;
    Some(Expected::Returns(state, Origin::Afterwards(0)))
}

/// An object without fields for each part of an argument that cannot be built.
pub fn with_stand_ins(argument: &Value) -> Value {
    match argument {
        Value::Unknown => Value::empty_record(),
        Value::List(shape, items) if *shape != Shape::Set => {
            Value::List(*shape, Arc::new(items.iter().map(with_stand_ins).collect()))
        }
        Value::Map(entries) => Value::Map(Arc::new(
            entries.iter().map(|(key, it)| (key.clone(), with_stand_ins(it))).collect(),
        )),
        Value::Record(of, fields) => {
            let fill = |(field, value): (&Field, &Value)| match &field.source {
                FieldSource::Argument { default, .. }
                    if default.as_ref() != Some(value) || !value.is_known() =>
                {
                    with_stand_ins(value)
                }
                _ => value.clone(),
            };
            Value::Record(
                of.clone(),
                Arc::new(std::iter::zip(&of.fields, fields.iter()).map(fill).collect()),
            )
        }
        _ => argument.clone(),
    }
}

/// A runner builds the arguments of a table even for a to-do, so one whose constructor fails would
/// take all the tests of its file with it.
pub fn blank_doubtful_objects(suite: &mut Suite, library: &dyn Library) {
    let dialect = suite.function.dialect;
    let open = suite
        .cases
        .iter_mut()
        .filter(|it| dialect.has_open_objects() && matches!(it.expected, Expected::Todo(_)));
    for argument in open.flat_map(|it| &mut it.inputs) {
        if !is_sure_to_be_built(argument, dialect, library) {
            *argument = Value::Unknown;
        }
    }
}
