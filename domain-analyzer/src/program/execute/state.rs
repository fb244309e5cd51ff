//! What is known at one place of a program, how it is forgotten, and how two states are merged.

use itertools::Itertools;

use super::blanks::has_blanks;
use super::{Executor, Jump, MAX_SIZE, is_too_large};
use crate::model::{Build, Expr, FieldSource, LocalId, Name, Op, Shape, Span, Type, Value};
use crate::program::walk::Changes;

/// Conditions on a path beyond which the older ones are replaced by an opaque input.
const MAX_REACH: usize = 4000;

#[derive(Clone)]
pub struct State {
    /// `Unknown` for a local that has no value yet.
    pub locals: Vec<Expr>,
    reach: Vec<Expr>,
    /// Changes whenever unknown code may have changed a field, an item or an outside variable.
    pub epoch: u32,
    written: Vec<Written>,
    /// The code and the result of each getter that was compared since anything else ran.
    pub readings: Vec<(Name, Expr)>,
}

/// The last assignment to a field.
#[derive(Clone)]
struct Written {
    owner: Expr,
    name: Name,
    value: Expr,
    /// Nothing since can have changed it.
    sure: bool,
}

impl State {
    pub fn new(locals: usize) -> Self {
        Self {
            locals: vec![Expr::constant(Value::Unknown); locals],
            reach: Vec::new(),
            epoch: 0,
            written: Vec::new(),
            readings: Vec::new(),
        }
    }

    pub fn reach(&self) -> Expr {
        Expr::all(self.reach.iter().cloned())
    }

    /// What has been tested since an earlier state.
    pub fn reach_since(&self, earlier: &Self) -> Expr {
        Expr::all(self.reach[shared_length(&self.reach, &earlier.reach)..].iter().cloned())
    }

    /// This state where a test holds, unless the test is plainly false.
    pub fn given(mut self, test: &Expr) -> Option<Self> {
        match test.as_bool() {
            Some(truth) => truth.then_some(())?,
            None => self.reach.push(test.clone()),
        }
        // Past the check of an error, the value that came with it is the plain one.
        for local in &mut self.locals {
            match local.operands_of(&Op::If) {
                Some([chooser, then, _]) if test.conjuncts().contains(chooser) => {
                    *local = then.clone()
                }
                Some([chooser, _, otherwise]) if chooser.not() == *test => {
                    *local = otherwise.clone()
                }
                _ => {}
            }
        }
        Some(self)
    }

    pub fn write(&mut self, owner: Expr, name: &Name, value: Expr) {
        self.written.retain(|it| it.name != *name || it.owner != owner);
        // The two owners may be one object.
        self.written.iter_mut().filter(|it| it.name == *name).for_each(|it| it.sure = false);
        self.written.push(Written { owner, name: name.clone(), value, sure: true });
    }

    pub fn fields_of(&self, owner: &Expr) -> Vec<(Name, Expr)> {
        let own = self.written.iter().filter(|it| it.owner == *owner);
        own.map(|it| (it.name.clone(), it.value.clone())).collect()
    }
}

impl Executor<'_> {
    pub(super) fn set_local(&mut self, local: LocalId, value: Expr, state: &mut State) {
        self.note_birth(&value, state);
        state.locals[local] = self.bounded(local, value, state);
    }

    /// A list or a record that gets a name can be changed through it.
    pub(super) fn note_birth(&mut self, value: &Expr, state: &State) {
        let is_made = |it: &Expr| it.operation().is_some_and(|(op, _)| op.is_constructor());
        for made in
            value.parts().filter(|it| is_made(it) || it.value().is_some_and(Value::is_compound))
        {
            self.born.entry(made.clone()).or_insert(state.epoch);
        }
    }

    /// A new container that looks like one in use is another all the same, and changes on its own.
    pub(super) fn told_apart(&mut self, span: Span, new: Expr, state: &State) -> Expr {
        let fields = state.written.iter().map(|it| &it.value);
        if !state.locals.iter().chain(fields).contains(&new) {
            return new;
        }
        match self.ty(&new) {
            ty @ (Type::List(Shape::List | Shape::Set, _) | Type::Map(..) | Type::Record(_)) => {
                self.opaque(span, ty, Some(new), state)
            }
            _ => new,
        }
    }

    fn bounded(&mut self, local: LocalId, value: Expr, state: &State) -> Expr {
        if is_too_large(&value) { self.unknown_local(local, None, state) } else { value }
    }

    /// A new opaque input for a local's value.
    pub(super) fn unknown_local(
        &mut self,
        local: LocalId,
        guess: Option<Expr>,
        state: &State,
    ) -> Expr {
        let local = &self.frame.program.locals[local];
        let name = if local.name.is_empty() { "a value".into() } else { local.name.clone() };
        self.opaque_named(name, local.ty.clone(), guess, state)
    }

    /// Keeps only as guesses what some code may change.
    pub(super) fn forget(&mut self, changes: &Changes, state: &mut State) {
        state.readings.clear();
        if changes.memory {
            self.forget_memory(state);
        }
        for &local in &changes.locals {
            state.locals[local] =
                self.unknown_local(local, Some(state.locals[local].clone()), state);
        }
    }

    pub(super) fn forget_memory(&mut self, state: &mut State) {
        state.epoch = self.new_epoch();
        state.written.iter_mut().for_each(|it| it.sure = false);
        self.forget_shared(state);
    }

    pub(super) fn forget_shared(&mut self, state: &mut State) {
        let shared = self.frame.program.locals.iter().positions(|local| local.shared).collect();
        self.forget(&Changes { locals: shared, memory: false }, state);
    }

    fn new_epoch(&mut self) -> u32 {
        self.epochs += 1;
        self.epochs
    }

    /// One opaque input for an expression, for as long as the epoch lasts.
    pub(super) fn stand_in(
        &mut self,
        of: &Expr,
        ty: Type,
        guess: Option<Expr>,
        state: &State,
    ) -> Expr {
        self.stand_in_under(of.clone(), of, ty, guess, state)
    }

    fn stand_in_under(
        &mut self,
        key: Expr,
        of: &Expr,
        ty: Type,
        guess: Option<Expr>,
        state: &State,
    ) -> Expr {
        let key = (key, state.epoch);
        if let Some(known) = self.stand_ins.get(&key) {
            return known.clone();
        }
        let name = crate::program::one_line(&of.to_string());
        let stand_in = self.opaque_named(name.into(), ty, guess, state);
        self.stand_ins.insert(key, stand_in.clone());
        stand_in
    }

    /// A value whose parts are about to be read. If they may have changed, it is an opaque twin.
    pub(super) fn current(&mut self, value: &Expr, state: &State) -> Expr {
        if state.epoch == 0
            || !value.parts().any(|part| self.born.get(part).is_some_and(|at| *at != state.epoch))
        {
            return value.clone();
        }
        match self.ty(value) {
            ty if is_immutable(ty.present()) => value.clone(),
            ty => self.stand_in(value, ty, Some(value.clone()), state),
        }
    }

    pub(super) fn read_field(&mut self, owner: &Expr, name: &Name, state: &State) -> Expr {
        let namesakes = state.written.iter().filter(|it| it.name == *name);
        let likely = match namesakes.clone().find(|it| it.owner == *owner) {
            Some(written) if written.sure => return written.value.clone(),
            Some(written) => written.value.clone(),
            None if namesakes.clone().next().is_none() => {
                return self.unwritten_field(owner, name, state);
            }
            None => self.unwritten_field(owner, name, state),
        };
        // It reads the same until the epoch ends or a field of this name is written again.
        let field = owner.field(name);
        let history =
            namesakes.flat_map(|it| [it.owner.clone(), it.value.clone()]).chain([field.clone()]);
        let key = Expr::apply(Op::MakeList(Shape::Tuple), history.collect());
        self.stand_in_under(key, &field, self.ty(&field), Some(likely), state)
    }

    fn unwritten_field(&mut self, owner: &Expr, name: &Name, state: &State) -> Expr {
        // A copy with one field changed still has the others.
        if let Some([_, copy, original]) = owner.operands_of(&Op::If)
            && matches!(copy.operation(), Some((Op::MakeRecord(_), _)))
            && let field = self.unwritten_field(original, name, state)
            && field == self.unwritten_field(copy, name, state)
        {
            return field;
        }
        let field = self.current(owner, state).field(name);
        if field.operands_of(&Op::Field(name.clone())).is_none() {
            return field;
        }
        if has_blanks(owner) {
            return self.opaque_named(name.clone(), self.ty(&field), None, state);
        }
        let guess = match self.ty(owner).present() {
            Type::Record(record) => match record.field(name).map(|(_, field)| &field.source) {
                _ if record.build == Build::Impossible => None,
                Some(FieldSource::Argument { .. }) => return field,
                Some(FieldSource::Initial(value)) => {
                    value.is_known().then(|| Expr::constant(value.clone()))
                }
                None => None,
            },
            Type::Any | Type::Enum(_) => return field,
            _ => None,
        };
        self.stand_in(&field, self.ty(&field), guess, state)
    }

    /// Merges the end of a block with the states that jump to it.
    pub(super) fn land(&mut self, jump: &Jump, end: Option<State>) -> Option<State> {
        let landing = self.frame.jumps.extract_if(.., |(it, _)| it == jump).map(|(_, state)| state);
        let mut states = landing.collect_vec();
        if let Some(ladder) = self.open_ladder.filter(|_| !states.is_empty()) {
            self.flow.ladders[ladder].rejoins = true;
        }
        states.extend(end);
        self.merge(states)
    }

    /// The states must exclude one another, the earlier taking precedence.
    pub(super) fn merge(&mut self, states: Vec<State>) -> Option<State> {
        states.into_iter().rev().reduce(|later, earlier| self.merge_two(earlier, later).0)
    }

    /// Also gives the test that tells the first state from the second.
    pub(super) fn merge_two(&mut self, first: State, second: State) -> (State, Expr) {
        let (mut in_first, in_second) = (first.reach_since(&second), second.reach_since(&first));
        let mut merged = State {
            locals: Vec::new(),
            reach: first.reach.clone(),
            epoch: first.epoch,
            written: Vec::new(),
            readings: first.readings.clone(),
        };
        merged.reach.truncate(shared_length(&first.reach, &second.reach));
        merged.readings.retain(|it| second.readings.contains(it));
        if first.epoch != second.epoch {
            merged.epoch = self.new_epoch();
        }
        let mut either =
            if in_first == in_second.not() { Expr::truth(true) } else { in_first.or(&in_second) };
        if either.size() > MAX_REACH {
            either = self.opaque_named("earlier conditions".into(), Type::Bool, None, &merged);
        }
        if in_first.size() > MAX_SIZE || !excludes(&in_first, &in_second) {
            in_first = self.opaque_named(
                "an earlier condition".into(),
                Type::Bool,
                Some(in_first),
                &merged,
            );
        }
        merged.reach.extend((either.value().is_none()).then_some(either));
        for (local, (a, b)) in std::iter::zip(&first.locals, &second.locals).enumerate() {
            // Reading a local that has no value is a fault, so that path does not count.
            let value = match (a.value(), b.value()) {
                _ if a == b => a.clone(),
                (Some(Value::Unknown), _) => b.clone(),
                (_, Some(Value::Unknown)) => a.clone(),
                _ => self.bounded(
                    local,
                    Expr::choose(in_first.clone(), a.clone(), b.clone()),
                    &merged,
                ),
            };
            merged.locals.push(value);
        }
        let fields = first.written.iter().chain(&second.written).map(|it| (&it.owner, &it.name));
        for (owner, name) in fields.unique() {
            let [(a, a_is_sure), (b, b_is_sure)] =
                [&first, &second].map(|it| self.last_known(owner, name, it));
            let value =
                Some(Expr::choose(in_first.clone(), a, b)).filter(|it| it.size() <= MAX_SIZE);
            let sure = a_is_sure && b_is_sure && value.is_some();
            let value = value.unwrap_or(Expr::constant(Value::Unknown));
            merged.written.push(Written { owner: owner.clone(), name: name.clone(), value, sure });
        }
        (merged, in_first)
    }

    fn last_known(&mut self, owner: &Expr, name: &Name, state: &State) -> (Expr, bool) {
        match state.written.iter().find(|it| it.name == *name && it.owner == *owner) {
            Some(written) => (written.value.clone(), written.sure),
            None => (
                self.unwritten_field(owner, name, state),
                state.written.iter().all(|it| it.name != *name),
            ),
        }
    }
}

/// Whether two path conditions plainly never hold together.
fn excludes(first: &Expr, second: &Expr) -> bool {
    let denies = |test: &Expr, other: &Expr| {
        let denied = test.not();
        denied.conjuncts().iter().all(|part| other.conjuncts().contains(part))
    };
    first.conjuncts().iter().any(|part| denies(part, second))
        || second.conjuncts().iter().any(|part| denies(part, first))
}

fn shared_length(a: &[Expr], b: &[Expr]) -> usize {
    std::iter::zip(a, b).take_while(|(a, b)| a == b).count()
}

pub fn is_immutable(ty: &Type) -> bool {
    ty.is_numeric() || matches!(ty, Type::Bool | Type::Text | Type::Enum(_))
}
