//! Runs a program once, on symbols. Branches are merged again where they meet, so the work grows
//! with the size of the function and not with the number of its paths.

mod attempts;
mod blanks;
mod branches;
mod calls;
mod expressions;
mod loops;
mod readings;
mod state;
mod tables;

use std::sync::Arc;

use foldhash::HashMap;

use self::state::State;
use super::{Action, Exit, ExitKind, Flow, Rest, Source, one_line};
use crate::model::*;
pub use readings::is_reading;

/// Nodes beyond which a value or a path condition is replaced by an opaque input.
const MAX_SIZE: usize = 600;
/// The same for a formula of flags, which is easy to reason about.
const MAX_FORMULA: usize = 4_000;

fn is_too_large(value: &Expr) -> bool {
    let is_logic = |op: &Op| matches!(op, Op::If | Op::Field(_)) || op.is_test();
    let is_formula = || {
        value.parts().filter_map(Expr::operation).all(|it| is_logic(it.0))
            && !value.parts().any(|it| {
                it.operands_of(&Op::If)
                    .is_some_and(|it| it[1..].iter().any(|it| it.value().is_some()))
            })
    };
    value.size() > MAX_SIZE && (value.size() > MAX_FORMULA || !is_formula())
}

/// The fields that a constructor has assigned when it ends.
pub type Assigned = Vec<(Name, Expr)>;

pub fn execute(program: &Arc<Program>, library: &dyn Library) -> (Flow, Assigned) {
    let mut executor = Executor::new(program, library);
    let mut state = State::new(program.locals.len());
    for (at, param) in program.params.iter().enumerate() {
        state.locals[at] = executor.parameter(param);
    }
    let new_record = (program.kind == FunctionKind::Constructor
        && program.locals.len() > program.params.len())
    .then(|| executor.opaque_named("the new object".into(), Type::Any, None, &state));
    if let Some(record) = &new_record {
        state.locals[program.params.len()] = record.clone();
    }
    let end = executor.block(&program.body, state);
    if let Some(state) = &end {
        executor.close_ladder(Rest::FallsOff);
        executor.exit(Span::at(program.span.end), ExitKind::FallsOff, state);
    }
    let ends = executor.frame.jumps.drain(..).map(|(_, state)| state).chain(end).collect();
    let assigned = new_record.and_then(|record| Some(executor.merge(ends)?.fields_of(&record)));
    (executor.flow, assigned.unwrap_or_default())
}

/// A local, and the fields that lead to a part of it.
type Place = (LocalId, Vec<Name>);

struct Executor<'a> {
    flow: Flow,
    library: &'a dyn Library,
    frame: Frame,
    /// The ladder that no arm was taken from, with nothing of note run since.
    open_ladder: Option<usize>,
    /// What the branch of a decision assigns.
    assigned: HashMap<usize, Place>,
    /// The last epoch that was handed out.
    epochs: u32,
    /// The epoch in which each input, and each list or record that a local holds, was last seen.
    born: HashMap<Expr, u32>,
    /// The opaque input that stands for an expression during an epoch.
    stand_ins: HashMap<(Expr, u32), Expr>,
    /// The result of the first call of each name with each list of operands.
    first_results: HashMap<(Name, Vec<Expr>), Expr>,
    /// Rows of tables and bodies of helpers that may still be run.
    expansions_left: usize,
}

/// The function being run: the subject, or a helper that it calls.
struct Frame {
    program: Arc<Program>,
    /// For a helper, the subject's call that leads to it.
    call_site: Option<Span>,
    depth: usize,
    /// In a loop over a constant table: where the row is written, if that is known.
    row: Option<Option<Span>>,
    in_loop: bool,
    in_try: bool,
    /// The states that are on their way to the end of a loop, a block or the function.
    jumps: Vec<(Jump, State)>,
}

#[derive(PartialEq)]
enum Jump {
    Break(Label),
    Continue(Label),
    Return(Expr),
}

impl Frame {
    fn new(program: &Arc<Program>) -> Self {
        Self {
            program: program.clone(),
            call_site: None,
            depth: 0,
            row: None,
            in_loop: false,
            in_try: false,
            jumps: Vec::new(),
        }
    }

    /// Where to show something that is written at a span of this function.
    fn locate(&self, span: Span) -> (Span, Source) {
        match (self.call_site, self.row) {
            (Some(call), _) => (call, Source::Helper),
            (_, Some(row)) => (row.unwrap_or(span), Source::Row),
            _ => (span, Source::Own),
        }
    }

    fn nothing(&self) -> Expr {
        Expr::constant(self.program.dialect.nothing.0.clone())
    }
}

impl<'a> Executor<'a> {
    fn new(program: &Arc<Program>, library: &'a dyn Library) -> Self {
        let flow = Flow {
            program: program.clone(),
            inputs: Vec::new(),
            decisions: Vec::new(),
            conditions: Vec::new(),
            junctions: Vec::new(),
            ladders: Vec::new(),
            exits: Vec::new(),
            uses: Vec::new(),
            escape: None,
        };
        let (born, stand_ins, first_results) = Default::default();
        let frame = Frame::new(program);
        Self {
            flow,
            library,
            frame,
            open_ladder: None,
            assigned: HashMap::default(),
            epochs: 0,
            born,
            stand_ins,
            first_results,
            expansions_left: 400,
        }
    }

    fn parameter(&mut self, param: &Param) -> Expr {
        let term = Expr::input(self.flow.inputs.len(), param.name.clone());
        let mut input = Input::new(param.name.clone(), param.ty.clone(), param.span);
        input.domain = param.allowed.as_ref().map(|it| it.substitute(&Expr::item(0), &term));
        input.default = param.default.clone().filter(Value::is_known);
        if param.passing == Passing::Rest {
            (input.settable, input.guess) = (false, Some(Expr::constant(param.when_left_out())));
        }
        self.flow.inputs.push(input);
        self.born.insert(term.clone(), 0);
        term
    }

    /// A new opaque input, named by the code that gives it.
    fn opaque(&mut self, span: Span, ty: Type, guess: Option<Expr>, state: &State) -> Expr {
        let name = one_line(span.of(&self.frame.program.text));
        self.opaque_named(name.into(), ty, guess, state)
    }

    fn opaque_named(&mut self, name: Name, ty: Type, guess: Option<Expr>, state: &State) -> Expr {
        let term = Expr::input(self.flow.inputs.len(), name.clone());
        let guess = guess.and_then(|guess| self.as_guess(&guess));
        self.flow.inputs.push(Input {
            settable: false,
            guess,
            ..Input::new(name, ty, Span::default())
        });
        self.born.insert(term.clone(), state.epoch);
        term
    }

    fn as_guess(&self, guess: &Expr) -> Option<Expr> {
        let is_small = |it: &Expr| it.size() <= MAX_SIZE;
        is_small(guess).then(|| guess.with_guesses(&self.flow.inputs)).filter(is_small)
    }

    fn ty(&self, expr: &Expr) -> Type {
        expr.ty(&self.flow.inputs)
    }

    /// The state after some statements, or `None` if they never complete.
    fn block(&mut self, statements: &[Stmt], state: State) -> Option<State> {
        statements.iter().try_fold(state, |state, statement| self.statement(statement, state))
    }

    fn statement(&mut self, statement: &Stmt, mut state: State) -> Option<State> {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Assign(target, value) => {
                let open = self.open_ladder.take();
                self.assign(target, value, &mut state)?;
                // Naming a value, or a part of a table's row, does not interrupt a ladder.
                self.open_ladder = open;
                return Some(state);
            }
            StmtKind::If { arms, otherwise } => {
                return self.branch(arms, otherwise.as_ref(), state);
            }
            StmtKind::Return(value) => return self.leave(span, value.as_ref(), state),
            StmtKind::Raise { error, message } => return self.raise(span, error, message, state),
            StmtKind::Labeled(label, body) => {
                let end = self.block(body, state);
                return self.land(&Jump::Break(*label), end);
            }
            // Nor does the check that a row has as many parts as it is taken apart into.
            StmtKind::Eval(Node { kind: NodeKind::Call(call), .. }) if call.changes_nothing() => {}
            _ => self.open_ladder = None,
        }
        match &statement.kind {
            StmtKind::Eval(node) => self.discard(node, &mut state).map(|()| state),
            StmtKind::Loop { .. } | StmtKind::Each { .. } => self.repeat(statement, state),
            StmtKind::Try { .. } => self.attempt(statement, state),
            StmtKind::Break(label) => {
                self.frame.jumps.push((Jump::Break(*label), state));
                None
            }
            StmtKind::Continue(label) => {
                self.frame.jumps.push((Jump::Continue(*label), state));
                None
            }
            _ => Some(state),
        }
    }

    fn assign(&mut self, target: &Target, value: &Node, state: &mut State) -> Option<()> {
        let span = value.span;
        let is_new = !matches!(
            value.kind,
            NodeKind::Local(_) | NodeKind::Apply(Op::Field(_) | Op::Index(_), _)
        );
        let value = self.value(value, state)?;
        let value = if is_new { self.told_apart(span, value, state) } else { value };
        if !target.path.is_empty() || !self.frame.program.locals[target.local].name.is_empty() {
            state.readings.clear();
        }
        let Some((last, way)) = target.path.split_last() else {
            self.set_local(target.local, value, state);
            return Some(());
        };
        let mut owner = Some(state.locals[target.local].clone());
        for step in way.iter().chain([last].into_iter().filter(|it| !matches!(it, Step::Field(_))))
        {
            owner = match step {
                Step::Field(name) => owner.map(|it| self.read_field(&it, name, state)),
                Step::Index(key) => self.value(key, state).map(|_| None)?,
                Step::Push => None,
            };
        }
        match (owner, last) {
            (Some(owner), Step::Field(name)) => {
                self.flow.uses.push(owner.field(name));
                if self.may_have_setters(&owner) {
                    self.forget_memory(state);
                }
                self.note_birth(&value, state);
                state.write(owner, name, value);
            }
            _ => self.forget_memory(state),
        }
        Some(())
    }

    /// Whether a store to one field may change others, as with an element of a page or a URL.
    fn may_have_setters(&self, owner: &Expr) -> bool {
        let subject = &self.flow.program;
        let is_new = subject.kind == FunctionKind::Constructor
            && owner.as_input() == Some(subject.params.len());
        !subject.dialect.enforces_types
            && !is_new
            && matches!(self.ty(owner).present(), Type::Any | Type::Opaque)
    }

    fn leave(&mut self, span: Span, value: Option<&Node>, mut state: State) -> Option<State> {
        let reach = state.reach();
        let goes_on = matches!(
            value,
            Some(Node { kind: NodeKind::Apply(Op::If, _) | NodeKind::Block(..), .. })
        );
        let open = if goes_on { None } else { self.open_ladder.take() };
        let value = match value {
            Some(node) => self.value(node, &mut state)?,
            None => self.frame.nothing(),
        };
        self.open_ladder = open;
        self.close_ladder(Rest::Otherwise {
            span,
            action: Action::Returns(value.clone()),
            is_branch: false,
            reach,
        });
        if self.frame.call_site.is_none() && value.is_test() {
            self.decide_result(span, &value, state.reach());
        }
        self.exit(span, ExitKind::Returns(value.clone()), &state);
        self.frame.jumps.push((Jump::Return(value), state));
        None
    }

    fn raise(
        &mut self,
        span: Span,
        error: &Name,
        message: &[Node],
        mut state: State,
    ) -> Option<State> {
        let action = Action::Raises(error.clone());
        self.close_ladder(Rest::Otherwise { span, action, is_branch: false, reach: state.reach() });
        let escape = self.flow.escape;
        message.iter().try_for_each(|part| self.discard(part, &mut state))?;
        self.flow.escape = escape;
        if !self.frame.in_try {
            self.exit(span, ExitKind::Raises(error.clone()), &state);
        }
        None
    }

    fn exit(&mut self, span: Span, kind: ExitKind, state: &State) {
        if self.frame.call_site.is_none() || matches!(kind, ExitKind::Raises(_)) {
            let span = self.frame.call_site.unwrap_or(span);
            self.flow.exits.push(Exit { span, reach: state.reach(), kind });
        }
    }
}
