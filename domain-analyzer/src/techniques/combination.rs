//! Combinations of the valid classes of a spec or function. Each row becomes an obligation.
//!
//! Which classes can occur together is the solver's to say. Pairs are settled first. A row that
//! turns out to have no input becomes a rule, and the rows are made again.

use foldhash::HashSet;
use itertools::Itertools;

use super::classes::{CLASSES, label};
use crate::model::choices::*;
use crate::model::{Class, ExistingCase, Expr, Note, Obligation, Partition, Role};
use crate::study::Study;
use crate::suite::covering::{Cell, Refusal, Request, cover, needed, tuples_held};
use crate::suite::typical;

/// Each row costs several questions to the solver.
const MAX_ROWS: usize = 5_000;
const MAX_ROUNDS: usize = 300;

pub static COMBINATIONS: [(&str, &str, Criterion); 4] = [
    ("each", "each class of every input, in few cases", Criterion::Strength(1)),
    ("base", "one ordinary case, and each other class in its place", Criterion::Base),
    ("pairwise", "every allowed pair of classes, or --strength of them", Criterion::Strength(2)),
    ("all", "every allowed combination of classes", Criterion::All),
];

pub struct Combinations {
    pub obligations: Vec<Obligation>,
    pub notes: Vec<Note>,
}

/// With `only_missing`, what the tests hold is not asked for again.
pub fn combine(
    study: &Study,
    criterion: Criterion,
    tests: &[ExistingCase],
    only_missing: bool,
    request: Request,
) -> Result<Combinations, Refusal> {
    let mut combiner = Combiner::new(study, criterion);
    let tested = tests.iter().filter_map(|test| combiner.picks(test)).collect_vec();
    // A test does not show its set-up, so rows around it would differ from one run to the next.
    let only_missing = only_missing && study.subject.inputs.iter().all(|it| !it.is_environment);
    let request = Request { tested: if only_missing { &tested } else { &[] }, ..request };
    let rows = combiner.rows(request)?;
    let mut obligations = rows.iter().filter_map(|row| combiner.obligation(row)).collect_vec();
    // Invalid and single classes get a case each.
    obligations.extend((CLASSES.obligations)(study));
    let held = |rows: &[Picks]| tuples_held(&combiner.model, rows);
    let coverage = (!tested.is_empty()).then(|| {
        let (held, all) = (held(&tested)?, held(&[&tested[..], &rows].concat())?);
        Some(Note::Remark(format!("The tests hold {held} of the {all} combinations")))
    });
    let undecided = Note::undecided(combiner.undecided.iter().cloned());
    Ok(Combinations {
        obligations,
        notes: coverage.flatten().into_iter().chain(undecided).collect(),
    })
}

struct Combiner<'a> {
    study: &'a Study<'a>,
    /// The partition and the valid classes of each factor.
    factors: Vec<(&'a Partition, Vec<&'a Class>)>,
    model: Model,
    /// The combinations for which there was neither an input nor a proof that none exists.
    undecided: Vec<String>,
}

impl<'a> Combiner<'a> {
    fn new(study: &'a Study, criterion: Criterion) -> Self {
        let valid = |partition: &'a Partition| {
            let classes = partition.classes.iter().filter(|it| it.role == Role::Valid);
            Some((partition, classes.collect_vec())).filter(|it| !it.1.is_empty())
        };
        let factors = study.partitions().iter().filter_map(valid).collect_vec();
        let choice = |class: &&Class| {
            let mut weights = study.subject.plan.iter().flat_map(|plan| &plan.weights);
            let holds = |it: &&(Expr, u32)| {
                it.0.input_mask() & class.test.input_mask() != 0
                    && study.solver.is_impossible(&class.test.and(&it.0.not()))
            };
            Choice {
                weight: weights.rfind(holds).map_or(1, |it| it.1),
                ..Choice::valid(&class.name, class.span)
            }
        };
        let factor = |(_, classes): &(_, Vec<&Class>)| Factor {
            choices: classes.iter().map(choice).collect(),
            ..Factor::default()
        };
        let group = |group: &Group| {
            let is_inside = |it: &Partition| it.input.is_some_and(|it| group.factors.contains(&it));
            Group { factors: factors.iter().positions(|it| is_inside(it.0)).collect(), ..*group }
        };
        let groups = study.subject.plan.iter().flat_map(|plan| &plan.groups).map(group).collect();
        let plan = Plan { criterion, groups, ..Plan::default() };
        let model =
            Model { factors: factors.iter().map(factor).collect(), plan, ..Model::default() };
        Self { study, factors, model, undecided: Vec::new() }
    }

    fn rows(&mut self, request: Request) -> Result<Vec<Picks>, Refusal> {
        self.settle_pairs();
        let (mut possible, mut shrink) = (HashSet::default(), None);
        for _ in 0..MAX_ROUNDS {
            let rows = cover(&self.model, &Request { shrink, ..request })?;
            if rows.len() > MAX_ROWS {
                return Err(Refusal::Rows(MAX_ROWS));
            }
            let mut impossible: Vec<Vec<Cell>> = Vec::new();
            for row in rows.iter().map(cells) {
                let is_known = possible.contains(&row)
                    || impossible.iter().any(|it| it.iter().all(|cell| row.contains(cell)));
                if is_known || self.is_possible(&row) {
                    possible.insert(row);
                } else {
                    impossible.push(needed(row, |cells| !self.is_possible(cells)));
                }
            }
            if impossible.is_empty() && shrink == request.shrink {
                return Ok(rows);
            }
            // Time is spent on shrinking only once the rules seem to be complete.
            shrink = request.shrink.filter(|_| impossible.is_empty() || shrink.is_some());
            impossible.iter().for_each(|cells| self.forbid(cells));
        }
        Err(Refusal::Tangled)
    }

    /// Rules out the pairs that cannot occur, among factors that share an input or a constraint.
    fn settle_pairs(&mut self) {
        let mask = |(_, classes): &(_, Vec<&Class>)| {
            classes.iter().fold(0, |mask, class| mask | class.test.input_mask())
        };
        let (masks, domain) =
            (self.factors.iter().map(mask).collect_vec(), self.study.subject.domain());
        for (a, b) in (0..masks.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let mut links = domain.conjuncts().iter().map(Expr::input_mask).chain([masks[a]]);
            if links.any(|link| link & masks[a] != 0 && link & masks[b] != 0) {
                let classes = |factor: usize| 0..self.factors[factor].1.len();
                for (first, second) in classes(a).cartesian_product(classes(b)) {
                    let pair = [(a, first), (b, second)];
                    if !self.is_possible(&pair) {
                        self.forbid(&pair);
                    }
                }
            }
        }
    }

    fn forbid(&mut self, cells: &[Cell]) {
        if !self.study.solver.is_impossible(&self.goal(cells)) {
            self.undecided.push(self.label(cells));
        }
        let is = |&(at, class): &Cell| Condition::is(at, self.factors[at].1.len(), class);
        let condition = Condition::All(cells.iter().map(is).collect()).negated();
        self.model.rules.push(Rule { condition, span: self.study.subject.name_span });
    }

    fn is_possible(&self, cells: &[Cell]) -> bool {
        self.study.solver.witness(&self.goal(cells)).is_some()
    }

    fn class(&self, (factor, class): Cell) -> &Class {
        self.factors[factor].1[class]
    }

    fn goal(&self, cells: &[Cell]) -> Expr {
        Expr::all(cells.iter().map(|cell| self.class(*cell).test.clone()))
    }

    fn label(&self, cells: &[Cell]) -> String {
        cells.iter().map(|it| label(self.study, self.factors[it.0].0, self.class(*it))).join(", ")
    }

    fn obligation(&self, row: &Picks) -> Option<Obligation> {
        let cells = Some(cells(row)).filter(|cells| !cells.is_empty())?;
        let wishes = cells.iter().filter_map(|cell| typical(self.study, &self.class(*cell).test));
        let obligation = Obligation::new(self.label(&cells), self.goal(&cells));
        Some(Obligation { wishes: wishes.collect(), ..obligation })
    }

    /// The classes of a test. One with an invalid value has none, since that may hide the rest.
    fn picks(&self, test: &ExistingCase) -> Option<Picks> {
        let values = self.study.solver.as_in_a_test(&test.inputs);
        let holds = |class: &Class| class.test.holds(&values) == Some(true);
        let mut classes = self.study.partitions().iter().flat_map(|it| &it.classes);
        let counts = test.is_sure && !classes.any(|it| it.role == Role::Invalid && holds(it));
        let picks = self.factors.iter().map(|it| it.1.iter().position(|class| holds(class)));
        (counts && self.study.solver.admits(&values)).then(|| picks.collect())
    }
}

fn cells(row: &Picks) -> Vec<Cell> {
    row.iter().enumerate().filter_map(|(factor, class)| Some((factor, (*class)?))).collect()
}
