//! Runs a program on values. It stops at the first thing that it does not model exactly.

use std::sync::Arc;

use crate::model::*;

/// Statements and operations for one run.
const MAX_STEPS: usize = 200_000;
const MAX_CALL_DEPTH: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Returns(Value),
    /// It ended without a `return`.
    FallsOff,
    /// On purpose.
    Raises(Name),
    Faults(Fault),
    /// At code that is not modelled, whose text this is.
    Stuck(String),
}

/// Takes one argument for each parameter.
pub fn interpret(program: &Program, arguments: &[Value], library: &dyn Library) -> Ending {
    if program.wrapped {
        return Ending::Stuck(program.name.clone());
    }
    let mut machine = Machine { library, steps_left: MAX_STEPS, depth: 0 };
    match machine.run(program, arguments.iter().map(unshared).collect()) {
        Ok(Some(value)) => Ending::Returns(value),
        Ok(None) => Ending::FallsOff,
        Err(Stop::Raise(error, program_file))
            if program_file == program.path || !error.contains('.') =>
        {
            Ending::Raises(error)
        }
        Err(Stop::Fault(fault)) => Ending::Faults(fault),
        Err(Stop::Stuck(code)) => Ending::Stuck(code),
        Err(_) => Ending::Stuck(program.name.clone()),
    }
}

struct Machine<'a> {
    library: &'a dyn Library,
    steps_left: usize,
    depth: usize,
}

struct Frame<'a> {
    program: &'a Program,
    locals: Vec<Option<Value>>,
}

/// Why the next statement is not run.
enum Stop {
    Break(Label),
    Continue(Label),
    Return(Value),
    Raise(Name, FilePath),
    Fault(Fault),
    Stuck(String),
}

impl Frame<'_> {
    fn stuck(&self, span: Span) -> Stop {
        Stop::Stuck(super::one_line(span.of(&self.program.text)))
    }
}

impl Machine<'_> {
    fn run(&mut self, program: &Program, arguments: Vec<Value>) -> Result<Option<Value>, Stop> {
        let received =
            std::iter::zip(&program.params, arguments).map(|(param, it)| param.receives(it));
        let mut frame = Frame { program, locals: received.map(Some).collect() };
        frame.locals.resize(program.locals.len(), None);
        let new_record = program.new_record().map(|(local, of)| {
            let fields = Arc::new(vec![Value::Unknown; of.fields.len()]);
            frame.locals[local] = Some(Value::Record(of.clone(), fields));
            local
        });
        match self.block(&program.body, &mut frame) {
            Ok(()) | Err(Stop::Return(_)) if new_record.is_some() => {
                Ok(new_record.and_then(|local| frame.locals[local].take()))
            }
            Ok(()) => Ok(None),
            Err(Stop::Return(value)) => Ok(Some(value)),
            Err(stop) => Err(stop),
        }
    }

    fn block(&mut self, statements: &[Stmt], frame: &mut Frame) -> Result<(), Stop> {
        statements.iter().try_for_each(|statement| self.statement(statement, frame))
    }

    fn step(&mut self, cost: usize) -> Result<(), Stop> {
        self.steps_left =
            self.steps_left.checked_sub(cost).ok_or_else(|| Stop::Stuck("a long loop".into()))?;
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt, frame: &mut Frame) -> Result<(), Stop> {
        self.step(1)?;
        match &statement.kind {
            StmtKind::Assign(target, node) => self.assign(statement.span, target, node, frame),
            StmtKind::Eval(node) => self.value(node, frame).map(drop),
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    if self.test(&arm.test, frame)? {
                        return self.block(&arm.body, frame);
                    }
                }
                otherwise.as_ref().map_or(Ok(()), |(_, body)| self.block(body, frame))
            }
            StmtKind::Loop { label, test, body, step } => {
                while test.as_ref().map_or(Ok(true), |test| self.test(test, frame))?
                    && self.round(*label, body, frame)?
                {
                    if !self.round(*label, step, frame)? {
                        break;
                    }
                }
                Ok(())
            }
            StmtKind::Each { label, item, items, body, .. } => {
                // Held during the loop, so that a change to the list is seen to be shared.
                let list = self.value(items, frame)?;
                let is_ordered =
                    !matches!(&list, Value::List(Shape::Set, items) if items.len() > 1);
                for value in list
                    .items(MAX_ITEMS)
                    .filter(|_| is_ordered)
                    .ok_or_else(|| frame.stuck(items.span))?
                {
                    frame.locals[*item] = Some(value);
                    if !self.round(*label, body, frame)? {
                        break;
                    }
                }
                Ok(())
            }
            StmtKind::Labeled(label, body) => self.round(*label, body, frame).map(drop),
            StmtKind::Break(label) => Err(Stop::Break(*label)),
            StmtKind::Continue(label) => Err(Stop::Continue(*label)),
            StmtKind::Return(None) => Err(Stop::Return(frame.program.dialect.nothing.0.clone())),
            StmtKind::Return(Some(node)) => Err(Stop::Return(self.value(node, frame)?)),
            StmtKind::Raise { error, message } => {
                message.iter().try_for_each(|part| self.value(part, frame).map(drop))?;
                let raise = Stop::Raise(error.clone(), frame.program.path.clone());
                Err(if error.is_empty() { frame.stuck(statement.span) } else { raise })
            }
            StmtKind::Try { body, handlers, otherwise, finally } => {
                let outcome = match self.block(body, frame) {
                    Ok(()) => self.block(otherwise, frame),
                    Err(stop) => self.handle(stop, handlers, statement.span, frame),
                };
                if matches!(outcome, Err(Stop::Stuck(_))) {
                    outcome
                } else {
                    self.block(finally, frame).and(outcome)
                }
            }
            StmtKind::Skipped(_) => Ok(()),
        }
    }

    /// Runs the body of a loop. False if it breaks out.
    fn round(&mut self, label: Label, body: &[Stmt], frame: &mut Frame) -> Result<bool, Stop> {
        self.step(1)?;
        match self.block(body, frame) {
            Err(Stop::Break(to)) if to == label => Ok(false),
            Err(Stop::Continue(to)) if to == label => Ok(true),
            other => other.map(|()| true),
        }
    }

    fn handle(
        &mut self,
        stop: Stop,
        handlers: &[Handler],
        span: Span,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        let (names, is_whole_family) = match &stop {
            // `Err(Refusal::TooYoung)` is an `Err`.
            Stop::Raise(error, _) => (error.split('(').take(1).collect(), false),
            Stop::Fault(fault) => ((frame.program.dialect.errors)(*fault).to_vec(), true),
            _ => return Err(stop),
        };
        for handler in handlers.iter().filter(|_| !names.is_empty()) {
            if handler.errors.is_empty() || handler.errors.iter().any(|it| names.contains(&&**it)) {
                return self.block(&handler.body, frame);
            }
            // The raised error may derive from one that the handler names.
            if !is_whole_family {
                return Err(frame.stuck(span));
            }
        }
        Err(stop)
    }

    fn assign(
        &mut self,
        span: Span,
        target: &Target,
        node: &Node,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        let value = self.value(node, frame)?;
        let value = if node.value().is_some() { unshared(&value) } else { value };
        if target.path.is_empty() {
            frame.locals[target.local] = Some(value);
            return Ok(());
        }
        let keys =
            target.keys().map(|key| self.known(key, frame)).collect::<Result<Vec<_>, _>>()?;
        let stored = frame.locals[target.local]
            .as_mut()
            .and_then(|whole| store(whole, &target.path, &keys, value));
        stored.ok_or_else(|| frame.stuck(span))
    }

    fn test(&mut self, node: &Node, frame: &mut Frame) -> Result<bool, Stop> {
        self.value(node, frame)?.as_bool().ok_or_else(|| frame.stuck(node.span))
    }

    fn known(&mut self, node: &Node, frame: &mut Frame) -> Result<Value, Stop> {
        Some(self.value(node, frame)?)
            .filter(|it| *it != Value::Unknown)
            .ok_or_else(|| frame.stuck(node.span))
    }

    fn value(&mut self, node: &Node, frame: &mut Frame) -> Result<Value, Stop> {
        match &node.kind {
            NodeKind::Const(value) => Ok(value.clone()),
            NodeKind::Local(local) => {
                frame.locals[*local].clone().ok_or(Stop::Fault(Fault::Unassigned))
            }
            NodeKind::Outside(..) => Ok(Value::Unknown),
            NodeKind::Apply(op @ (Op::And | Op::Or), parts) => {
                for part in parts {
                    if self.test(part, frame)? == (*op == Op::Or) {
                        return Ok(Value::Bool(*op == Op::Or));
                    }
                }
                Ok(Value::Bool(*op == Op::And))
            }
            NodeKind::Apply(Op::If, parts) if parts.len() == 3 => {
                let chosen = if self.test(&parts[0], frame)? { &parts[1] } else { &parts[2] };
                self.value(chosen, frame)
            }
            NodeKind::Apply(op, parts) => self.operate(node.span, op, parts, frame),
            NodeKind::Call(call) => self.call(node.span, call, frame),
            NodeKind::Unknown { parts, effect, .. } => {
                parts.iter().try_for_each(|part| self.value(part, frame).map(drop))?;
                if *effect == Effect::None {
                    Ok(Value::Unknown)
                } else {
                    Err(frame.stuck(node.span))
                }
            }
            NodeKind::Block(statements, value) => {
                self.block(statements, frame)?;
                let result = self.value(value, frame);
                // A temporary would go on sharing a list that was built in it.
                if let NodeKind::Local(local) = value.kind
                    && frame.program.locals[local].name.is_empty()
                    && result.as_ref().is_ok_and(Value::is_compound)
                {
                    frame.locals[local] = Some(Value::Unknown);
                }
                result
            }
        }
    }

    fn operate(
        &mut self,
        span: Span,
        op: &Op,
        parts: &[Node],
        frame: &mut Frame,
    ) -> Result<Value, Stop> {
        let args =
            parts.iter().map(|part| self.value(part, frame)).collect::<Result<Vec<_>, _>>()?;
        let dialect = frame.program.dialect;
        let by_identity = matches!(op, Op::Compare(_))
            && !dialect.equality_by_value
            && args.iter().all(Value::is_compound);
        let apply = if dialect.integers_are_doubles { Op::apply_to_doubles } else { Op::apply };
        let result = apply(op, &args).map_err(Stop::Fault)?;
        self.step(1 + args.iter().chain([&result]).map(Value::weight).max().unwrap_or(0) / 16)?;
        let is_exact = match &result {
            // Reading an unknown field, or joining unknown texts, cannot go wrong.
            Value::Unknown => match (op, args.as_slice()) {
                (Op::Field(name), [Value::Record(of, _)]) => of.field(name).is_some(),
                (Op::ToText, _) => true,
                (Op::Add, [_, _]) => parts.iter().any(is_text),
                _ => false,
            },
            // A shift is exact, since it is cut to 32 bits next.
            Value::Int(whole) if dialect.integers_are_doubles && !matches!(op, Op::Bits(_)) => {
                whole.to_i64().is_some_and(|it| it.unsigned_abs() <= MAX_SAFE_INTEGER)
            }
            Value::Record(of, _) if op.is_constructor() => of.accepts(&result),
            _ => !by_identity,
        };
        if is_exact { Ok(result) } else { Err(frame.stuck(span)) }
    }

    fn call(&mut self, span: Span, call: &Call, frame: &mut Frame) -> Result<Value, Stop> {
        let operands =
            call.operands().map(|it| self.value(it, frame)).collect::<Result<Vec<_>, _>>()?;
        let callee =
            self.library.function(call).filter(|it| it.is_plain() && self.depth < MAX_CALL_DEPTH);
        let is_dispatched = call.overridable
            && call.receiver.is_some()
            && operands.first() == Some(&Value::Unknown);
        let bound = callee
            .filter(|_| !is_dispatched)
            .and_then(|it| Some((it.arguments(call, &operands)?, it)));
        let (arguments, callee) = bound.ok_or_else(|| frame.stuck(span))?;
        self.step(10)?;
        self.depth += 1;
        let result = self.run(&callee, arguments);
        self.depth -= 1;
        Ok(result?.unwrap_or_else(|| callee.dialect.nothing.0.clone()))
    }
}

/// Whether a node is a text by its form alone, as the parts of a template are.
fn is_text(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Apply(Op::Add, parts) => parts.iter().all(is_text),
        NodeKind::Apply(Op::ToText, _) | NodeKind::Unknown { ty: Type::Text, .. } => true,
        _ => false,
    }
}

/// Changes a part of a value. It fails if another name shares the value, since that name would
/// see the change in the real program and not here.
pub fn store(whole: &mut Value, path: &[Step], keys: &[Value], new: Value) -> Option<()> {
    let Some((step, rest)) = path.split_first() else {
        *whole = new;
        return Some(());
    };
    let (part, keys) = match (step, whole) {
        (Step::Push, Value::List(Shape::List, items)) => {
            return Arc::get_mut(items).map(|it| it.push(new));
        }
        (Step::Field(name), Value::Record(of, fields)) => {
            (Arc::get_mut(fields)?.get_mut(of.field(name)?.0)?, keys)
        }
        (Step::Index(_), Value::List(Shape::List, items)) => (
            Arc::get_mut(items)?.get_mut(usize::try_from(keys.first()?.as_i64()?).ok()?)?,
            &keys[1..],
        ),
        (Step::Index(_), Value::Map(entries)) => {
            let (entries, key) = (Arc::get_mut(entries)?, keys.first()?);
            match entries.iter().position(|(it, _)| it.equals(key) == Some(true)) {
                Some(at) => (&mut entries[at].1, &keys[1..]),
                None => return rest.is_empty().then(|| entries.push((key.clone(), new))),
            }
        }
        _ => return None,
    };
    store(part, rest, keys, new)
}

/// A copy that shares nothing, and so can be changed.
pub fn unshared(value: &Value) -> Value {
    let each = |values: &[Value]| Arc::new(values.iter().map(unshared).collect());
    match value {
        Value::List(shape, items) => Value::List(*shape, each(items)),
        Value::Record(of, fields) => Value::Record(of.clone(), each(fields)),
        Value::Map(entries) => {
            Value::Map(Arc::new(entries.iter().map(|(k, v)| (k.clone(), unshared(v))).collect()))
        }
        _ => value.clone(),
    }
}
