//! Two classes of a partition, or two rules of a table, that claim the same input.

use itertools::Itertools;

use super::{Flaw, MAX_FINDINGS, for_inputs};
use crate::logic::ValueSet;
use crate::model::*;
use crate::study::{Study, as_cell};

pub fn check(study: &Study) -> Vec<Flaw> {
    let of_classes = study.subject.partitions.iter().flat_map(|partition| {
        let written = partition.classes.iter().filter(|class| !class.otherwise);
        let claimant = |it: &Class| {
            Claimant::new(study, it.name.clone(), it.span, [(&it.test, it.test_span)], None)
        };
        overlaps(study, "The classes", &written.map(claimant).collect_vec())
    });
    let of_rules =
        study.subject.tables.iter().filter(|it| it.policy != Policy::First).flat_map(|table| {
            let claimant = |rule: &Rule| {
                let outcome = (table.policy == Policy::Any).then(|| rule.outcome.clone());
                Claimant::new(
                    study,
                    rule.number.to_string(),
                    rule.span,
                    rule.cells.iter().map(|it| (&it.test, it.span)),
                    outcome,
                )
            };
            overlaps(study, "Rules", &table.rules.iter().map(claimant).collect_vec())
        });
    of_classes.chain(of_rules).collect()
}

/// A class or a rule.
struct Claimant {
    name: String,
    span: Span,
    parts: Vec<Part>,
    /// Where it may overlap with those that have the same outcome.
    outcome: Option<Outcome>,
}

struct Part {
    test: Expr,
    span: Span,
    set: Option<(Expr, ValueSet)>,
}

impl Claimant {
    fn new<'a>(
        study: &Study,
        name: String,
        span: Span,
        tests: impl IntoIterator<Item = (&'a Expr, Span)>,
        outcome: Option<Outcome>,
    ) -> Self {
        let part = |(test, span): (&Expr, Span)| Part {
            test: test.clone(),
            span,
            set: study.as_set(test),
        };
        Self { name, span, parts: tests.into_iter().map(part).collect(), outcome }
    }

    /// The quick answer, which spares the solver most pairs of a table.
    fn is_plainly_apart_from(&self, other: &Self) -> bool {
        std::iter::zip(&self.parts, &other.parts).any(|(a, b)| match (&a.set, &b.set) {
            (Some((term, a)), Some((same, b))) => term == same && !a.meets(b),
            _ => false,
        })
    }

    fn disagrees_with(&self, other: &Self) -> Expr {
        match (&self.outcome, &other.outcome) {
            (Some(Outcome::Returns(a)), Some(Outcome::Returns(b))) => Expr::any(
                std::iter::zip(a, b).filter(|(a, b)| a != b).map(|(a, b)| a.compare(Cmp::Ne, b)),
            ),
            (Some(a), Some(b)) => Expr::truth(a != b && ![a, b].contains(&&Outcome::Open)),
            _ => Expr::truth(true),
        }
    }
}

fn overlaps(study: &Study, kind: &str, claimants: &[Claimant]) -> Vec<Flaw> {
    let mut flaws: Vec<Flaw> = Vec::new();
    let mut unlisted = 0;
    for [first, second] in
        claimants.iter().array_combinations().filter(|[a, b]| !a.is_plainly_apart_from(b))
    {
        let shared = std::iter::zip(&first.parts, &second.parts).map(|(a, b)| a.test.and(&b.test));
        let region = Expr::all(shared.clone()).and(&first.disagrees_with(second));
        let Some(witness) = study.solver.witness(&region) else { continue };
        if flaws.len() == MAX_FINDINGS {
            unlisted += 1;
            continue;
        }
        let inputs = for_inputs(study, &Expr::all(shared.map(|it| study.shortened(&it))), &witness);
        let outcomes = if first.outcome.is_some() { ", with different outcomes" } else { "" };
        let message =
            format!("{kind} {} and {} both claim {inputs}{outcomes}", first.name, second.name);
        let mut flaw =
            Flaw::shown_by(study, &witness, &region, Code::Overlap, second.span, message)
                .with(|it| it.related(&study.subject.path, first.span, "This claims it too"));
        flaw.finding.fixes = [(second, first), (first, second)]
            .iter()
            .filter_map(|(a, b)| give_way(study, a, b))
            .collect();
        flaws.push(flaw);
    }
    if let Some(last) = flaws.last_mut().filter(|_| unlisted > 0) {
        last.finding.count = Some(1 + unlisted);
        last.finding.message += &format!(". {unlisted} more pairs overlap");
    }
    flaws
}

/// Takes the shared values out of one of the two, if they differ in just one term.
fn give_way(study: &Study, yielding: &Claimant, other: &Claimant) -> Option<Fix> {
    let differing = std::iter::zip(&yielding.parts, &other.parts)
        .filter(|(a, b)| a.test != b.test && b.test.value().is_none());
    let (own, others) = differing.exactly_one().ok()?;
    let ((term, set), (same, taken)) = (own.set.as_ref()?, others.set.as_ref()?);
    let ty = study.ty(term);
    let rest = set.intersect(&taken.complement()).within(&ty);
    let test = rest.to_test(term, &ty, &ValueSet::of_type(&ty));
    let is_plain = term == same
        && !rest.is_empty()
        && rest.numbers.pieces().count() <= set.numbers.pieces().count();
    let name = if yielding.name.parse::<usize>().is_ok() {
        format!("rule {}", yielding.name)
    } else {
        yielding.name.clone()
    };
    let title = format!("Narrow {name} to {}", as_cell(&test, term));
    is_plain.then(|| Fix {
        title,
        repair: Repair::SetTest { span: own.span, term: term.clone(), test },
    })
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    #[test]
    fn classes_and_rules_that_share_an_input() {
        check(
            "//- a.fence\nspec a {\n input n: int {\n low: <= 5\n high: >= 5\n }\n}",
            &["overlap at `high: >= 5`: n = 5"],
        );
        check("//- a.fence\nspec a {\n input n: int {\n low: < 5.5\n high: > 5\n }\n}", &[]);
    }

    #[test]
    fn the_policy_decides_whether_rules_may_overlap() {
        let table = |policy: &str, fee: u8| {
            format!(
                "//- a.fence\nspec a {{\n input n: int\n table {policy} {{\n| n | -> fee |\n| <= 5 | 1 |\n| >= 5 | {fee} |\n}}\n}}"
            )
        };
        check(&table("unique", 1), &["overlap at `| >= 5 | 1 |`: n = 5"]);
        check(&table("any", 2), &["overlap at `| >= 5 | 2 |`: n = 5"]);
        check(&table("any", 1), &[]);
        check(&table("first", 2), &[]);
    }
}
