//! Follows one route, with the value of each variable as an expression where that is known.

use itertools::Itertools;

use crate::logic::Solver;
use crate::model::*;
use crate::program::structure::junction;
use crate::program::walk::{Changes, Part, walk};
use crate::program::{Event, Flow, Source};

/// Rounds that a loop is followed for while nothing decides them but constants.
const MAX_FIXED_ROUNDS: usize = 64;
const MAX_EVENTS: usize = 5000;
const MAX_EXPRESSION: usize = 200;

/// A place at which the route could have gone the other way.
pub struct Turn {
    pub span: Span,
    pub choice: bool,
    /// What the choice says of the inputs, on this route.
    pub test: Expr,
    /// What it says of them on any route.
    pub merged: Expr,
}

/// The events and turns of the route that begins with these choices, and whether it is general.
pub fn follow(
    flow: &Flow,
    solver: &Solver,
    loop_bound: usize,
    start: &[bool],
) -> (Vec<Event>, Vec<Turn>, bool) {
    let program = &*flow.program;
    let mut follower = Follower {
        flow,
        inputs: solver.inputs(),
        loop_bound,
        start,
        locals: vec![None; program.locals.len()],
        events: Vec::new(),
        turns: Vec::new(),
        loops: 0,
        is_general: false,
    };
    for (local, param) in program.params.iter().enumerate() {
        follower.define(
            local,
            param.span,
            Some(Expr::input(local, flow.inputs[local].name.clone())),
        );
    }
    _ = follower.block(&program.body);
    (follower.events, follower.turns, follower.is_general)
}

struct Follower<'a> {
    flow: &'a Flow,
    inputs: &'a [Input],
    loop_bound: usize,
    start: &'a [bool],
    locals: Vec<Known>,
    events: Vec<Event>,
    turns: Vec<Turn>,
    /// How many loops are under way.
    loops: usize,
    is_general: bool,
}

type Known = Option<Expr>;

enum Jump {
    Break(Label),
    Continue(Label),
    Leave,
}

impl Follower<'_> {
    fn block(&mut self, statements: &[Stmt]) -> Result<(), Jump> {
        statements.iter().try_for_each(|it| self.statement(it))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Jump> {
        self.events.push(Event::Statement(statement.span));
        match &statement.kind {
            StmtKind::Assign(target, node) => {
                let value = self.value(node)?;
                self.values(target.keys())?;
                match target.path.is_empty() {
                    true => self.define(target.local, statement.span, value),
                    false => self.forget_memory(),
                }
            }
            StmtKind::Eval(node) => drop(self.value(node)?),
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    if self.decide(&arm.test, !arm.implicit, false)? {
                        return self.block(&arm.body);
                    }
                }
                return otherwise.as_ref().map_or(Ok(()), |(_, body)| self.block(body));
            }
            StmtKind::Loop { .. } | StmtKind::Each { .. } => {
                let mut rounds = 0;
                self.loops += 1;
                let outcome = self.repeat(statement, &mut rounds);
                self.loops -= 1;
                self.events.push(Event::Rounds(statement.span, rounds));
                return outcome;
            }
            StmtKind::Labeled(label, body) => drop(self.round(*label, body)?),
            StmtKind::Break(label) => return Err(Jump::Break(*label)),
            StmtKind::Continue(label) => return Err(Jump::Continue(*label)),
            StmtKind::Return(value) => return self.values(value).and(Err(Jump::Leave)),
            StmtKind::Raise { message, .. } => return self.values(message).and(Err(Jump::Leave)),
            StmtKind::Try { body, handlers, otherwise, finally } => {
                let handler =
                    handlers.iter().find(|_| self.turn(statement.span, None, None, false));
                let outcome = match handler {
                    Some(handler) => {
                        self.skip(body);
                        self.block(&handler.body)
                    }
                    None => self.block(body).and_then(|()| self.block(otherwise)),
                };
                return self.block(finally).and(outcome);
            }
            StmtKind::Skipped(_) => {}
        }
        Ok(())
    }

    fn repeat(&mut self, looping: &Stmt, rounds: &mut usize) -> Result<(), Jump> {
        let items = match &looping.kind {
            StmtKind::Each { items, .. } => self.value(items)?,
            _ => None,
        };
        // Rounds that hung on a choice, and then those on unknown values.
        let (mut chosen, mut general) = (0, 0);
        loop {
            let is_long = *rounds >= MAX_FIXED_ROUNDS || self.events.len() > MAX_EVENTS;
            let is_past = chosen > self.loop_bound || is_long;
            if is_past {
                self.skip(std::slice::from_ref(looping));
                general += 1;
            }
            let turns = self.turns.len();
            let (label, body, step) = match &looping.kind {
                StmtKind::Loop { label, test, body, step } => {
                    if !test.as_ref().map_or(Ok(true), |it| self.decide(it, true, true))? {
                        return Ok(());
                    }
                    (*label, body, &step[..])
                }
                StmtKind::Each { label, item, items: written, body, .. } => {
                    let (more, value) = items
                        .as_ref()
                        .filter(|_| !is_past)
                        .and_then(|it| self.item(it, *rounds))
                        .unzip();
                    let more = self.turn(written.span, more, None, true);
                    self.events.push(Event::Decision(written.span, more));
                    if !more {
                        return Ok(());
                    }
                    self.define(*item, looping.span, value.flatten());
                    (*label, body, &[][..])
                }
                _ => return Ok(()),
            };
            // A further round would be one of those that were skipped.
            if general > 1 {
                return Err(Jump::Leave);
            }
            let is_endless = matches!(looping.kind, StmtKind::Loop { test: None, .. });
            chosen += usize::from(self.turns.len() > turns || is_endless);
            self.is_general |= chosen > self.loop_bound;
            *rounds += 1;
            if !self.round(label, body)? || !self.round(label, step)? {
                return Ok(());
            }
        }
    }

    /// Whether there is an item at this place, and what it is.
    fn item(&self, items: &Expr, at: usize) -> Option<(Expr, Known)> {
        let index = Expr::int(at as i64);
        if let Some(all) = items.value().and_then(|it| it.items(MAX_ITEMS)) {
            return Some((Expr::truth(at < all.len()), all.get(at).cloned().map(Expr::constant)));
        }
        if let Some([start, stop, step]) = items.operands_of(&Op::MakeRange) {
            let step = step.value()?.as_i64()?;
            let item =
                Expr::apply(Op::Add, vec![start.clone(), Expr::int(step.checked_mul(at as i64)?)]);
            return Some((
                item.compare(if step > 0 { Cmp::Lt } else { Cmp::Gt }, stop),
                Some(item),
            ));
        }
        let is_indexed =
            matches!(items.ty(self.inputs), Type::Text | Type::List(Shape::List | Shape::Tuple, _));
        let item = is_indexed
            .then(|| Expr::apply(Op::Index(Lookup::FromEnd), vec![items.clone(), index.clone()]));
        Some((
            Expr::apply(Op::Len(Unit::Chars), vec![items.clone()]).compare(Cmp::Gt, &index),
            item,
        ))
    }

    /// False if it breaks out.
    fn round(&mut self, label: Label, body: &[Stmt]) -> Result<bool, Jump> {
        match self.block(body) {
            Err(Jump::Break(to)) if to == label => Ok(false),
            Err(Jump::Continue(to)) if to == label => Ok(true),
            other => other.map(|()| true),
        }
    }

    /// Stands in for running any part of some code any number of times.
    fn skip(&mut self, statements: &[Stmt]) {
        self.is_general = true;
        for part in walk(statements) {
            let (local, span) = match part {
                Part::Stmt(Stmt { kind: StmtKind::Assign(target, _), span }) => {
                    (target.local, *span)
                }
                Part::Stmt(Stmt { kind: StmtKind::Each { item, .. }, span }) => (*item, *span),
                _ => continue,
            };
            self.locals[local] = None;
            self.events.push(Event::MayDefine(local, span));
        }
        if Changes::by(statements).memory {
            self.forget_memory();
        }
    }

    fn define(&mut self, local: LocalId, span: Span, value: Known) {
        self.events.push(Event::Defines(local, span));
        self.locals[local] = value;
    }

    fn forget_memory(&mut self) {
        for (value, local) in std::iter::zip(&mut self.locals, &self.flow.program.locals) {
            value.take_if(|it| local.shared || !is_fixed(it, self.inputs));
        }
    }

    fn decide(&mut self, test: &Node, is_written: bool, is_loop: bool) -> Result<bool, Jump> {
        let truth = self.test(test, is_loop)?;
        self.events.extend(is_written.then_some(Event::Decision(test.span, truth)));
        Ok(truth)
    }

    fn test(&mut self, node: &Node, is_loop: bool) -> Result<bool, Jump> {
        match (&node.kind, junction(node)) {
            (NodeKind::Block(statements, value), Some(_)) => {
                self.block(statements).and_then(|()| self.test(value, is_loop))
            }
            (_, Some((Op::Not, [operand]))) => Ok(!self.test(operand, is_loop)?),
            (_, Some((op, parts))) => {
                for part in parts {
                    if self.test(part, is_loop)? == (*op == Op::Or) {
                        return Ok(*op == Op::Or);
                    }
                }
                Ok(*op == Op::And)
            }
            _ => {
                let (value, merged) = (self.value(node)?, self.merged(node.span));
                let truth = self.turn(node.span, value, merged, is_loop || node.value().is_some());
                self.events.push(Event::Condition(node.span, truth));
                Ok(truth)
            }
        }
    }

    /// A test as the executor has it. In a loop, that is of the first round alone.
    fn merged(&self, span: Span) -> Known {
        let own = |origin: Source, at: Span| origin == Source::Own && at == span && self.loops == 0;
        let decided =
            self.flow.decisions.iter().filter(|it| own(it.origin, it.span)).map(|it| &it.test);
        let tested =
            self.flow.conditions.iter().filter(|it| own(it.origin, it.span)).map(|it| &it.test);
        decided.chain(tested).dedup().exactly_one().ok().cloned()
    }

    /// Takes the next choice. With `follows_constants`, a constant test leaves none.
    fn turn(&mut self, span: Span, test: Known, merged: Known, follows_constants: bool) -> bool {
        let fixed = test.as_ref().and_then(Expr::as_bool);
        if let Some(truth) = fixed.filter(|_| follows_constants) {
            return truth;
        }
        // Short routes come first.
        let choice = self.start.get(self.turns.len()).copied().or(fixed).unwrap_or(false);
        let chosen = |test: Option<&Expr>| match test {
            Some(test) if choice => test.clone(),
            other => other.map_or(Expr::truth(true), Expr::not),
        };
        let (test, merged) =
            (chosen(test.as_ref().or(merged.as_ref())), chosen(merged.as_ref().or(test.as_ref())));
        self.turns.push(Turn { span, choice, test, merged });
        choice
    }

    fn values<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Node>,
    ) -> Result<Option<Vec<Expr>>, Jump> {
        let values: Vec<Known> = nodes.into_iter().map(|it| self.value(it)).try_collect()?;
        Ok(values.into_iter().collect())
    }

    fn value(&mut self, node: &Node) -> Result<Known, Jump> {
        Ok(match &node.kind {
            NodeKind::Const(value) => value.is_known().then(|| Expr::constant(value.clone())),
            NodeKind::Local(local) => {
                self.events.push(Event::Uses(*local, node.span));
                self.locals[*local].clone()
            }
            NodeKind::Outside(..) => None,
            NodeKind::Apply(..) if junction(node).is_some() => {
                Some(Expr::truth(self.test(node, false)?))
            }
            NodeKind::Apply(Op::If, parts) if parts.len() == 3 && parts[0].span != node.span => {
                let holds = self.decide(&parts[0], true, false)?;
                self.value(&parts[if holds { 1 } else { 2 }])?
            }
            NodeKind::Apply(op, parts) => {
                let by_identity =
                    !self.flow.program.dialect.equality_by_value && matches!(op, Op::Compare(_));
                let args = self
                    .values(parts)?
                    .filter(|args| !by_identity || args.iter().any(|it| is_fixed(it, self.inputs)));
                args.map(|args| Expr::apply(op.clone(), args))
                    .filter(|it| it.size() <= MAX_EXPRESSION)
            }
            NodeKind::Call(call) => {
                self.values(call.operands())?;
                self.forget_memory();
                None
            }
            NodeKind::Unknown { parts, effect, .. } => {
                self.values(parts)?;
                if *effect == Effect::Any {
                    self.forget_memory();
                }
                None
            }
            NodeKind::Block(statements, value) => {
                self.block(statements)?;
                self.value(value)?
            }
        })
    }
}

/// Whether a value has no parts that could change.
fn is_fixed(value: &Expr, inputs: &[Input]) -> bool {
    let ty = value.ty(inputs);
    ty.present().is_numeric()
        || matches!(ty.present(), Type::Text | Type::Bool | Type::Enum(_))
        || value.value().is_some_and(Value::is_absent)
}
