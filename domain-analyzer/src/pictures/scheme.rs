//! What a picture shows: the classes of a partition, the rules of a table or the results of a
//! function, with the gaps and overlaps between them.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Scene;
use crate::model::*;
use crate::program::{Flow, one_line};
use crate::study::{Study, conditions, in_words};

/// Classes or rules beyond which a picture is no help.
const MAX_REGIONS: usize = 64;
/// Paths of a function, and nodes in their tests, beyond which only its classes are drawn.
const MAX_PATHS: usize = 32;
const MAX_SIZE: usize = 600;

pub struct Scheme {
    pub sort: Sort,
    /// The flaws come last.
    pub regions: Vec<Region>,
}

/// What the regions are, as a title says it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Classes,
    Rules,
    Results,
}

#[derive(Clone)]
pub struct Region {
    pub name: String,
    pub kind: Kind,
    pub test: Expr,
    /// Its condition in the source.
    pub span: Span,
    /// Its test in words, or the message of a flaw.
    pub note: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Valid,
    Invalid,
    Gap,
    Overlap,
}

impl Kind {
    pub fn is_flaw(self) -> bool {
        matches!(self, Self::Gap | Self::Overlap)
    }
}

impl Scheme {
    pub fn all(scene: &Scene) -> Vec<Self> {
        let study = scene.study;
        let mut schemes = match &study.flow {
            Some(flow) => vec![Self::of_function(scene, flow)],
            None if study.subject.incomplete => Vec::new(),
            None => {
                let partitions = study.subject.partitions.iter().filter(|it| !it.incomplete);
                let tables = study.subject.tables.iter().filter(|it| !it.incomplete);
                let tables = tables.filter(|table| {
                    table.rules.len() <= MAX_REGIONS && table.policy.is_single_hit()
                });
                let of_partitions = partitions.map(|it| Self::of_partition(scene, it));
                of_partitions.chain(tables.map(|it| Self::of_table(scene, it))).collect()
            }
        };
        schemes.retain(|scheme| scheme.claims().count() <= MAX_REGIONS);
        schemes
    }

    /// The classes into which a function's conditions cut a term, for when its results tell nothing.
    pub fn of_conditions(scene: &Scene, term: &Expr) -> Option<Self> {
        let name = one_line(&term.to_string());
        scene.study.flow.as_ref().filter(|_| scene.study.ty(term).present().is_numeric())?;
        let partition = scene.study.partitions().iter().find(|it| it.name == name)?;
        Some(Self::new(scene, Sort::Classes, partition.classes.iter().map(class_region), |_| true))
    }

    fn of_partition(scene: &Scene, partition: &Partition) -> Self {
        let is_own =
            |span| span == partition.span || partition.classes.iter().any(|it| it.span == span);
        Self::new(scene, Sort::Classes, partition.classes.iter().map(class_region), is_own)
    }

    fn of_table(scene: &Scene, table: &Table) -> Self {
        let region = |(at, rule): (usize, &Rule)| Region {
            name: one_line(&format!("{} → {}", rule.number, rule.outcome)),
            test: scene.study.region(table, at),
            ..rule_region(rule)
        };
        let holds =
            |rule: &Rule, span| rule.span == span || rule.cells.iter().any(|it| it.span == span);
        let is_own = |span| span == table.span || table.rules.iter().any(|it| holds(it, span));
        Self::new(scene, Sort::Rules, table.rules.iter().enumerate().map(region), is_own)
    }

    /// The paths that give the same result make one region.
    fn of_function(scene: &Scene, flow: &Flow) -> Self {
        let is_small = |table: &&Table| {
            let size: usize = table.rules.iter().map(|rule| rule.test().size()).sum();
            !table.incomplete && table.rules.len() <= MAX_PATHS && size <= MAX_SIZE
        };
        let tables = scene.study.tables().iter().filter(is_small);
        let mut regions: Vec<Region> = Vec::new();
        for rule in tables.flat_map(|table| &table.rules) {
            let path = rule_region(rule);
            match regions.iter_mut().find(|region| region.name == path.name) {
                Some(region) => {
                    region.test = region.test.or(&path.test);
                    region.note = one_line(&in_words(&region.test));
                }
                None => {
                    let span = last_branch(scene.study, flow, &path.test).unwrap_or(path.span);
                    regions.push(Region { span, ..path });
                }
            }
        }
        Self::new(scene, Sort::Results, regions.into_iter(), |_| true)
    }

    fn new(
        scene: &Scene,
        sort: Sort,
        regions: impl Iterator<Item = Region>,
        is_own: impl Fn(Span) -> bool,
    ) -> Self {
        let flaws = scene.flaws.iter().filter(|it| is_own(it.finding.span)).filter_map(|flaw| {
            let Finding { code, span, message, .. } = &flaw.finding;
            let kind = match code {
                Code::Gap => Kind::Gap,
                Code::Overlap => Kind::Overlap,
                _ => return None,
            };
            let test = scene.study.likely(flaw.region.as_ref()?);
            Some(Region { name: code.to_string(), kind, test, span: *span, note: message.clone() })
        });
        Self { sort, regions: regions.chain(flaws).collect() }
    }

    pub fn claims(&self) -> impl Iterator<Item = &Region> {
        self.regions.iter().filter(|region| !region.kind.is_flaw())
    }

    pub fn flaws(&self) -> impl Iterator<Item = &Region> {
        self.regions.iter().filter(|region| region.kind.is_flaw())
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.regions.iter().flat_map(|region| conditions(&region.test)).unique()
    }

    /// What the regions test, the most telling first: what a flaw is about, what a test can set,
    /// numbers, and what is tested most.
    pub fn terms(&self, study: &Study) -> Vec<Expr> {
        let tested = |condition: &Expr| match study.as_set(condition) {
            Some((term, _)) => vec![term],
            None => numbers_in(study, condition),
        };
        let mut terms: Vec<Expr> = self.conditions().flat_map(tested).collect();
        if self.claims().next().is_none() {
            terms.extend(study.edges().iter().map(|edge| edge.limit.left.clone()));
        }
        let flawed: Vec<Expr> =
            self.flaws().flat_map(|flaw| conditions(&flaw.test)).flat_map(tested).collect();
        let counts = terms.iter().counts();
        let rank = |term: &&Expr| {
            let is_settable = term.inputs().iter().all(|at| study.subject.inputs[*at].settable);
            let is_number = study.ty(term).present().is_numeric();
            Reverse((flawed.contains(term), is_settable, is_number, counts[term]))
        };
        // Each call is an input of its own, but two that are written the same would confuse.
        let ranked = terms.iter().unique().sorted_by_key(rank);
        ranked.unique_by(|term| term.to_string()).cloned().collect()
    }
}

fn class_region(class: &Class) -> Region {
    Region {
        name: class.name.clone(),
        kind: if class.role == Role::Invalid { Kind::Invalid } else { Kind::Valid },
        test: class.test.clone(),
        span: class.test_span,
        note: one_line(&class.text),
    }
}

fn rule_region(rule: &Rule) -> Region {
    Region {
        name: one_line(&rule.outcome.to_string()),
        kind: if matches!(rule.outcome, Outcome::Raises(_)) { Kind::Invalid } else { Kind::Valid },
        test: rule.test(),
        span: rule.span,
        note: one_line(&in_words(&rule.test())),
    }
}

/// The condition of the last branch that a path takes.
fn last_branch(study: &Study, flow: &Flow, path: &Expr) -> Option<Span> {
    let witness = study.solver.witness(path)?;
    let holds = |test: &Expr| test.holds(&witness) == Some(true);
    let taken = flow.decisions.iter().rfind(|it| holds(&it.reach) && holds(&it.test))?;
    study.subject.span.contains(taken.span).then_some(taken.span)
}

/// The inputs and fields of inputs that an expression reads.
pub fn roots(expr: &Expr) -> Vec<Expr> {
    match expr.operation() {
        _ if is_root(expr) => vec![expr.clone()],
        Some((_, operands)) => operands.iter().flat_map(roots).collect(),
        None => Vec::new(),
    }
}

pub fn is_root(expr: &Expr) -> bool {
    match expr.operation() {
        Some((Op::Field(_), [record])) => is_root(record),
        Some((Op::Index(_), [container, key])) => key.value().is_some() && is_root(container),
        _ => expr.as_input().is_some(),
    }
}

/// The numeric inputs, fields and lengths that an expression reads.
pub fn numbers_in(study: &Study, expr: &Expr) -> Vec<Expr> {
    match expr.operation() {
        Some((Op::Len(_), _)) => vec![expr.clone()],
        _ if is_root(expr) => {
            Vec::from_iter(study.ty(expr).present().is_numeric().then(|| expr.clone()))
        }
        Some((_, operands)) => operands.iter().flat_map(|it| numbers_in(study, it)).collect(),
        None => Vec::new(),
    }
}
