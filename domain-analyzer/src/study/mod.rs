//! A subject with what checks and techniques ask of it. Specs and functions answer alike: a
//! function's classes, rules and edges are derived from its flow, when they are first needed.

mod acceptance;
mod claims;
mod classes;
mod edges;
mod limits;
mod link;
pub mod predicates;
mod rules;
mod words;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

pub use claims::Claim;
pub use edges::Edge;
pub use limits::Limit;
pub use link::{Link, convert, same_result};
pub use words::*;

use crate::logic::grid::Grid;
use crate::logic::{Bound, Solver, ValueSet};
pub use crate::model::counted;
use crate::model::*;
use crate::program::{ExitKind, Flow};

pub struct Study<'a> {
    pub subject: Cow<'a, Subject>,
    /// For a function.
    pub flow: Option<Flow>,
    pub solver: Solver,
    pub library: &'a dyn Library,
    partitions: OnceCell<Vec<Partition>>,
    tables: OnceCell<Vec<Table>>,
    limits: OnceCell<Vec<Limit>>,
    edges: OnceCell<Vec<Edge>>,
    grids: OnceCell<Vec<Grid>>,
    /// What each multi-hit table gives.
    collected: OnceCell<Vec<Outcome>>,
}

impl<'a> Study<'a> {
    pub fn of_spec(subject: Subject, library: &'a dyn Library) -> Self {
        Self::new(Solver::for_spec(&subject), Cow::Owned(subject), None, library)
    }

    /// As [`Self::of_spec`], without a copy of what may be a large table.
    pub fn of_kept_spec(subject: &'a Subject, library: &'a dyn Library) -> Self {
        Self::new(Solver::for_spec(subject), Cow::Borrowed(subject), None, library)
    }

    pub fn of_function(program: &Arc<Program>, library: &'a dyn Library) -> Self {
        let flow = Flow::of(program, library);
        let subject = flow.subject();
        Self::new(flow.solver(&subject), Cow::Owned(subject), Some(flow), library)
    }

    fn new(
        solver: Solver,
        subject: Cow<'a, Subject>,
        flow: Option<Flow>,
        library: &'a dyn Library,
    ) -> Self {
        let (partitions, tables, limits, edges, grids, collected) = Default::default();
        Self { subject, flow, solver, library, partitions, tables, limits, edges, grids, collected }
    }

    /// With the decisions that feed it, unless it describes a function of its own inputs.
    pub fn composed(self) -> Self {
        let whole = self.subject.composed.as_deref().filter(|_| self.subject.binding.is_none());
        let whole = whole.map(|it| Self::of_spec(it.clone(), self.library));
        whole.filter(|it| it.solver.witness(&Expr::truth(true)).is_some()).unwrap_or(self)
    }

    pub fn program(&self) -> Option<&Arc<Program>> {
        self.flow.as_ref().map(|flow| &flow.program)
    }

    /// How many of the inputs a case holds: all of a spec's, and a function's parameters.
    pub fn arity(&self) -> usize {
        self.program().map_or(self.subject.inputs.len(), |program| program.params.len())
    }

    /// Those that are written, and one for each other term that is tested.
    pub fn partitions(&self) -> &[Partition] {
        self.partitions.get_or_init(|| classes::partitions(self))
    }

    /// A function has one, whose rules are its paths, and so has a cause-effect graph.
    pub fn tables(&self) -> &[Table] {
        match &self.flow {
            Some(flow) => {
                self.tables.get_or_init(|| rules::table(self, flow).into_iter().collect())
            }
            None if self.subject.graph.outcome.is_some() => self.tables.get_or_init(|| {
                let written = self.subject.tables.iter().cloned();
                written.chain(predicates::derived_table(self)).collect()
            }),
            None => &self.subject.tables,
        }
    }

    /// The rules of one of a spec's tables, as boxes.
    pub fn grid(&self, table: usize) -> &Grid {
        let all = || self.subject.tables.iter().map(|it| Grid::new(&self.subject, it)).collect();
        &self.grids.get_or_init(all)[table]
    }

    /// As [`Table::region`]. In a long table it leaves out the rules that share no input with it.
    pub fn region(&self, table: &Table, rule: usize) -> Expr {
        const SHORT: usize = 50;
        let written = self.subject.tables.iter().position(|it| std::ptr::eq(it, table));
        match written.filter(|_| table.rules.len() > SHORT) {
            Some(at) => table.region_among(rule, || self.grid(at).rivals(rule, |_| true)),
            None => table.region(rule),
        }
    }

    pub fn limits(&self) -> &[Limit] {
        self.limits.get_or_init(|| limits::limits(self))
    }

    /// A comparison of numbers as a limit, wherever it is made.
    pub fn limit_of(&self, comparison: &Expr) -> Option<Limit> {
        limits::limit_of(self, comparison)
    }

    /// The feasible points on and next to each limit.
    pub fn edges(&self) -> &[Edge] {
        self.edges.get_or_init(|| edges::edges(self, |_, _| true))
    }

    /// Some of them, by their limit and offset. No witness is sought for the others.
    pub fn edges_where(&self, is_wanted: impl Fn(&Limit, i64) -> bool) -> Vec<Edge> {
        edges::edges(self, is_wanted)
    }

    pub fn ty(&self, expr: &Expr) -> Type {
        // A parsed number, or NaN for a text that is none.
        if let Some([parses, number, _]) = expr.operands_of(&Op::If)
            && matches!(parses.operation(), Some((Op::Parses(_), _)))
        {
            return self.ty(number);
        }
        match expr.ty(&self.subject.inputs) {
            Type::Time(TimeKind::Duration)
                if expr
                    .operands_of(&Op::Sub)
                    .is_some_and(|it| *self.ty(&it[0]).present() == Type::Time(TimeKind::Date)) =>
            {
                Type::Time(TimeKind::Days)
            }
            // An exact quotient is not about whole numbers.
            Type::Number if expr.operands_of(&Op::Div).is_some() => Type::Float,
            ty => ty,
        }
    }

    /// A test as it most likely comes out, with a flag's truth as the flag itself.
    pub fn likely(&self, test: &Expr) -> Expr {
        self.solver.with_guesses(test).rewrite(&mut |part| match part.operation()? {
            (Op::Truthy(_), [flag]) if self.ty(flag) == Type::Bool => Some(flag.clone()),
            _ => None,
        })
    }

    /// A test in which each opaque twin of a value is that value, so that arms can be compared.
    pub fn untwinned(&self, test: &Expr) -> Expr {
        test.rewrite(&mut |part| {
            let guess = self.subject.inputs.get(part.as_input()?)?.guess.as_ref()?;
            (guess.input_mask() != 0 && is_readable(guess)).then(|| guess.clone())
        })
    }

    /// The one term that a test is about, with the values for which it holds.
    pub fn as_set(&self, test: &Expr) -> Option<(Expr, ValueSet)> {
        let term = tested_term(test)?;
        let set = ValueSet::of(test, &term, &self.whole(self.ty(&term)))?;
        Some((term, set))
    }

    /// The values that a term can have.
    pub fn range(&self, term: &Expr) -> ValueSet {
        let ty = self.whole(self.ty(term));
        let mut known = self.subject.domain();
        let is_natural = term.compare_to(Cmp::Ge, Value::int(0));
        match term.operation() {
            Some((Op::Len(_), _)) => known = known.and(&is_natural),
            Some((Op::Remainder(Rounding::Floor), [_, by]))
                if by.value().and_then(Value::as_i64) > Some(0) =>
            {
                known = Expr::all([known, is_natural, term.compare(Cmp::Lt, by)]);
            }
            _ => {}
        }
        let sets = known.conjuncts().iter().filter_map(|test| ValueSet::of(test, term, &ty));
        sets.fold(ValueSet::of_type(&ty), |range, set| range.intersect(&set))
    }

    /// A number that is only ever compared with whole numbers counts as an integer.
    pub fn whole(&self, ty: Type) -> Type {
        match ty {
            Type::Number => Type::INT,
            Type::Optional(inner, absent) if *inner == Type::Number => Type::INT.or_absent(absent),
            ty => ty,
        }
    }

    /// For each partition, that it has no invalid value. For a function, that it returns.
    pub fn validity(&self) -> Vec<Expr> {
        let Some(flow) = &self.flow else {
            let is_valid = |partition: &Partition| {
                let invalid = partition.classes.iter().filter(|class| class.role == Role::Invalid);
                Expr::any(invalid.map(|class| class.test.clone())).not()
            };
            return self.subject.partitions.iter().map(is_valid).collect();
        };
        let raises = flow.exits.iter().filter(|exit| matches!(exit.kind, ExitKind::Raises(_)));
        raises.map(|exit| exit.reach.not()).collect()
    }

    /// Whether it is a function that never gives a value.
    pub fn is_procedure(&self) -> bool {
        let Some(Flow { program, exits, .. }) = &self.flow else { return false };
        let gives = |kind: &ExitKind| matches!(kind, ExitKind::Returns(it) if it.value() != Some(&program.dialect.nothing.0));
        program.kind != FunctionKind::Constructor
            && !program.is_generator
            && !exits.iter().any(|it| gives(&it.kind))
    }

    /// That a function would end differently if one of its conditions came out the other way.
    pub fn shows(&self, condition: &Expr) -> Option<Expr> {
        const MAX_SIZE: usize = 400;
        let flow = self.flow.as_ref()?;
        let endings = flow.exits.iter().rev().map(|exit| match &exit.kind {
            ExitKind::Returns(value) => (exit.reach.clone(), value.clone()),
            other => (exit.reach.clone(), Expr::constant(Value::text(format!("{other:?}")))),
        });
        let (_, ending) = endings.reduce(|(_, rest), (reach, value)| {
            (reach.clone(), Expr::choose(reach, value, rest))
        })?;
        let ending = (ending.size() <= MAX_SIZE).then(|| self.solver.with_guesses(&ending))?;
        let [with, without] =
            [true, false].map(|truth| ending.substitute(condition, &Expr::truth(truth)));
        (with != without).then(|| with.compare(Cmp::Ne, &without))
    }

    /// A witness as findings carry it: every input of a case, and the opaque ones that matter.
    pub fn named(&self, values: &[Value], goal: &Expr) -> Vec<(Name, Value)> {
        let opaque =
            self.solver.with_guesses(goal).inputs().into_iter().filter(|at| *at >= self.arity());
        (0..self.arity())
            .chain(opaque)
            .map(|at| (self.subject.inputs[at].name.clone(), values[at].clone()))
            .collect()
    }

    /// "age = 65, member = false", for the inputs that a goal reads.
    pub fn example(&self, values: &[Value], goal: &Expr) -> String {
        let mut inputs = self.solver.with_guesses(goal).inputs();
        inputs.sort_unstable();
        let shown =
            inputs.iter().map(|at| format!("{} = {}", self.subject.inputs[*at].name, values[*at]));
        shown.map(|it| crate::program::one_line(&it)).collect::<Vec<_>>().join(", ")
    }
}

/// The term of the first condition in a test.
pub fn tested_term(test: &Expr) -> Option<Expr> {
    match test.operation() {
        Some((Op::Not | Op::And | Op::Or, parts)) => tested_term(parts.first()?),
        Some((Op::Contains, [_, item])) => Some(item.clone()),
        Some((Op::Compare(_), [left, right])) => match Bound::of(test) {
            Some(bound) => Some(bound.term),
            None => Some(if left.value().is_some() { right } else { left }.clone()),
        },
        _ => test.value().is_none().then(|| test.clone()),
    }
}

/// The conditions that "and", "or" and "not" join.
pub fn conditions(test: &Expr) -> Vec<&Expr> {
    match test.operation() {
        Some((Op::Not | Op::And | Op::Or, parts)) => parts.iter().flat_map(conditions).collect(),
        _ if test.value().is_some() => Vec::new(),
        _ => vec![test],
    }
}

/// That the other conditions of a test leave its result to this one.
pub fn decides(condition: &Expr, test: &Expr) -> Expr {
    let [with, without] =
        [true, false].map(|truth| test.substitute(condition, &Expr::truth(truth)));
    with.xor(&without)
}
