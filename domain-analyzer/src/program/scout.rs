//! Reads the calls out of test code. It runs what it can and goes on past all else, so that an
//! argument is either the real one or `Unknown`.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::interpret::{store, unshared};
use super::walk::{Changes, Part, walk};
use crate::model::*;

/// Steps for one test, after which its loops are read once with unknown values.
const MAX_STEPS: usize = 10_000;
/// More for a long file, so that a written table is always read whole.
const BYTES_PER_STEP: usize = 4;
const MAX_DEPTH: usize = 4;

/// A call in a test, or a mention of a name whose calls cannot be seen.
#[derive(Debug)]
pub struct Sighting {
    /// Shared by all the rounds of a loop. `None` for a field, a new record or a bare name.
    pub call: Option<Arc<Call>>,
    pub operands: Vec<Value>,
    /// The row of the table, or else the call.
    pub span: Span,
    pub skipped: bool,
}

/// The tests and helpers of one file.
pub struct TestCode {
    programs: Vec<Program>,
    by_name: HashMap<Name, Vec<usize>>,
    /// The programs that call or mention each name.
    users: HashMap<Name, Vec<usize>>,
}

impl TestCode {
    pub fn new(programs: Vec<Program>) -> Self {
        let mut code = Self { programs, by_name: HashMap::default(), users: HashMap::default() };
        for (at, program) in code.programs.iter().enumerate() {
            code.by_name.entry(program.short_name().into()).or_default().push(at);
            for name in walk(&program.body).flat_map(names).unique() {
                code.users.entry(name.into()).or_default().push(at);
            }
        }
        code
    }

    /// The calls and mentions of one name. Only the tests that can lead to it are read.
    pub fn scout(&self, name: &str, library: &dyn Library) -> Vec<Sighting> {
        let users = |name: &str| self.users.get(name).into_iter().flatten().copied();
        let mut leads: BTreeSet<usize> = users(name).collect();
        for _ in 0..MAX_DEPTH {
            leads.extend(
                leads.iter().flat_map(|at| users(self.programs[*at].short_name())).collect_vec(),
            );
        }
        let (sightings, followed, calls) = Default::default();
        let mut scout = Scout {
            code: self,
            wanted: name,
            library,
            sightings,
            followed,
            calls,
            steps_left: 0,
            depth: 0,
            row: None,
            skipped: false,
        };
        let helpers_last = leads
            .into_iter()
            .sorted_by_key(|at| users(self.programs[*at].short_name()).count() > 0);
        for at in helpers_last {
            if !scout.followed.contains(&at) {
                scout.steps_left = MAX_STEPS + self.programs[at].text.len() / BYTES_PER_STEP;
                scout.run(&self.programs[at], Vec::new());
            }
        }
        scout.sightings
    }
}

/// The names under which a part of a test may use a function.
fn names(part: Part<'_>) -> impl Iterator<Item = &str> {
    let Part::Node(node) = part else { return [None, None].into_iter().flatten() };
    let names = match &node.kind {
        NodeKind::Call(call) => call_names(call),
        NodeKind::Outside(name, _) | NodeKind::Apply(Op::Field(name), _) => {
            [name.rsplit('.').next(), None]
        }
        NodeKind::Const(Value::Record(of, _)) | NodeKind::Apply(Op::MakeRecord(of), _) => {
            [Some(&*of.name), None]
        }
        _ => [None, None],
    };
    names.into_iter().flatten()
}

/// As it is written, and as it is defined. They differ after `import f as g`.
fn call_names(call: &Call) -> [Option<&str>; 2] {
    [Some(&call.name), call.reference.as_ref().and_then(|it| it.name.rsplit('.').next())]
}

struct Scout<'a> {
    code: &'a TestCode,
    wanted: &'a str,
    library: &'a dyn Library,
    sightings: Vec<Sighting>,
    /// The helpers that a test has called.
    followed: BTreeSet<usize>,
    calls: HashMap<*const Call, Arc<Call>>,
    steps_left: usize,
    depth: usize,
    row: Option<Span>,
    skipped: bool,
}

enum Jump {
    Break(Label),
    Continue(Label),
    Return(Value),
}

type Locals = Vec<Value>;

impl Scout<'_> {
    fn run(&mut self, program: &Program, mut locals: Locals) -> Value {
        locals.resize(program.locals.len(), Value::Unknown);
        let returns = walk(&program.body)
            .filter(|it| matches!(it, Part::Stmt(Stmt { kind: StmtKind::Return(_), .. })));
        match self.block(&program.body, &mut locals) {
            // With several, one may have been passed by under a condition that is not known.
            Err(Jump::Return(value)) if returns.count() == 1 => value,
            _ => Value::Unknown,
        }
    }

    fn block(&mut self, statements: &[Stmt], locals: &mut Locals) -> Result<(), Jump> {
        statements.iter().try_for_each(|statement| self.statement(statement, locals))
    }

    /// Reads statements that may run any number of times, or not at all.
    fn perhaps(&mut self, statements: &[Stmt], locals: &mut Locals) {
        _ = self.block(statements, locals);
        forget(statements, locals);
    }

    fn statement(&mut self, statement: &Stmt, locals: &mut Locals) -> Result<(), Jump> {
        self.steps_left = self.steps_left.saturating_sub(1);
        match &statement.kind {
            StmtKind::Assign(target, node) => {
                let value = self.value(node, locals);
                let keys: Vec<Value> = target.keys().map(|key| self.value(key, locals)).collect();
                let whole = &mut locals[target.local];
                // Copying only what is shared keeps the filling of a long list linear.
                let put = |whole: &mut Value| store(whole, &target.path, &keys, value.clone());
                if put(whole).is_none() {
                    let mut copy = unshared(whole);
                    *whole = put(&mut copy).map_or(Value::Unknown, |()| copy);
                }
            }
            StmtKind::Eval(node) => _ = self.value(node, locals),
            StmtKind::If { arms, otherwise } => {
                return self.branch(arms, otherwise.as_ref().map(|it| &*it.1), locals);
            }
            StmtKind::Loop { .. } | StmtKind::Each { .. } => return self.repeat(statement, locals),
            StmtKind::Labeled(label, body) => _ = self.round(*label, body, locals)?,
            StmtKind::Break(label) => return Err(Jump::Break(*label)),
            StmtKind::Continue(label) => return Err(Jump::Continue(*label)),
            StmtKind::Return(node) => {
                return Err(Jump::Return(
                    node.as_ref().map_or(Value::Unknown, |it| self.value(it, locals)),
                ));
            }
            StmtKind::Raise { message, .. } => {
                message.iter().for_each(|it| _ = self.value(it, locals))
            }
            StmtKind::Try { body, handlers, otherwise, finally } => {
                let outcome = self.block(body, locals);
                handlers.iter().for_each(|handler| self.perhaps(&handler.body, locals));
                self.perhaps(otherwise, locals);
                return self.block(finally, locals).and(outcome);
            }
            StmtKind::Skipped(body) => {
                let was_skipped = std::mem::replace(&mut self.skipped, true);
                self.perhaps(body, locals);
                self.skipped = was_skipped;
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        arms: &[Arm],
        otherwise: Option<&[Stmt]>,
        locals: &mut Locals,
    ) -> Result<(), Jump> {
        let mut is_sure = true;
        let arms = arms.iter().map(|arm| (Some(&arm.test), arm.body.as_slice()));
        for (test, body) in arms.chain(otherwise.map(|body| (None, body))) {
            match test.map_or(Some(true), |test| self.value(test, locals).as_bool()) {
                Some(false) => {}
                Some(true) if is_sure => return self.block(body, locals),
                _ => {
                    is_sure = false;
                    self.perhaps(body, locals);
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, statement: &Stmt, locals: &mut Locals) -> Result<(), Jump> {
        let rest = match &statement.kind {
            StmtKind::Each { label, item, items, rows, body } => {
                let (values, outer_row) =
                    (self.value(items, locals).items(self.steps_left), self.row);
                for (at, value) in values.iter().flatten().enumerate() {
                    (locals[*item], self.row) =
                        (value.clone(), rows.get(at).copied().or(outer_row));
                    let goes_on =
                        self.steps_left > 0 && self.round(*label, body, locals).unwrap_or(false);
                    self.row = outer_row;
                    if !goes_on {
                        break;
                    }
                }
                if values.is_some() && self.steps_left > 0 {
                    return Ok(());
                }
                body
            }
            StmtKind::Loop { label, test, body, step } => {
                while let Some(test) = test.as_ref().filter(|_| self.steps_left > 0) {
                    let Some(goes_on) = self.value(test, locals).as_bool() else { break };
                    if !goes_on
                        || !self.round(*label, body, locals)?
                        || !self.round(*label, step, locals)?
                    {
                        return Ok(());
                    }
                }
                body
            }
            _ => return Ok(()),
        };
        forget(std::slice::from_ref(statement), locals);
        self.perhaps(rest, locals);
        Ok(())
    }

    fn round(&mut self, label: Label, body: &[Stmt], locals: &mut Locals) -> Result<bool, Jump> {
        self.steps_left = self.steps_left.saturating_sub(1);
        match self.block(body, locals) {
            Err(Jump::Break(to)) if to == label => Ok(false),
            Err(Jump::Continue(to)) if to == label => Ok(true),
            other => other.map(|()| true),
        }
    }

    fn value(&mut self, node: &Node, locals: &mut Locals) -> Value {
        match &node.kind {
            NodeKind::Const(value) => self.built(value.clone(), node.span),
            NodeKind::Local(local) => locals[*local].clone(),
            NodeKind::Outside(name, _) => {
                self.mention(name.rsplit('.').next().unwrap_or(name), Vec::new(), node.span)
            }
            NodeKind::Apply(op, parts) => {
                let args: Vec<Value> = parts.iter().map(|part| self.value(part, locals)).collect();
                let value = op.apply(&args).unwrap_or(Value::Unknown);
                let is_lookup = matches!(
                    (op, args.first()),
                    (Op::Index(_) | Op::Len(_), Some(Value::List(..)))
                );
                let weight =
                    args.iter().chain([&value]).filter(|_| !is_lookup).map(Value::weight).max();
                self.steps_left = self.steps_left.saturating_sub(weight.unwrap_or(0) / 16);
                match (op, value) {
                    (Op::Field(name), Value::Unknown) => self.mention(name, args, node.span),
                    (Op::MakeRecord(_), record) => self.built(record, node.span),
                    (_, value) => value,
                }
            }
            NodeKind::Call(call) => self.call(node.span, call, locals),
            NodeKind::Unknown { parts, .. } => {
                parts.iter().for_each(|part| _ = self.value(part, locals));
                Value::Unknown
            }
            NodeKind::Block(statements, value) => match self.block(statements, locals) {
                Ok(()) => self.value(value, locals),
                Err(_) => Value::Unknown,
            },
        }
    }

    /// A new record is a call of its constructor.
    fn built(&mut self, value: Value, span: Span) -> Value {
        if let Value::Record(of, fields) = &value {
            let arguments =
                std::iter::zip(&of.fields, fields.iter()).filter(|(it, _)| it.is_settable());
            self.mention(&of.name, arguments.map(|(_, it)| it.clone()).collect(), span);
        }
        value
    }

    fn mention(&mut self, name: &str, operands: Vec<Value>, span: Span) -> Value {
        if name == self.wanted {
            self.sightings.push(Sighting { call: None, operands, span, skipped: self.skipped });
        }
        Value::Unknown
    }

    fn call(&mut self, span: Span, call: &Call, locals: &mut Locals) -> Value {
        let operands: Vec<Value> = call.operands().map(|it| self.value(it, locals)).collect();
        if call.is_built_in {
            return Value::Unknown;
        }
        let site = self.row.unwrap_or(span);
        let code = self.code;
        let namesakes =
            code.by_name.get(&call.name).into_iter().flatten().filter(|_| self.depth < MAX_DEPTH);
        let fits = |at: &usize| Some((*at, code.programs[*at].arguments(call, &operands)?));
        let helper = namesakes.into_iter().find_map(fits);
        if call_names(call).contains(&Some(self.wanted)) {
            let call = self.calls.entry(call).or_insert_with(|| Arc::new(call.clone())).clone();
            self.sightings.push(Sighting {
                call: Some(call),
                operands,
                span: site,
                skipped: self.skipped,
            });
        }
        // Once the steps are used up, a helper that was not followed is read on its own.
        if self.steps_left == 0 {
            self.followed.retain(|at| helper.as_ref().is_none_or(|it| it.0 != *at));
        } else if let Some((at, arguments)) = helper {
            let helper = &code.programs[at];
            self.followed.insert(at);
            let row = self.row.replace(site);
            self.depth += 1;
            let result = self.run(helper, arguments);
            (self.row, self.depth) = (row, self.depth - 1);
            return result;
        }
        if let Some(Node { kind: NodeKind::Local(receiver), .. }) = &call.receiver
            && locals[*receiver].is_compound()
            && self.library.function(call).is_none_or(|method| Changes::by(&method.body).memory)
        {
            locals[*receiver] = Value::Unknown;
        }
        Value::Unknown
    }
}

fn forget(statements: &[Stmt], locals: &mut Locals) {
    for part in walk(statements) {
        match part {
            Part::Stmt(Stmt { kind: StmtKind::Assign(Target { local, .. }, _), .. })
            | Part::Stmt(Stmt { kind: StmtKind::Each { item: local, .. }, .. }) => {
                locals[*local] = Value::Unknown
            }
            _ => {}
        }
    }
}
