//! Calls in a run: which code they reach, and with which arguments.

use std::collections::VecDeque;

use super::{Frame, MAX_CALL_DEPTH, Machine, Stop, Want};
use crate::model::*;
use crate::program::{Part, walk};

pub(super) const ARGUMENTS: &str = "arguments";

impl Machine<'_> {
    pub(super) fn call(
        &mut self,
        span: Span,
        call: &Call,
        frame: &mut Frame,
    ) -> Result<Value, Stop> {
        let is_open = frame.program.dialect.has_open_objects();
        match (&*call.name, &call.args[..]) {
            (Call::IN_A_RUN, _) => return Ok(Value::Null),
            (Call::CAUGHT, _) => return Ok(frame.caught()),
            (Call::CLOSURE, _) => return Ok(self.closure(span, frame)),
            (Call::ASSIGN, [name, value]) => {
                let (name, value) = (self.value(name, frame)?, self.value(value, frame)?);
                return self
                    .assign_captured(&name.unquoted(), value, frame)
                    .ok_or_else(|| frame.stuck(span));
            }
            (Call::LAZILY, [gathering]) => return self.lazily(gathering, frame),
            _ => {}
        }
        let callee = call.callee.as_ref().map(|it| self.value(it, frame)).transpose()?;
        let spread;
        let (call, mut operands): (_, Vec<_>) = if call.spread && is_open {
            spread = self.spread(call, frame)?;
            (&spread.0, spread.1)
        } else {
            (call, call.operands().map(|it| self.value(it, frame)).collect::<Result<_, _>>()?)
        };
        if let (true, Call::YIELD, [items]) = (call.is_built_in, &*call.name, &operands[..]) {
            let items = self.drained(items, frame)?;
            let Value::List(Shape::List | Shape::Tuple, items) = self.heap.contents(&items) else {
                self.note_hitch(Want::Items, &[items]);
                return Err(frame.stuck(span));
            };
            self.give(&items.clone())?;
            return Ok(frame.program.dialect.nothing.0.clone());
        }
        if let (Some(left), Call::LEFT, [at]) = (&self.left, &*call.name, &operands[..]) {
            let value = at.as_i64().and_then(|at| left.get(at as usize));
            return Ok(value.cloned().unwrap_or(Value::Unknown));
        }
        if let (true, Call::WINDOW, [part, whole, offset]) =
            (call.is_built_in, &*call.name, &operands[..])
        {
            self.step(self.windows.len() / 8)?;
            let offset = offset.as_i64().map(|it| it as usize);
            let related = self.windows.relate(part, whole, offset, &mut self.heap);
            return related.map(|()| part.clone()).ok_or_else(|| frame.stuck(span));
        }
        if call.is_built_in && call.name.starts_with("(slot") {
            return self.slots.operate(&call.name, &operands).ok_or_else(|| frame.stuck(span));
        }
        if call.is_built_in && &*call.name == Call::CACHE_KEY {
            let objects = self.heap.reach(&operands);
            if operands.iter().any(|it| it.class().is_some()) {
                self.step(objects.len())?;
                self.heap.pin(None, objects);
            }
        }
        let is_dispatched = call.receiver.is_some() && (is_open || call.overridable);
        operands.extend(callee);
        let cannot_fail = call.is_built_in && call.effect == Effect::None;
        if is_dispatched || call.reference.is_none() || call.callee.is_some() {
            match self.consult(Need::Call(call), &operands, frame) {
                Ok(None) => {}
                Err(Stop::Stuck(_)) if cannot_fail => {}
                result => return result.map(|it| it.unwrap_or(Value::Unknown)),
            }
        }
        if cannot_fail {
            return Ok(Value::Unknown);
        }
        if let [object @ Value::Record(of, _), ..] = &operands[..]
            && is_dispatched
            && of.name.is_empty()
        {
            self.note_missing(object, &call.name, true);
        }
        let is_unsure = is_dispatched && (is_open || operands.first() == Some(&Value::Unknown))
            || call.callee.is_some();
        let callee = self.library.function(call).filter(|_| !is_unsure);
        let callee = callee.ok_or_else(|| frame.stuck(span))?;
        match self.invoke(&callee, call, &operands) {
            // Such as a new random name.
            Err(Stop::Stuck(_)) if is_open && operands.is_empty() && only_computes(&callee) => {
                Ok(Value::Unknown)
            }
            result => result?.ok_or_else(|| frame.stuck(span)),
        }
    }

    /// `None` if the call does not fit the callee, or gives something else than its body does.
    pub(super) fn invoke(
        &mut self,
        callee: &Program,
        call: &Call,
        operands: &[Value],
    ) -> Result<Option<Value>, Stop> {
        let arguments = match callee.dialect.has_open_objects() {
            true => self.bind(callee, call, operands)?,
            false => callee.arguments(call, operands),
        };
        let object = match (callee.kind, &call.receiver, &call.result) {
            (FunctionKind::Constructor, Some(_), _) if &*call.name == Call::NEW_ALIKE => {
                operands.first().and_then(Value::class).map(|it| it.blank())
            }
            (FunctionKind::Constructor, Some(_), _) => operands.first().cloned(),
            (FunctionKind::Constructor, None, Type::Record(of))
                if !of.name.is_empty() && callee.dialect.has_open_objects() =>
            {
                Some(of.blank())
            }
            _ => None,
        };
        let is_constructor = object.is_some() && callee.dialect.shares_objects && !callee.wrapped;
        let arguments = arguments.filter(|_| callee.is_plain() || is_constructor);
        self.next_passed = passed(callee, operands, call.receiver.is_some());
        let result = arguments.map(|it| self.enter(callee, it, object)).transpose();
        self.next_passed = None;
        result
    }

    /// Runs a callee. A constructor is given its object.
    pub(super) fn enter(
        &mut self,
        callee: &Program,
        arguments: Vec<Value>,
        object: Option<Value>,
    ) -> Result<Value, Stop> {
        if self.depth >= MAX_CALL_DEPTH {
            return Err(Stop::Stuck(callee.name.clone()));
        }
        self.step(10)?;
        self.depth += 1;
        let result = self.run(callee, arguments, object);
        self.depth -= 1;
        Ok(result?.unwrap_or_else(|| callee.dialect.nothing.0.clone()))
    }

    /// The same call with each item of a spread list or map as an argument, and its operands.
    fn spread(&mut self, call: &Call, frame: &mut Frame) -> Result<(Call, Vec<Value>), Stop> {
        let (mut operands, mut named) = (Vec::new(), Vec::new());
        for node in call.receiver.iter().chain(&call.args) {
            let written = node.span.of(&frame.program.text);
            let whole = match &node.kind {
                NodeKind::Unknown { parts, .. }
                    if written.starts_with('*') || written.starts_with("...") =>
                {
                    parts.first()
                }
                _ => None,
            };
            let mut value = self.value(whole.unwrap_or(node), frame)?;
            if whole.is_some() && !written.starts_with("**") {
                value = self.drained(&value, frame)?;
            }
            match self.heap.contents(&value) {
                _ if whole.is_none() => operands.push(value.clone()),
                Value::List(Shape::List | Shape::Tuple, items) if !written.starts_with("**") => {
                    operands.extend(items.iter().cloned());
                }
                Value::Map(entries) if written.starts_with("**") => {
                    for (key, it) in entries.iter() {
                        let name = key.as_text().ok_or_else(|| frame.stuck(node.span))?;
                        named.push((Name::from(name), it.clone()));
                    }
                }
                _ => {
                    let keys = written.starts_with("**").then(|| Want::Method("keys".into()));
                    self.note_hitch(keys.unwrap_or(Want::Items), &[value]);
                    return Err(frame.stuck(node.span));
                }
            }
        }
        for (name, node) in &call.named {
            named.push((name.clone(), self.value(node, frame)?));
        }
        let blank = Node::constant(Span::default(), Value::Unknown);
        let args = vec![blank.clone(); operands.len() - usize::from(call.receiver.is_some())];
        operands.extend(named.iter().map(|(_, it)| it.clone()));
        let named = named.into_iter().map(|(name, _)| (name, blank.clone())).collect();
        Ok((Call { args, named, spread: false, ..call.clone() }, operands))
    }

    /// As [`Program::arguments`], and gathers those that are left over.
    pub(super) fn bind(
        &mut self,
        callee: &Program,
        call: &Call,
        operands: &[Value],
    ) -> Result<Option<Vec<Value>>, Stop> {
        let (positional, named) = operands.split_at(operands.len() - call.named.len());
        let unused = usize::from(call.receiver.is_some() && !callee.has_receiver());
        let mut positional: VecDeque<Value> = positional[unused..].iter().cloned().collect();
        let names = call.named.iter().map(|(name, _)| Value::Text(name.clone()));
        let mut named: Vec<(Value, Value)> = names.zip(named.iter().cloned()).collect();
        let mut arguments = Vec::new();
        for param in &callee.params {
            let by_name = named.iter().position(|(name, _)| name.as_text() == Some(&param.name));
            arguments.push(match (param.passing, param.when_left_out(), by_name) {
                (Passing::Rest, Value::List(shape, _), _) => {
                    Value::List(shape, Vec::from(std::mem::take(&mut positional)).into())
                }
                (Passing::Rest, ..) => Value::Map(std::mem::take(&mut named).into()),
                (Passing::Positional, ..) if !positional.is_empty() => match by_name {
                    Some(_) => return Ok(None),
                    None => positional.pop_front().unwrap_or(Value::Unknown),
                },
                (.., Some(at)) => named.remove(at).1,
                _ => match callee.omitted(param) {
                    Some(default) => self.admit(&default, true, callee.dialect)?,
                    None => return Ok(None),
                },
            });
        }
        let takes_more = callee.dialect.nothing.0 == Value::Undefined;
        Ok((named.is_empty() && (positional.is_empty() || takes_more)).then_some(arguments))
    }
}

/// What JavaScript calls `arguments`, for a function that mentions it.
pub(super) fn passed(
    callee: &Program,
    operands: &[Value],
    has_receiver: bool,
) -> Option<Vec<Value>> {
    let may_ask = callee.dialect.integers_are_doubles
        && callee.is_plain()
        && callee.span.of(&callee.text).contains(ARGUMENTS);
    may_ask.then(|| operands.iter().skip(usize::from(has_receiver)).cloned().collect())
}

impl Frame<'_> {
    /// It is unknown once a parameter is assigned, which changes it in some modes.
    pub(super) fn arguments(&self) -> Option<Value> {
        let passed = self.passed.as_ref()?;
        let params =
            &self.locals[usize::from(self.program.has_receiver())..self.program.params.len()];
        let is_intact = std::iter::zip(params, passed).all(|(now, it)| now.as_ref() == Some(it));
        is_intact.then(|| Value::List(Shape::Tuple, passed.clone().into()))
    }
}

/// Whether a function neither raises an error, calls other code nor changes anything.
fn only_computes(function: &Program) -> bool {
    function.dialect.nothing.0 == Value::Undefined
        && function.is_plain()
        && walk(&function.body).all(|part| match part {
            Part::Stmt(it) => !matches!(it.kind, StmtKind::Raise { .. } | StmtKind::Loop { .. }),
            Part::Node(it) => !matches!(
                it.kind,
                NodeKind::Call(_)
                    | NodeKind::Outside(..)
                    | NodeKind::Unknown { effect: Effect::Any, .. }
            ),
        })
}
