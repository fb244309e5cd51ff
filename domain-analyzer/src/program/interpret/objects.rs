//! Objects in a run: building them by their constructors, changing them, and operations on them.

use std::sync::Arc;

use super::heap::{address, copy, with_parts};
use super::{Frame, Machine, Missing, Stop, store};
use crate::model::*;
use crate::program::{Part, walk};

impl Machine<'_> {
    /// A value that a test or the source writes, as a new one whose constructors have run.
    pub(super) fn admit(
        &mut self,
        value: &Value,
        is_constant: bool,
        dialect: &Dialect,
    ) -> Result<Value, Stop> {
        if let Some(data) = value.data().filter(|_| !is_constant) {
            let data = self.admit(data, is_constant, dialect)?;
            return Ok(value.with_data(&data).unwrap_or(Value::Unknown));
        }
        match value {
            // A literal beyond 2^53 is rounded as it is read.
            Value::Int(it) if dialect.integers_are_doubles => {
                return Ok(Value::double(it.to_f64()));
            }
            _ if !value.is_compound() => return Ok(value.clone()),
            _ => {}
        }
        self.step(1 + value.weight() / 16)?;
        let new = with_parts(value, &mut |part| self.admit(part, is_constant, dialect))?;
        let new = self.build(new, dialect)?;
        if is_constant && dialect.shares_objects {
            self.heap.note_constant(&new);
            // What a closed class builds has a life of its own.
            if dialect.has_open_objects() || !matches!(new, Value::Record(..)) {
                self.heap.note_origin(&new, value);
            }
        }
        Ok(new)
    }

    /// Runs the constructor of a record that so far holds only its arguments.
    pub(super) fn build(&mut self, record: Value, dialect: &Dialect) -> Result<Value, Stop> {
        let Value::Record(of, values) = &record else { return Ok(record) };
        let is_open = dialect.has_open_objects() && matches!(of.build, Build::Constructor(_));
        let Some(maker) = &of.maker else {
            let mut given =
                std::iter::zip(&of.fields, values.iter()).filter(|(it, _)| it.is_settable());
            let filled = || {
                given.try_fold(of.blank(), |new, (field, it)| {
                    new.with_field(&field.name, it.clone())
                })
            };
            return Ok(is_open.then(filled).flatten().unwrap_or(record.clone()));
        };
        if maker.is_recipe {
            return match self.enter(&maker.program, values.to_vec(), None)? {
                Value::Null | Value::Unknown if !dialect.has_null => {
                    Err(Stop::Stuck(maker.program.name.clone()))
                }
                made => Ok(made),
            };
        }
        if maker.program.wrapped && dialect.has_open_objects() {
            let given = std::iter::zip(&of.fields, values.iter()).filter_map(|(field, it)| {
                let FieldSource::Argument { name, default } = &field.source else { return None };
                (default.as_ref() != Some(it)).then(|| (name.clone(), it.clone()))
            });
            let class = Value::named(of.home.as_ref(), of.name.clone());
            return self.call_named(class, Vec::new(), given.collect(), &maker.program);
        }
        let given =
            std::iter::zip(&of.fields, values.iter()).filter_map(|(field, it)| {
                match &field.source {
                    FieldSource::Argument { name, .. } => Some((name, it.clone())),
                    FieldSource::Initial(_) => None,
                }
            });
        let params = &maker.program.params;
        let argument = |param: &Param| match (
            given.clone().find(|it| *it.0 == param.name),
            param.when_left_out(),
        ) {
            (Some((_, value)), _) => value,
            (None, Value::Map(_)) if param.passing == Passing::Rest => {
                let others =
                    given.clone().filter(|(name, _)| params.iter().all(|it| it.name != **name));
                Value::Map(Arc::new(
                    others.map(|(name, it)| (Value::Text(name.clone()), it)).collect(),
                ))
            }
            (None, default) => default,
        };
        let arguments = params.iter().map(argument).collect();

        if let Some(maker) = self.left.as_ref().and_then(|_| self.library.for_runs(&maker.program))
        {
            let made = self.enter(&maker, arguments, None)?;
            return made.is_compound().then_some(made).ok_or(Stop::Stuck(maker.name.clone()));
        }
        let unset = || Value::Record(of.clone(), vec![Value::Unknown; values.len()].into());
        // The part of a constructor that is not run may be the one that fails on a null.
        let is_safe = maker.is_foreseen
            && !given.into_iter().any(|(_, it)| matches!(it, Value::Null | Value::Unknown));
        match self.enter(
            &maker.program,
            arguments,
            Some(if is_open { of.blank() } else { unset() }),
        ) {
            Ok(made) if is_open => Ok(made),
            Ok(Value::Null) => Err(Stop::Stuck(maker.program.name.clone())),
            Ok(made) => Ok(completed(&record, &maker.program, self.heap.contents(&made))),
            Err(Stop::Stuck(_)) if is_safe && !dialect.has_open_objects() => Ok(record),
            Err(stop) => Err(stop),
        }
    }

    pub(super) fn outside(
        &mut self,
        name: &Name,
        node: &Node,
        frame: &Frame,
    ) -> Result<Value, Stop> {
        if &**name == super::calls::ARGUMENTS
            && let Some(arguments) = frame.arguments()
        {
            return Ok(arguments);
        }
        let first = name.split('.').next().unwrap_or_default();
        match self.captured(first, frame) {
            Some(value) if first == &**name => return Ok(value),
            Some(_) => {
                let part = self.field_outside(name, node.span, frame)?;
                return part.ok_or_else(|| frame.stuck(node.span));
            }
            None => {}
        }
        let key = (frame.program.path.clone(), name.clone());
        if let Some(known) = self.outside.get(&key) {
            return Ok(known.clone());
        }

        let mut known = self.consult(Need::Outside(node), &[], frame);
        let is_part = matches!(known, Ok(None)) && frame.program.dialect.has_open_objects();
        if is_part {
            known = self.field_outside(name, node.span, frame);
        }
        // It was made when its module was loaded, so reading it does nothing.
        let value = known.ok().flatten().unwrap_or(Value::Unknown);
        let dialect = frame.program.dialect;
        if value.class().is_some()
            && !is_part
            && dialect.has_open_objects()
            && !dialect.equality_by_value
        {
            self.heap.note_constant(&value);
            self.outside.insert(key, value.clone());
        }
        Ok(value)
    }

    /// A named table of which the source alone shows only a part, as one of functions.
    pub(super) fn whole_table(&mut self, constant: &Node, frame: &Frame) -> Option<Value> {
        let (dialect, name) = (frame.program.dialect, constant.span.of(&frame.program.text));
        let may_be = dialect.is_duck_typed()
            && constant.value().is_some_and(|it| it.is_compound() && !it.is_known())
            && name.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
        let name = may_be.then(|| Name::from(name))?;
        let node = Node { span: constant.span, kind: NodeKind::Outside(name.clone(), Type::Any) };
        self.outside(&name, &node, frame).ok().filter(Value::is_compound)
    }

    /// `ORIGIN.x` as a field of `ORIGIN`.
    fn field_outside(
        &mut self,
        name: &str,
        span: Span,
        frame: &Frame,
    ) -> Result<Option<Value>, Stop> {
        let Some((owner, field)) = name.rsplit_once('.') else { return Ok(None) };
        let node = Node { span, kind: NodeKind::Outside(owner.into(), Type::Any) };
        match self.outside(&owner.into(), &node, frame)? {
            object if object != Value::Unknown => {
                self.compute(&Op::Field(field.into()), &[object], frame)
            }
            _ => Ok(None),
        }
    }

    /// The value of an assignment. While a test's objects are built, a harmless call is passed over
    /// if it is given nothing that the test made up, as in `self.lock = threading.Lock()`.
    pub(super) fn assigned(&mut self, node: &Node, frame: &mut Frame) -> Result<Value, Stop> {
        let value = self.value(node, frame);
        let harmless = frame.program.dialect.harmless_calls;
        let is_trusted = self.is_building && !harmless.is_empty();
        if !(is_trusted && matches!(value, Err(Stop::Stuck(_)))) {
            return value;
        }
        let is_harmless = |span: Span, call: &Call| {
            let callee = span.of(&frame.program.text).split('(').next().unwrap_or_default();
            let is_named = |name: &&str| {
                callee.strip_suffix(*name).is_some_and(|it| it.is_empty() || it.ends_with('.'))
            };
            call.reference.is_none()
                && callee.ends_with(&*call.name)
                && harmless.iter().any(is_named)
        };
        let is_bare = |part: Part| match part {
            Part::Node(Node { kind: NodeKind::Call(call), span }) => is_harmless(*span, call),
            Part::Node(Node { kind: NodeKind::Unknown { effect, .. }, .. }) => {
                *effect == Effect::None
            }
            // Any other may fail on what is unknown, as `int(os.getenv("PORT"))` does.
            Part::Node(Node { kind: NodeKind::Apply(op, _), .. }) => {
                op.is_constructor() && !matches!(op, Op::MakeRecord(_))
                    || matches!(op, Op::If | Op::And | Op::Or | Op::Not | Op::Truthy(_))
                    || matches!(op, Op::Compare(Cmp::Eq | Cmp::Ne))
            }
            Part::Node(Node { kind: NodeKind::Local(local), .. }) => frame.locals[*local]
                .as_ref()
                .is_none_or(|it| it.is_absent() || matches!(it, Value::Bool(_) | Value::Unknown)),
            Part::Stmt(Stmt { kind: StmtKind::Assign(target, _), .. }) => {
                frame.program.locals[target.local].name.is_empty()
            }
            _ => true,
        };
        if walk(&[Stmt::eval(node.clone())]).all(is_bare) { Ok(Value::Unknown) } else { value }
    }

    /// Changes a part of an object, for all the names that it has.
    pub(super) fn change(
        &mut self,
        span: Span,
        target: &Target,
        keys: &[Value],
        new: Value,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        let mut owner = self.local(target.local, frame)?;
        let Some((last, way)) = target.path.split_last() else { return Ok(()) };
        let mut keys = keys.iter().cloned();
        // Only a language that ends on a miss has an index in the way to a part.
        let lookup =
            if frame.program.dialect.equality_by_value { Lookup::FromEnd } else { Lookup::Strict };
        for step in way {
            let (op, operands) = match step {
                Step::Field(name) => (Op::Field(name.clone()), vec![owner]),
                _ => (Op::Index(lookup), [owner].into_iter().chain(keys.next()).collect()),
            };
            owner = self.compute(&op, &operands, frame)?.unwrap_or(Value::Unknown);
        }
        let keys: Vec<Value> = keys.collect();

        // A literal that has left the field out gains it.
        let is_literal = frame.program.dialect.has_open_objects()
            && matches!(&owner, Value::Record(of, _) if of.home.is_none());
        let contents = self
            .heap
            .contents_mut(&owner)
            .filter(|_| !is_literal && keys.iter().all(Value::is_key));
        if contents
            .and_then(|it| store(it, std::slice::from_ref(last), &keys, new.clone()))
            .is_some()
        {
            if let Some(at) = keys.first().and_then(Value::as_i64) {
                self.step(self.windows.len() / 8)?;
                self.windows.note_change(&owner, at as usize, &mut self.heap);
            }
            return Ok(());
        }
        let operands = [vec![owner], keys, vec![new]].concat();
        self.consult(Need::Store(last), &operands, frame)?
            .map(drop)
            .ok_or_else(|| frame.stuck(span))
    }

    /// The result of an operation, if it is known.
    pub(super) fn compute(
        &mut self,
        op: &Op,
        operands: &[Value],
        frame: &Frame,
    ) -> Result<Option<Value>, Stop> {
        let result = self.operation(op, operands, frame);
        self.noting(Need::Operation(op), operands, result)
    }

    fn operation(
        &mut self,
        op: &Op,
        operands: &[Value],
        frame: &Frame,
    ) -> Result<Option<Value>, Stop> {
        let dialect = frame.program.dialect;
        if let Some(same) = self.by_identity(op, operands, dialect) {
            return Ok(same.filter(|_| dialect.shares_objects).map(Value::Bool));
        }
        let current: Vec<Value> = match op {
            _ if op.is_constructor() => operands.to_vec(),
            Op::Field(_) | Op::Index(_) | Op::Len(_) | Op::Truthy(_) | Op::Is(_) => {
                operands.iter().map(|it| self.heap.contents(it).clone()).collect()
            }
            _ => operands.iter().map(|it| self.heap.snapshot(it, false)).collect(),
        };
        if dialect.has_open_objects() && !keys(op, &current).into_iter().all(Value::is_key) {
            return Ok(None);
        }
        if dialect.is_duck_typed() && asks_a_class(op, &current) {
            return self.consult(Need::Operation(op), operands, frame);
        }
        let apply = if dialect.integers_are_doubles { Op::apply_to_doubles } else { Op::apply };
        let result = apply(op, &current);
        let weight = current.iter().chain(result.as_ref()).map(Value::weight).max();
        self.step(1 + weight.unwrap_or(0) / 16)?;
        // A class may give a meaning to what would be a fault.
        let is_custom = dialect.has_open_objects() && current.iter().any(|it| it.class().is_some());
        match (result, op, &current[..]) {
            (Ok(Value::Unknown), Op::Field(name), [Value::Record(of, _)])
                if of.field(name).is_some() =>
            {
                Ok(Some(Value::Unknown))
            }
            (
                Ok(Value::Unknown),
                Op::Index(Lookup::FromEnd),
                [Value::List(Shape::List | Shape::Tuple, _), Value::Int(_)],
            ) => Ok(Some(Value::Unknown)),
            (Err(_), Op::Field(_), _) if dialect.has_open_objects() => {
                Err(Stop::Fault(Fault::MissingField))
            }
            (Err(fault), ..) if !is_custom => Err(Stop::Fault(fault)),
            (Ok(Value::Unknown) | Err(_), ..) => {
                if let (Op::Field(name), [object @ Value::Record(of, _)]) = (op, &current[..])
                    && of.name.is_empty()
                {
                    self.note_missing(object, name, false);
                }
                drop(current);
                self.consult(Need::Operation(op), operands, frame)
            }
            // Such as `dict(other)`.
            (Ok(same), Op::Native(_), [only]) if address(&same) == address(only) => {
                Ok(Some(copy(&same)))
            }
            (Ok(result), ..) => Ok(Some(result)),
        }
    }

    pub(super) fn note_missing(&mut self, object: &Value, name: &Name, is_called: bool) {
        if object.field(name).is_none_or(|it| *it == Value::Unknown) {
            self.missing = Some(Missing { object: object.clone(), name: name.clone(), is_called });
        }
    }

    /// The answer of an operation that asks whether two objects are one, where it does.
    fn by_identity(&self, op: &Op, operands: &[Value], dialect: &Dialect) -> Option<Option<bool>> {
        let [left, right] = operands else { return None };
        let is_asked = !dialect.equality_by_value || *op == Op::Native(&IDENTICAL);
        if !(is_asked && left.is_compound() && right.is_compound()) {
            return None;
        }
        let is_lost = operands.iter().any(|it| *self.heap.contents(it) == Value::Unknown);
        let same = self.heap.is_same(left, right).filter(|_| !is_lost);
        match (op, self.heap.contents(left)) {
            (Op::Compare(Cmp::Ne), _) => Some(same.map(|it| !it)),
            (Op::Compare(Cmp::Eq), _) => Some(same),
            // The language may know an order.
            (Op::Compare(_), _) if dialect.has_open_objects() && left.internal_kind().is_some() => {
                None
            }
            (Op::Compare(_), _) => Some(None),
            (Op::Native(native), _) if **native == IDENTICAL => Some(same),
            (Op::Contains, Value::List(_, items)) if dialect.has_open_objects() => {
                let is_it = |it: &Value| match it.is_compound() {
                    true => self.heap.is_same(it, right),
                    false => it.is_known().then_some(false),
                };
                Some(any_of(items.iter().map(is_it)))
            }
            _ => None,
        }
    }

    /// Does what the language says of these values. `None` if it does not know.
    pub(super) fn consult(
        &mut self,
        need: Need,
        operands: &[Value],
        frame: &Frame,
    ) -> Result<Option<Value>, Stop> {
        let result = self.obey(need, operands, frame);
        self.noting(need, operands, result)
    }

    fn obey(
        &mut self,
        need: Need,
        operands: &[Value],
        frame: &Frame,
    ) -> Result<Option<Value>, Stop> {
        let current: Vec<Value> = operands.iter().map(|it| self.heap.snapshot(it, false)).collect();
        self.step(1 + current.iter().map(Value::weight).sum::<usize>() / 4)?;
        Ok(match self.library.meaning(frame.program, need, &current) {
            None => {
                self.let_escape(&current, if let Need::Call(it) = need { Some(it) } else { None });
                None
            }
            Some(Meaning::Gives(value)) => Some(value),
            Some(Meaning::Constant(value)) => {
                Some(self.admit(&value, true, frame.program.dialect)?)
            }
            Some(Meaning::Enters(entry)) => self.follow(entry)?,
            Some(Meaning::Global(program, finish)) => Some(self.global(&program, finish)?),
            Some(Meaning::Builds(record)) => Some(self.build(record, frame.program.dialect)?),
            Some(Meaning::Asks(call, operands)) => {
                self.consult(Need::Call(&call), &operands, frame)?
            }
            Some(Meaning::Iterates(at)) => {
                let mut operands = operands.to_vec();
                operands[at] = self.drained(&operands[at], frame)?;
                match need {
                    _ if !matches!(operands[at], Value::List(..)) => None,
                    Need::Operation(op) => self.compute(op, &operands, frame)?,
                    _ => self.consult(need, &operands, frame)?,
                }
            }
            Some(Meaning::Fails(fault)) => return Err(Stop::Fault(fault)),
            Some(Meaning::Applies(op)) => self.compute(&op, operands, frame)?,
            Some(Meaning::Once(program)) => Some(self.once(&program, frame)),
            Some(Meaning::Changes { contents, result }) => {
                let object = operands.first().and_then(|it| self.heap.contents_mut(it));
                object.map(|it| *it = copy(&contents)).map(|()| result)
            }
            Some(Meaning::Runs(program, finish)) => {
                let (call, operands) = match need {
                    Need::Outside(_) => (&Call::to(""), &[][..]),
                    // Not the name or the key that it was found by.
                    _ if program.kind == FunctionKind::Property => {
                        (&Call::on_object(), &current[..1])
                    }
                    Need::Call(call) => (call, &current[..]),
                    _ => (&Call::on_object(), &current[..]),
                };
                self.invoke(&program, call, operands)?.map(finish)
            }
        })
    }
}

/// A record with the values that its constructor or factory gave its fields.
fn completed(record: &Value, maker: &Program, made: &Value) -> Value {
    let Value::Record(of, values) = record else { return record.clone() };
    let is_set_later = |field: &Field| matches!(&field.source, FieldSource::Argument { name, .. } if maker.params.iter().all(|it| it.name != *name));
    let value = |(field, given): (&Field, &Value)| match Op::Field(field.name.clone())
        .apply(std::slice::from_ref(made))
    {
        Ok(value) if value != Value::Unknown && !is_set_later(field) => value,
        _ => given.clone(),
    };
    Value::Record(
        of.clone(),
        Arc::new(std::iter::zip(&of.fields, values.iter()).map(value).collect()),
    )
}

/// Whether an operation compares an object with another value, in a way that its class defines.
fn asks_a_class(op: &Op, operands: &[Value]) -> bool {
    let has_object = |values: &[Value]| values.iter().any(|it| it.class().is_some());
    match (op, operands) {
        // Identity is lowered to this.
        (_, [Value::Null | Value::Member(..), _] | [_, Value::Null | Value::Member(..)]) => false,
        (Op::Compare(_), _) => has_object(operands),
        (Op::Contains, [Value::List(_, items), _]) => has_object(items) || has_object(operands),
        _ => false,
    }
}

/// The operands that an operation puts in a set or a map, or looks for there.
fn keys<'a>(op: &Op, operands: &'a [Value]) -> Vec<&'a Value> {
    match (op, operands) {
        (Op::MakeList(Shape::Set), _) => operands.iter().collect(),
        (Op::MakeMap, _) => operands.iter().step_by(2).collect(),
        (Op::Contains | Op::Index(_), [Value::Map(_) | Value::List(Shape::Set, _), key]) => {
            vec![key]
        }
        _ => Vec::new(),
    }
}
