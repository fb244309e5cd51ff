//! Functions as values: the variables that they see, and calls of them.

use super::{Frame, Machine, Stop};
use crate::model::*;

impl Machine<'_> {
    /// The function at a place. From now on the frame's variables are kept where it can see them.
    pub(super) fn closure(&mut self, span: Span, frame: &mut Frame) -> Value {
        if frame.scope.is_none() {
            let names = frame.program.locals.iter().map(|it| &*it.name);
            let named = names.enumerate().filter(|(_, name)| !name.is_empty());
            let variables = named.map(|(local, name)| (name, shared_value(frame, local)));
            let outer = frame.outer.clone().map(|it| (Value::OUTER, it));
            frame.scope = Some(Value::internal("scope", variables.chain(outer)));
        }
        Value::closure(&frame.program.path, span, frame.scope.clone().unwrap_or(Value::Null))
    }

    /// Gives a local a value. That fails if an iterator has already used the earlier one.
    pub(super) fn define(
        &mut self,
        local: LocalId,
        value: Value,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        frame.locals[local] = Some(value);
        let name = &frame.program.locals[local].name;
        let stuck = || Stop::Stuck(name.to_string());
        if frame.read_ahead.iter().any(|(it, by)| *it == local && self.heap.is_pending(by)) {
            return Err(stuck());
        }
        if let Some(scope) = frame.scope.as_ref().filter(|_| !name.is_empty()) {
            let contents = self.heap.contents_mut(scope).ok_or_else(stuck)?;
            *contents = contents.with_field(name, shared_value(frame, local)).ok_or_else(stuck)?;
        }
        Ok(())
    }

    /// A variable of a function around this one.
    pub(super) fn captured(&self, name: &str, frame: &Frame) -> Option<Value> {
        let mut scope = self.heap.contents(frame.outer.as_ref()?);
        loop {
            match scope.field(name) {
                Some(value) => return Some(value.clone()),
                None => scope = self.heap.contents(scope.field(Value::OUTER)?),
            }
        }
    }

    /// It fails for a variable that is unknown, which may be one of two with its name.
    pub(super) fn assign_captured(
        &mut self,
        name: &str,
        value: Value,
        frame: &Frame,
    ) -> Option<Value> {
        let mut scope = frame.outer.clone()?;
        while self.heap.contents(&scope).field(name).is_none() {
            scope = self.heap.contents(&scope).field(Value::OUTER)?.clone();
        }
        let contents =
            self.heap.contents_mut(&scope).filter(|it| it.field(name) != Some(&Value::Unknown))?;
        *contents = contents.with_field(&name.into(), value.clone())?;
        Some(value)
    }

    /// The value of a local, which a closure may have assigned.
    pub(super) fn local(&self, local: LocalId, frame: &Frame) -> Result<Value, Stop> {
        let scope = frame.scope.as_ref().filter(|_| frame.program.locals[local].shared);
        let assigned =
            scope.and_then(|it| self.heap.contents(it).field(&frame.program.locals[local].name));
        assigned.or(frame.locals[local].as_ref()).cloned().ok_or(Stop::Fault(Fault::Unassigned))
    }

    /// `None` if the operands do not fit.
    pub(super) fn follow(&mut self, entry: Entry) -> Result<Option<Value>, Stop> {
        let Entry { program, mut operands, names, scope } = entry;
        let is_constructor = program.kind == FunctionKind::Constructor && !operands.is_empty();
        let object = is_constructor.then(|| operands.remove(0));
        let Some(arguments) = self.bind(&program, &Call::to("").naming(&names), &operands)? else {
            return Ok(None);
        };
        let inputs = [&arguments[..], scope.as_slice()].concat();
        let run = |machine: &mut Self| {
            machine.next_scope = scope;
            let result = machine.enter(&program, arguments, object);
            machine.next_scope = None;
            result
        };
        match program.is_generator {
            true => self.generate(&inputs, &program.name, |it| run(it).map(drop)).map(Some),
            false => run(self).map(Some),
        }
    }

    /// The value of a variable that its module works out once. Nothing may change it in a run,
    /// since the tests that come later would see that.
    pub(super) fn global(
        &mut self,
        program: &Program,
        finish: fn(Value) -> Value,
    ) -> Result<Value, Stop> {
        let key = (program.path.clone(), Name::from(format!("at {}", program.span.start)));
        if let Some(known) = self.outside.get(&key) {
            return Ok(known.clone());
        }
        self.outside.insert(key.clone(), Value::Unknown);
        let is_building = std::mem::take(&mut self.is_building);
        let made = self.enter(program, Vec::new(), None).unwrap_or(Value::Unknown);
        self.is_building = is_building;
        let value = finish(self.heap.snapshot(&made, false));
        let parts = self.heap.reach(std::slice::from_ref(&value));
        self.step(parts.len())?;
        parts.values().for_each(|it| self.heap.note_constant(it));
        self.heap.pin(None, parts);
        self.outside.insert(key, value.clone());
        Ok(value)
    }

    /// Calls a function or a class as a test does, where more than its body has a say in that.
    pub(super) fn call_named(
        &mut self,
        callee: Value,
        positional: Vec<Value>,
        named: Vec<(Name, Value)>,
        caller: &Program,
    ) -> Result<Value, Stop> {
        let (names, values): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        let (call, stuck) = (Call::of_value(&names), Stop::Stuck(callee.to_string()));
        let operands = [positional, values, vec![callee]].concat();
        self.consult(Need::Call(&call), &operands, &Frame::new(caller, Vec::new()))?.ok_or(stuck)
    }

    /// Calls a function through its decorators. They may tell an argument that is left out from one
    /// that is given, and a test may do either with a default.
    pub(super) fn call_wrapped(
        &mut self,
        function: &Program,
        arguments: Vec<Value>,
    ) -> Result<Value, Stop> {
        let (mut positional, mut named) = (Vec::new(), Vec::new());
        for (param, argument) in std::iter::zip(&function.params, arguments) {
            match param.passing {
                Passing::Rest => {}
                _ if param.default.as_ref() == Some(&argument) => {
                    return Err(Stop::Stuck(function.name.clone()));
                }
                Passing::Positional => positional.push(argument),
                Passing::NamedOnly => named.push((param.name.clone(), argument)),
            }
        }
        let callee = Value::named(Some(&function.path), &*function.name);
        self.call_named(callee, positional, named, function)
    }
}

/// A closure finds a variable by its name, which that of a comprehension may have too.
fn shared_value(frame: &Frame, local: LocalId) -> Value {
    let locals = &frame.program.locals;
    let is_alone = locals.iter().filter(|it| it.name == locals[local].name).count() == 1;
    frame.locals[local].clone().filter(|_| is_alone).unwrap_or(Value::Unknown)
}
