//! Answers "is there an input such that ...?"
//!
//! A predicate is compiled twice. For a proof, whatever is not understood may go either way, so
//! "none" is certain. For a witness, likely guesses are made, and the result is then checked by
//! evaluating the predicate itself.

mod assemble;
mod climb;
mod compile;
mod formula;
pub mod grid;
mod hull;
mod intervals;
mod linear;
mod relations;
mod satisfy;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod value_set;

use std::cell::{Cell, OnceCell, RefCell};

pub use assemble::plain_value;
pub use climb::neighbours;
pub use hull::{Hull, Point};
pub use intervals::{Cut, Intervals};
pub use linear::Linear;
pub use terms::anchor;
pub use value_set::{Bound, ValueSet};

use self::assemble::Assembler;
use self::compile::Compiler;
use self::formula::Formula;
use self::satisfy::{Assignment, Search};
use self::terms::Aim;
use crate::model::{Expr, Input, Lookup, Op, Subject, Type, Unit, Value};

/// Steps for one question about a spec, and more for each of its nodes, so that a large table is
/// not cut short. Beyond them it is not decided.
const SPEC_STEPS: (usize, usize) = (200_000, 400);
/// A file has many functions, and each is looked at on every edit.
const FUNCTION_STEPS: (usize, usize) = (10_000, 10);
/// Steps for all the questions about a function. After them, only easy ones are answered.
const STEPS_FOR_A_FUNCTION: usize = 300_000;
const EASY_STEPS: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer<T> {
    Found(T),
    /// Proved: there is none.
    None,
    Undecided,
}

/// How far a proof may trust the types of inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    /// Types, domains and constraints hold by definition.
    Spec,
    /// A compiler enforces types, but an enum may gain members and a reference may be null.
    Typed,
    /// Types are hints. Only those of numbers are trusted.
    Loose,
}

pub struct Solver {
    inputs: Vec<Input>,
    /// What a proof may assume.
    given: Expr,
    /// What every witness must satisfy.
    domain: Expr,
    prover: RefCell<Compiler>,
    seeker: RefCell<Compiler>,
    texts: RefCell<text::Texts>,
    /// The value of each input where any would do.
    plain: OnceCell<Vec<Value>>,
    steps: (usize, usize),
    reserve: Budget,
}

impl Solver {
    pub fn for_spec(subject: &Subject) -> Self {
        Self::new(subject, World::Spec, subject.inputs.clone())
    }

    /// Proofs use the `declared` inputs. Witnesses use the subject's, whose types may be inferred.
    pub fn new(subject: &Subject, world: World, declared: Vec<Input>) -> Self {
        let buildable = (0..subject.inputs.len())
            .map(|at| buildable(&subject.term(at), &subject.inputs[at].ty));
        let domain = subject.domain().and(&Expr::all(buildable));
        Self {
            inputs: subject.inputs.clone(),
            given: if world == World::Spec { domain.clone() } else { Expr::truth(true) },
            domain,
            prover: Compiler::new(Aim::Proof(world), declared).into(),
            seeker: Compiler::new(Aim::Witness, subject.inputs.clone()).into(),
            texts: RefCell::default(),
            plain: OnceCell::new(),
            steps: if world == World::Spec { SPEC_STEPS } else { FUNCTION_STEPS },
            reserve: Budget(Cell::new(if world == World::Spec {
                usize::MAX
            } else {
                STEPS_FOR_A_FUNCTION
            })),
        }
    }

    pub fn solve(&self, goal: &Expr) -> Answer<Vec<Value>> {
        if self.is_impossible(goal) {
            return Answer::None;
        }
        self.witness(goal).map_or(Answer::Undecided, Answer::Found)
    }

    /// True only with a proof that no input satisfies the goal.
    pub fn is_impossible(&self, goal: &Expr) -> bool {
        let goal = goal.and(&self.given);
        self.affords(&goal)
            && matches!(self.satisfy(&mut self.prover.borrow_mut(), &goal), Answer::None)
    }

    /// A value for every input, of which the goal is true. Opaque inputs keep their guesses if
    /// they can.
    pub fn witness(&self, goal: &Expr) -> Option<Vec<Value>> {
        let goal = goal.and(&self.domain);
        let guessed =
            self.affords(&goal).then(|| self.with_guesses(&goal)).filter(|it| self.affords(it))?;
        let likely = self.seek(&guessed).map(|mut values| {
            self.apply_guesses(&mut values);
            values
        });
        likely
            .filter(|values| goal.holds(values) == Some(true))
            .or_else(|| (guessed != goal).then(|| self.seek(&goal))?)
    }

    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Fills the reserve of steps again, so that one job does not starve the next.
    pub fn renew(&self) {
        self.reserve.0.set(self.reserve.0.get().max(STEPS_FOR_A_FUNCTION));
    }

    /// Whether these values can occur together.
    pub fn admits(&self, values: &[Value]) -> bool {
        self.domain.holds(values) != Some(false)
    }

    /// All inputs as a test would meet them: what it can set, then guesses, and else `Unknown`.
    pub fn as_in_a_test(&self, values: &[Value]) -> Vec<Value> {
        let kept =
            |(at, input): (usize, &Input)| values.get(at).filter(|_| input.settable).cloned();
        let mut values: Vec<Value> =
            self.inputs.iter().enumerate().map(|it| kept(it).unwrap_or(Value::Unknown)).collect();
        self.apply_guesses(&mut values);
        values
    }

    /// An expression of only what a test can set. The rest is guessed, or else `Unknown`.
    pub fn as_a_test_sees(&self, expr: &Expr) -> Expr {
        self.with_guesses(expr).rewrite(&mut |part| {
            (!self.inputs.get(part.as_input()?)?.settable).then(|| Expr::constant(Value::Unknown))
        })
    }

    fn apply_guesses(&self, values: &mut [Value]) {
        for (at, input) in self.inputs.iter().enumerate() {
            if let Some(guess) = &input.guess {
                values[at] = guess.eval(values);
            }
        }
    }

    /// The expression with each opaque input that has a guess replaced by it.
    pub fn with_guesses(&self, expr: &Expr) -> Expr {
        expr.with_guesses(&self.inputs)
    }

    fn seek(&self, goal: &Expr) -> Option<Vec<Value>> {
        let mut seeker = self.seeker.borrow_mut();
        // The formula knows only plain values, and these operations can ask for others.
        let is_odd = |op: &Op| matches!(op, Op::Is(_) | Op::Lower | Op::Upper | Op::Trim);
        let asks_for_odd = || goal.parts().filter_map(Expr::operation).any(|(op, _)| is_odd(op));
        let assignment = match self.satisfy(&mut seeker, &simplified(goal)) {
            Answer::Found(assignment) => assignment,
            Answer::None if !asks_for_odd() => return None,
            _ => Assignment::default(),
        };
        let assembler = Assembler::new(&seeker.terms, &assignment);
        let plain = |input: &Input| input.default.clone().unwrap_or_else(|| plain_value(&input.ty));
        let mut values = self.plain.get_or_init(|| self.inputs.iter().map(plain).collect()).clone();
        for at in assembler.inputs() {
            values[at] = assembler
                .value(&Expr::input(at, self.inputs[at].name.clone()), &self.inputs[at].ty);
        }
        self.within(climb::MAX_STEPS, |budget| climb::climb(goal, &self.inputs, values, budget))
    }

    fn satisfy(&self, compiler: &mut Compiler, goal: &Expr) -> Answer<Assignment> {
        let parts: Vec<Formula> =
            goal.conjuncts().iter().map(|part| compiler.compile(part)).collect();
        self.within(self.steps.0 + self.steps.1.saturating_mul(goal.size()), |budget| {
            Search { terms: &compiler.terms, texts: &self.texts, budget }
                .satisfy(Formula::all(parts))
        })
    }

    /// Reading a question is work too. Once the reserve is gone, only short ones are read.
    fn affords(&self, goal: &Expr) -> bool {
        self.reserve.spend(goal.size() / 2) || goal.size() <= EASY_STEPS
    }

    /// Grants some work up to so many steps, and takes those that it uses from the reserve.
    fn within<T>(&self, steps: usize, work: impl FnOnce(&Budget) -> T) -> T {
        let granted = steps.min(self.reserve.0.get()).max(EASY_STEPS);
        let budget = Budget(Cell::new(granted));
        let result = work(&budget);
        self.reserve.spend(granted - budget.0.get());
        result
    }
}

/// Drops the distinctions that plain witnesses do not show: case, padding, units of length.
fn simplified(goal: &Expr) -> Expr {
    goal.rewrite(&mut |part| {
        let (op, args) = part.operation()?;
        let plain = match op {
            Op::Lower | Op::Upper | Op::Trim => return args.first().map(simplified),
            Op::Len(_) => Op::Len(Unit::Chars),
            Op::Index(_) => Op::Index(Lookup::FromEnd),
            _ => return None,
        };
        Some(Expr::apply(plain, args.iter().map(simplified).collect()))
    })
}

/// That the records in a value can be built without an error.
fn buildable(term: &Expr, ty: &Type) -> Expr {
    let Type::Record(record) = ty else { return Expr::truth(true) };
    let own = record.allowed.iter().map(|allowed| allowed.substitute(&Expr::item(0), term));
    let nested =
        record.fields.iter().filter(|it| it.is_settable() && matches!(it.ty, Type::Record(_)));
    Expr::all(own.chain(nested.map(|field| buildable(&term.field(&field.name), &field.ty))))
}

/// The bits of `start`, and of every link that they reach through shared bits.
pub fn connected(start: u64, links: &[u64]) -> u64 {
    let grown =
        links.iter().fold(start, |bits, link| if link & bits == 0 { bits } else { bits | link });
    if grown == start { start } else { connected(grown, links) }
}

/// Counts steps and not time, so that answers repeat.
struct Budget(Cell<usize>);

impl Budget {
    /// False once it has run out.
    fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(steps));
        self.0.get() > 0
    }
}

impl<T> Answer<T> {
    pub fn found(self) -> Option<T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }

    fn and_then<U>(self, next: impl FnOnce(T) -> Answer<U>) -> Answer<U> {
        match self {
            Self::Found(found) => next(found),
            Self::None => Answer::None,
            Self::Undecided => Answer::Undecided,
        }
    }

    /// The first that is found. It is `None` only if every attempt proves that.
    fn first<A>(options: impl IntoIterator<Item = A>, mut attempt: impl FnMut(A) -> Self) -> Self {
        let mut failure = Self::None;
        for option in options {
            match attempt(option) {
                Self::None => {}
                Self::Undecided => failure = Self::Undecided,
                found => return found,
            }
        }
        failure
    }
}
