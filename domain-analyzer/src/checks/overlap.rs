//! Two classes of a partition that claim the same input.

use itertools::Itertools;

use super::{Flaw, capped, for_inputs};
use crate::logic::ValueSet;
use crate::model::*;
use crate::study::{Study, as_cell};

pub fn check(study: &Study) -> Vec<Flaw> {
    study.subject.partitions.iter().flat_map(|partition| overlaps(study, partition)).collect()
}

fn overlaps(study: &Study, partition: &Partition) -> Vec<Flaw> {
    let written = partition.classes.iter().filter(|class| !class.otherwise);
    let classes = written.map(|class| (class, study.as_set(&class.test))).collect_vec();
    let clashes = classes.iter().array_combinations().filter_map(|[(first, a), (second, b)]| {
        // The quick answer, which spares the solver most pairs.
        if let (Some((term, a)), Some((same, b))) = (a, b)
            && term == same
            && !a.meets(b)
        {
            return None;
        }
        Some((*first, *second, study.solver.witness(&first.test.and(&second.test))?))
    });
    capped(clashes, "pairs overlap", |(first, second, witness)| {
        let region = first.test.and(&second.test);
        let inputs = for_inputs(study, &study.shortened(&region), &witness);
        let message = format!("The classes {} and {} both claim {inputs}", first.name, second.name);
        let mut flaw =
            Flaw::shown_by(study, &witness, &region, Code::Overlap, second.span, message)
                .with(|it| it.related(&study.subject.path, first.span, "This claims it too"));
        flaw.finding.fixes = [(second, first), (first, second)]
            .iter()
            .filter_map(|(a, b)| give_way(study, &a.name, &a.test, a.test_span, &b.test))
            .collect();
        Some(flaw)
    })
}

/// Takes out of a test the values that another test of the same term claims.
pub(super) fn give_way(
    study: &Study,
    name: &str,
    test: &Expr,
    span: Span,
    other: &Expr,
) -> Option<Fix> {
    let (term, taken) = study.as_set(other)?;
    let ty = study.ty(&term);
    let set = ValueSet::of(test, &term, &ty)?;
    let rest = set.intersect(&taken.complement()).within(&ty);
    let test = rest.to_test(&term, &ty, &ValueSet::of_type(&ty));
    let is_plain =
        !rest.is_empty() && rest.numbers.pieces().count() <= set.numbers.pieces().count();
    let title = format!("Narrow {name} to {}", as_cell(&test, &term));
    is_plain.then_some(Fix { title, repair: Repair::SetTest { span, term, test } })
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
