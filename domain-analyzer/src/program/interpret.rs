//! Runs a program on values. It stops at the first thing that it does not model exactly.

mod calls;
mod closures;
mod errors;
mod heap;
mod hitches;
mod iterators;
mod loops;
mod objects;
mod readings;
mod shared;
mod slots;
mod watching;
mod windows;

use std::sync::Arc;

use self::heap::Heap;
pub use self::hitches::{Hitch, Want};
pub use self::readings::{Looked, built, readings};
pub use self::watching::{Watch, trace};
use self::watching::{Watcher, is_guard};
use super::Event;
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

/// What a run shows.
pub struct Observation {
    pub ending: Ending,
    /// Each argument once it is built, and after the call. Only for a language that shares objects,
    /// or a program for runs.
    pub arguments: Vec<(Value, Value)>,
    pub missing: Option<Missing>,
    /// The last thing that failed, and then each call that failed with it.
    pub hitches: Vec<Hitch>,
    pub steps: usize,
    /// It changed a slice that may or may not share its array with another.
    pub has_lost_items: bool,
}

impl Observation {
    pub fn has_ended(&self) -> bool {
        !matches!(self.ending, Ending::Stuck(_) | Ending::Faults(_))
    }

    /// How far it got: whether the arguments were built, and its steps.
    pub fn reach(&self) -> (bool, usize) {
        (!self.arguments.is_empty(), self.steps)
    }
}

/// The last field that a literal was asked for and did not have.
#[derive(Clone)]
pub struct Missing {
    pub object: Value,
    pub name: Name,
    pub is_called: bool,
}

/// Takes one argument for each parameter.
pub fn interpret(program: &Program, arguments: &[Value], library: &dyn Library) -> Ending {
    observe(program, arguments, library).ending
}

/// Whether the constructors in a value are known to raise nothing.
pub fn is_sure_to_be_built(value: &Value, dialect: &Dialect, library: &dyn Library) -> bool {
    Machine::new(library, MAX_STEPS).admit(value, false, dialect).is_ok()
}

pub fn observe(program: &Program, arguments: &[Value], library: &dyn Library) -> Observation {
    Machine::new(library, MAX_STEPS).observe(program, arguments)
}

pub fn observe_within(
    max_steps: usize,
    program: &Program,
    arguments: &[Value],
    library: &dyn Library,
) -> Observation {
    Machine::new(library, max_steps).observe(program, arguments)
}

/// For a program of [`Library::for_runs`].
pub fn observe_closely(
    program: &Program,
    arguments: &[Value],
    library: &dyn Library,
) -> Observation {
    Machine { left: Some(Vec::new()), ..Machine::new(library, MAX_STEPS) }
        .observe(program, arguments)
}

struct Machine<'a> {
    heap: Heap,
    missing: Option<Missing>,
    hitches: hitches::Hitches,
    /// The arguments of the test are being built.
    is_building: bool,
    /// It has used a power, whose last digit differs between JavaScript engines.
    is_approximate: bool,
    yielded: Vec<Value>,
    /// The pin of the generator that is being run ahead.
    generating: Option<usize>,
    /// What the function that is entered next sees outside itself.
    next_scope: Option<Value>,
    /// The arguments as they were passed to it, where it can ask for them.
    next_passed: Option<Vec<Value>>,
    windows: windows::Windows,
    slots: slots::Slots,
    /// The parameters of the last function that has ended. Only programs for runs keep them.
    left: Option<Vec<Value>>,
    outside: foldhash::HashMap<(FilePath, Name), Value>,
    /// Where the shared values start that are being made.
    loading: Vec<(FilePath, usize)>,
    library: &'a dyn Library,
    steps_left: usize,
    depth: usize,
    watcher: Option<Watcher<'a>>,
}

struct Frame<'a> {
    program: &'a Program,
    locals: Vec<Option<Value>>,
    /// Its place among the calls of a trace. A helper has none.
    call: Option<usize>,
    /// Its variables, once a closure may see them.
    scope: Option<Value>,
    /// The scope that it was defined in.
    outer: Option<Value>,
    /// Locals that an iterator has read ahead of time.
    read_ahead: Vec<(LocalId, Value)>,
    handling: Option<Stop>,
    passed: Option<Vec<Value>>,
}

/// Why the next statement is not run.
#[derive(Clone)]
enum Stop {
    Break(Label),
    Continue(Label),
    Return(Value),
    Raise(Name, FilePath),
    Fault(Fault),
    Stuck(String),
}

impl<'a> Frame<'a> {
    fn new(program: &'a Program, locals: Vec<Option<Value>>) -> Self {
        let (call, scope, outer, read_ahead, handling, passed) = Default::default();
        Self { program, locals, call, scope, outer, read_ahead, handling, passed }
    }

    fn stuck(&self, span: Span) -> Stop {
        Stop::Stuck(super::one_line(span.of(&self.program.text)))
    }
}

impl<'a> Machine<'a> {
    fn new(library: &'a dyn Library, steps_left: usize) -> Self {
        Self {
            library,
            steps_left,
            depth: 0,
            heap: Heap::default(),
            missing: None,
            hitches: Default::default(),
            is_building: true,
            is_approximate: false,
            yielded: Vec::new(),
            generating: None,
            next_scope: None,
            next_passed: None,
            windows: Default::default(),
            slots: Default::default(),
            left: None,
            outside: Default::default(),
            loading: Vec::new(),
            watcher: None,
        }
    }

    fn observe(mut self, program: &Program, arguments: &[Value]) -> Observation {
        let max_steps = self.steps_left;
        let (ending, arguments) = self.test_call(program, arguments);
        let steps = max_steps - self.steps_left;
        let has_lost_items = self.windows.has_lost_items;
        let (missing, hitches) = (self.missing, self.hitches.all);
        Observation { ending, arguments, missing, hitches, steps, has_lost_items }
    }

    /// Builds the arguments and calls the function, as a test does.
    fn test_call(
        &mut self,
        program: &Program,
        arguments: &[Value],
    ) -> (Ending, Vec<(Value, Value)>) {
        let is_decorated = program.wrapped && !program.is_generator;
        // A stand-in has none of the methods of the class.
        let lacks_the_method = program.dialect.is_duck_typed()
            && program.has_receiver()
            && !program.is_detached()
            && matches!(arguments.first(), Some(Value::Record(of, _)) if of.name.is_empty());
        if is_decorated && (program.obstacle.is_some() || !program.dialect.has_open_objects())
            || lacks_the_method
            || self.may_be_bypassed(program)
        {
            return (Ending::Stuck(program.name.clone()), Vec::new());
        }
        let mut built = Vec::new();
        for (param, argument) in std::iter::zip(&program.params, arguments) {
            let default = param.default.as_ref().filter(|it| *it == argument);
            match self.admit(default.unwrap_or(argument), default.is_some(), program.dialect) {
                Ok(value) => built.push(value),
                Err(Stop::Stuck(code)) => return (Ending::Stuck(code), Vec::new()),
                Err(_) => return (Ending::Stuck(format!("building {}", param.name)), Vec::new()),
            }
        }
        self.is_building = false;
        let is_watched = program.dialect.shares_objects || self.left.is_some();
        let mut shared = if is_watched { built.clone() } else { Vec::new() };
        let before: Vec<Value> = shared.iter().map(|it| self.heap.snapshot(it, true)).collect();
        // A test may or may not pass a default.
        if program.params.iter().all(|it| it.default.is_none() && it.passing != Passing::Rest) {
            self.next_passed = calls::passed(program, &built, program.has_receiver());
        }
        let outcome = match is_decorated {
            true => self.call_wrapped(program, built).map(Some),
            false => self.run(program, built, None),
        };
        let ending = match outcome {
            Ok(result)
                if self.is_approximate && !result.as_ref().is_some_and(is_compared_roughly) =>
            {
                Ending::Stuck("the last digit of a power".into())
            }
            Ok(_) if program.is_generator => {
                let items = Value::list(std::mem::take(&mut self.yielded));
                Ending::Returns(self.heap.snapshot(&items, true))
            }
            Ok(Some(value)) => Ending::Returns(self.heap.snapshot(&value, true)),
            Ok(None) => Ending::FallsOff,
            Err(Stop::Raise(error, file)) if is_bundled(&file) => Ending::Stuck(error.to_string()),
            Err(Stop::Raise(error, file)) if file == program.path || !error.contains('.') => {
                Ending::Raises(error)
            }
            Err(Stop::Fault(fault)) => Ending::Faults(fault),
            Err(Stop::Stuck(code)) => Ending::Stuck(code),
            Err(_) => Ending::Stuck(program.name.clone()),
        };
        if let Some(left) = self.left.take().filter(|_| !program.dialect.shares_objects) {
            shared = left;
        }
        let after = shared.iter().map(|it| self.heap.snapshot(it, true));
        (ending, before.into_iter().zip(after).collect())
    }

    /// Whether it is a constructor that a call of its class may not reach as it is.
    fn may_be_bypassed(&self, program: &Program) -> bool {
        let is_open =
            program.kind == FunctionKind::Constructor && program.dialect.has_open_objects();
        program.name.rsplit_once('.').filter(|_| is_open).is_some_and(|(class, _)| {
            let class = Value::named(Some(&program.path), class);
            let question = Call::asking(Call::HAS_OWN_MAKER);
            self.library.meaning(program, Need::Call(&question), &[class]).is_some()
        })
    }

    /// A constructor fills in `object`, or else a new one.
    fn run(
        &mut self,
        program: &Program,
        arguments: Vec<Value>,
        object: Option<Value>,
    ) -> Result<Option<Value>, Stop> {
        self.heap.seal_constants(&program.sealed.constants);
        let received =
            std::iter::zip(&program.params, arguments).map(|(param, it)| param.receives(it));
        let mut frame = self.frame(program, received.map(Some).collect());
        frame.locals.resize(frame.program.locals.len(), None);
        frame.outer = self.next_scope.take();
        frame.passed = self.next_passed.take();
        let blank = program.new_record().map(|(_, of)| match program.dialect.has_open_objects() {
            true => of.blank(),
            false => Value::Record(of.clone(), Arc::new(vec![Value::Unknown; of.fields.len()])),
        });
        let object = object.or(blank).filter(|_| program.kind == FunctionKind::Constructor);
        let new_record =
            object.zip(frame.locals.get_mut(program.params.len())).map(|(object, local)| {
                *local = Some(object);
                program.params.len()
            });
        let outcome = self.block(&frame.program.body, &mut frame);
        if let Some(left) = &mut self.left {
            let params = frame.locals.iter().take(program.params.len());
            *left = params.map(|it| it.clone().unwrap_or(Value::Unknown)).collect();
        }
        match outcome {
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
        let left = self.steps_left.checked_sub(cost);
        self.steps_left = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| Stop::Stuck("a long loop".into()))
    }

    fn statement(&mut self, statement: &Stmt, frame: &mut Frame) -> Result<(), Stop> {
        self.step(1)?;
        self.note(Event::Statement(statement.span), frame.call);
        match &statement.kind {
            StmtKind::Assign(target, node) => self
                .assign(statement.span, target, node, frame)
                .or_else(|stop| self.guess(stop, statement.span)),
            StmtKind::Eval(node) => self.value(node, frame).map(drop),
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    if self.decide(&arm.test, !arm.implicit, &|| !is_guard(&arm.body), frame)? {
                        return self.block(&arm.body, frame);
                    }
                }
                otherwise.as_ref().map_or(Ok(()), |(_, body)| self.block(body, frame))
            }
            StmtKind::Loop { .. } | StmtKind::Each { .. } => {
                let mut rounds = 0;
                let outcome = self.repeat(statement, &mut rounds, frame);
                self.note(Event::Rounds(statement.span, rounds), frame.call);
                outcome
            }
            StmtKind::Labeled(label, body) => self.round(*label, body, frame).map(drop),
            StmtKind::Break(label) => Err(Stop::Break(*label)),
            StmtKind::Continue(label) => Err(Stop::Continue(*label)),
            StmtKind::Return(None) => Err(Stop::Return(frame.program.dialect.nothing.0.clone())),
            StmtKind::Return(Some(node)) => Err(Stop::Return(self.value(node, frame)?)),
            StmtKind::Raise { error, message } => {
                let parts = message.iter().map(|part| self.value(part, frame));
                let parts = parts.collect::<Result<Vec<_>, _>>()?;
                let raise = Stop::Raise(error.clone(), frame.program.path.clone());
                Err(if error.is_empty() {
                    self.raised(statement.span, &parts, frame)
                } else {
                    raise
                })
            }
            StmtKind::Try { body, handlers, otherwise, finally } => {
                let outcome = match self.attempt(body, handlers.len(), frame) {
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

    fn assign(
        &mut self,
        span: Span,
        target: &Target,
        node: &Node,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        let value = self.assigned(node, frame)?;
        if target.path.is_empty() {
            self.note(Event::Defines(target.local, span), frame.call);
            return self.define(target.local, value, frame);
        }
        let keys =
            target.keys().map(|key| self.known(key, frame)).collect::<Result<Vec<_>, _>>()?;
        if frame.program.dialect.shares_objects {
            return self.change(span, target, &keys, value, frame);
        }
        let stored = frame.locals[target.local]
            .as_mut()
            .and_then(|whole| store(whole, &target.path, &keys, value));
        stored.ok_or_else(|| frame.stuck(span))
    }

    fn known(&mut self, node: &Node, frame: &mut Frame) -> Result<Value, Stop> {
        Some(self.value(node, frame)?)
            .filter(|it| *it != Value::Unknown)
            .ok_or_else(|| frame.stuck(node.span))
    }

    fn value(&mut self, node: &Node, frame: &mut Frame) -> Result<Value, Stop> {
        let value = self.evaluate(node, frame)?;
        if value.is_compound() && frame.program.sealed.results.contains(&node.span) {
            self.heap.seal(&value);
        }
        Ok(value)
    }

    fn evaluate(&mut self, node: &Node, frame: &mut Frame) -> Result<Value, Stop> {
        match &node.kind {
            NodeKind::Const(value) => match self.whole_table(node, frame) {
                Some(table) => Ok(table),
                None => self.admit(value, true, frame.program.dialect),
            },
            NodeKind::Local(local) => {
                self.note(Event::Uses(*local, node.span), frame.call);
                self.local(*local, frame)
            }
            NodeKind::Outside(name, _) => self.outside(name, node, frame),
            NodeKind::Apply(Op::And | Op::Or | Op::Not, _) => {
                self.test(node, false, &|| true, frame).map(Value::Bool)
            }
            NodeKind::Apply(Op::If, parts) if parts.len() == 3 => {
                let holds = self.decide(&parts[0], parts[0].span != node.span, &|| true, frame)?;
                self.value(if holds { &parts[1] } else { &parts[2] }, frame)
            }
            NodeKind::Apply(op, parts) => {
                self.operate(node.span, op, parts, frame).or_else(|stop| self.pass(stop, node.span))
            }
            NodeKind::Call(call) => {
                self.call(node.span, call, frame).or_else(|stop| self.pass(stop, node.span))
            }
            NodeKind::Unknown { parts, effect, .. } => {
                let operands = parts
                    .iter()
                    .map(|part| self.value(part, frame))
                    .collect::<Result<Vec<_>, _>>()?;
                if *effect == Effect::None {
                    return Ok(Value::Unknown);
                }
                self.let_escape(&operands, None);
                self.pass(frame.stuck(node.span), node.span)
            }
            NodeKind::Block(statements, value) => {
                self.block(statements, frame)?;
                let value = in_a_run(statements).unwrap_or(value);
                let result = self.value(value, frame);
                // A temporary would go on sharing a list that was built in it.
                if let NodeKind::Local(local) = value.kind
                    && !frame.program.dialect.shares_objects
                    && self.left.is_none()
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
        let dialect = frame.program.dialect;
        // A table is not copied just to look something up in it.
        let is_lookup = matches!(op, Op::Index(_) | Op::Contains | Op::Len(_));
        let table = parts.first().and_then(Node::value).filter(|_| is_lookup);
        let table = table.filter(|_| self.whole_table(&parts[0], frame).is_none());
        let mut args = Vec::from_iter(table.cloned());
        for part in &parts[args.len()..] {
            args.push(self.value(part, frame)?);
        }
        self.note_gap(span, op, &args, frame.call);
        if matches!(args[..], [Value::List(Shape::List | Shape::Set, _) | Value::Map(_), _])
            && dialect.is_duck_typed()
            && is_augmented(op, parts[0].span, span, &frame.program.text)
        {
            return self.consult(Need::InPlace(op), &args, frame)?.ok_or_else(|| frame.stuck(span));
        }
        if dialect.is_duck_typed()
            && args.iter().any(|it| it.class().is_some())
            && is_equality(parts, &frame.program.text)
        {
            return self
                .consult(Need::Operation(op), &args, frame)?
                .ok_or_else(|| frame.stuck(span));
        }
        self.is_approximate |= *op == Op::Pow
            && dialect.integers_are_doubles
            && args[1] != Value::int(2)
            && args.iter().any(|it| it.as_i64().is_none_or(|it| it < 0));
        let Some(result) = self.compute(op, &args, frame)? else {
            // Joining unknown texts cannot go wrong, and no more can arithmetic on doubles.
            let is_arithmetic = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::FloatDiv);
            let may_be_text = |it: &Value| matches!(it, Value::Text(_) | Value::Unknown);
            let cannot_fail = *op == Op::ToText
                || *op == Op::Add
                    && parts.iter().any(is_text)
                    && (!dialect.is_duck_typed() || args.iter().all(may_be_text))
                || is_arithmetic && dialect.integers_are_doubles && args.contains(&Value::Unknown);
            return if cannot_fail { Ok(Value::Unknown) } else { Err(frame.stuck(span)) };
        };
        match &result {
            // A shift is exact, since it is cut to 32 bits next.
            Value::Int(whole)
                if dialect.integers_are_doubles
                    && !matches!(op, Op::Bits(_))
                    && whole.to_i64().is_none_or(|it| it.unsigned_abs() > MAX_SAFE_INTEGER) =>
            {
                Err(frame.stuck(span))
            }
            Value::Record(of, _) if op.is_constructor() && !of.accepts(&result) => {
                Err(frame.stuck(span))
            }
            _ if op.is_constructor() => self.build(result, dialect),
            _ if table.is_some() => self.admit(&result, true, dialect),
            _ => Ok(result),
        }
    }
}

/// What a run takes for the value of a block, where the analysis makes do with less.
fn in_a_run(statements: &[Stmt]) -> Option<&Node> {
    match &statements.last()?.kind {
        StmtKind::Eval(Node { kind: NodeKind::Call(call), .. })
            if &*call.name == Call::IN_A_RUN =>
        {
            call.callee.as_ref()
        }
        _ => None,
    }
}

/// Whether an operation is written as `a += b` is. Only a run tells that from `a = a + b`.
fn is_augmented(op: &Op, left: Span, whole: Span, text: &str) -> bool {
    let rest = text.get(left.end..whole.end).unwrap_or_default();
    let rest = rest.trim_start_matches(|it: char| it.is_whitespace() || it == '\\');
    matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Bits(_))
        && rest.strip_prefix(['+', '-', '*', '&', '|', '^']).is_some_and(|it| it.starts_with('='))
}

/// Whether operands stand around `==` or `!=`. Only a run tells `a == None` from `a is None`.
fn is_equality(parts: &[Node], text: &str) -> bool {
    let [left, right] = parts else { return false };
    let between = text.get(left.span.end..right.span.start).unwrap_or_default();
    ["==", "!="]
        .contains(&between.trim_matches(|it: char| it.is_whitespace() || "()\\".contains(it)))
}

/// Whether a test allows for rounding in such a result, or else has no need to.
fn is_compared_roughly(result: &Value) -> bool {
    match result {
        Value::Float(number) => number.abs() < 1e6,
        other => matches!(other, Value::Int(_) | Value::Bool(_) | Value::Text(_)),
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
                // `True` may be the key `1`.
                None if key.is_key() && entries.iter().any(|(it, _)| it.equals(key).is_none()) => {
                    return None;
                }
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
