//! Inputs that no class of a partition holds.

use super::{Flaw, MAX_FINDINGS, for_inputs};
use crate::model::*;
use crate::study::{Study, as_cell, in_words};

pub fn check(study: &Study) -> Vec<Flaw> {
    let partitions = study.subject.partitions.iter().enumerate().filter(|(_, it)| !it.incomplete);
    partitions.flat_map(|(at, partition)| in_partition(study, at, partition)).collect()
}

fn in_partition(study: &Study, at: usize, partition: &Partition) -> Vec<Flaw> {
    let left_out = Expr::all(partition.classes.iter().map(|class| class.test.not()));
    if partition.classes.is_empty() || partition.classes.iter().any(|class| class.otherwise) {
        return Vec::new();
    }
    let holes: Vec<(Expr, bool)> = match study.as_set(&left_out) {
        Some((term, set)) => {
            let (ty, range) = (study.ty(&term), study.range(&term));
            let holes = set.intersect(&range);
            let pieces = if holes.numbers.is_empty() { vec![holes] } else { holes.pieces() };
            pieces.iter().map(|piece| (piece.to_test(&term, &ty, &range), true)).collect()
        }
        None => vec![(left_out, false)],
    };
    let flaw = |(hole, is_plain): &(Expr, bool)| {
        let witness = study.solver.witness(hole)?;
        let message =
            format!("No class of {} holds {}", partition.name, for_inputs(study, hole, &witness));
        let mut flaw = Flaw::shown_by(study, &witness, hole, Code::Gap, partition.span, message);
        let title = if *is_plain {
            format!("Add a class for {}", in_words(hole))
        } else {
            "Add a class for the rest".into()
        };
        flaw.finding
            .fixes
            .push(Fix { title, repair: Repair::AddClass { partition: at, test: hole.clone() } });
        flaw.finding.fixes.extend(
            partition
                .classes
                .iter()
                .filter_map(|it| widen(study, &it.name, &it.test, it.test_span, hole)),
        );
        Some(flaw)
    };
    holes.iter().filter_map(flaw).take(MAX_FINDINGS).collect()
}

/// Closes an open edge: adds a gap to a range that ends right at it.
pub(super) fn widen(
    study: &Study,
    name: &str,
    test: &Expr,
    span: Span,
    hole: &Expr,
) -> Option<Fix> {
    let ((term, set), (same, missing)) = (study.as_set(test)?, study.as_set(hole)?);
    let (ty, name) = (study.ty(&term), name.to_owned());
    let both = set.union(&missing).within(&ty);
    let joins = missing.numbers.bounds().is_some()
        && both.numbers.pieces().count() <= set.numbers.pieces().count();
    let test = both.to_test(&term, &ty, &crate::logic::ValueSet::of_type(&ty));
    let title = format!("Widen {name} to {}", as_cell(&test, &term));
    (term == same && joins).then(|| Fix { title, repair: Repair::SetTest { span, term, test } })
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    #[test]
    fn each_hole_between_classes_is_a_gap() {
        let spec = |ty: &str| {
            format!(
                "//- a.fence\nspec a {{\n input n: {ty} {{\n low: <= 5\n mid: [6..9]\n high: > 10\n }}\n}}"
            )
        };
        check(&spec("int"), &["gap at `n`: n = 10"]);
        check(&spec("decimal(1)"), &["gap at `n`: n = 5.5", "gap at `n`: n = 10.0"]);
    }

    #[test]
    fn a_requirement_can_rule_a_gap_out() {
        let spec = |extra: &str| {
            format!(
                "//- a.fence\nspec a {{\n input a: bool\n input b: bool\n {extra}\n table {{\n| a | b | -> x |\n| true | - | 1 |\n| false | false | 2 |\n}}\n}}"
            )
        };
        check(&spec(""), &["gap at `table`: a = false, b = true"]);
        check(&spec("require b => a"), &[]);
    }
}
