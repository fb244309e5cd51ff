//! Inputs that no class of a partition holds, or that no rule of a table matches.

use itertools::Itertools;

use super::{Flaw, MAX_FINDINGS, for_inputs};
use crate::model::*;
use crate::study::{Study, as_cell, in_words};

pub fn check(study: &Study) -> Vec<Flaw> {
    let partitions = study.subject.partitions.iter().enumerate().filter(|(_, it)| !it.incomplete);
    let tables = study.subject.tables.iter().enumerate().filter(|(_, it)| !it.incomplete);
    let between_classes = partitions.flat_map(|(at, partition)| in_partition(study, at, partition));
    between_classes.chain(tables.flat_map(|(at, table)| in_table(study, at, table))).collect()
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

/// Each gap is grown from a witness into as large a missing rule as will fit.
fn in_table(study: &Study, at: usize, table: &Table) -> Vec<Flaw> {
    let mut rows: Vec<Vec<Expr>> = table
        .rules
        .iter()
        .map(|rule| rule.cells.iter().map(|it| it.test.clone()).collect())
        .collect();
    let mut unmatched: Vec<Expr> = table.rules.iter().map(|rule| rule.test().not()).collect();
    // Where the spec's classes say what happens, the table need not.
    let answered = study
        .subject
        .partitions
        .iter()
        .flat_map(|it| &it.classes)
        .filter(|it| it.outcome.is_some());
    unmatched.extend(answered.map(|class| class.test.not()));
    let mut flaws: Vec<Flaw> = Vec::new();
    while let Some(witness) = study.solver.witness(&Expr::all(unmatched.iter().cloned())) {
        if let Some(last) = flaws.get_mut(MAX_FINDINGS - 1) {
            last.finding.message += ". There are more gaps";
            break;
        }
        let tests = missing_rule(study, table, &rows, &witness);
        let region = Expr::all(tests.iter().cloned());
        let message = format!("No rule matches {}", for_inputs(study, &region, &witness));
        let mut flaw = Flaw::shown_by(study, &witness, &region, Code::Gap, table.span, message);
        let title = format!("Add a rule for {}", in_words(&region));
        flaw.finding
            .fixes
            .push(Fix { title, repair: Repair::AddRule { table: at, tests: tests.clone() } });
        for rule in &table.rules {
            let differing = std::iter::zip(&rule.cells, &tests)
                .filter(|(cell, test)| study.shortened(&cell.test) != **test);
            let Ok((cell, hole)) = differing.exactly_one() else { continue };
            let Some(fix) =
                widen(study, &format!("rule {}", rule.number), &cell.test, cell.span, hole)
            else {
                continue;
            };
            flaw = flaw.with(|it| {
                it.related(&study.subject.path, rule.span, "This rule stops next to the gap")
            });
            flaw.finding.fixes.push(fix);
        }
        flaws.push(flaw);
        if region.holds(&witness) != Some(true) {
            break;
        }
        unmatched.push(region.not());
        rows.push(tests);
    }
    flaws
}

/// A test for each column, such that together they hold the witness and meet no row.
fn missing_rule(study: &Study, table: &Table, rows: &[Vec<Expr>], witness: &[Value]) -> Vec<Expr> {
    let as_witnessed =
        |test: &Expr| if test.holds(witness) == Some(true) { test.clone() } else { test.not() };
    let piece = |test: Expr| match study.as_set(&test).filter(|(_, set)| !set.numbers.is_empty()) {
        Some((term, set)) => {
            let (value, range) = (term.eval(witness), study.range(&term));
            let own =
                set.intersect(&range).pieces().into_iter().find(|piece| piece.contains(&value));
            own.map_or(test, |piece| piece.to_test(&term, &study.ty(&term), &range))
        }
        None => study.shortened(&test),
    };
    let columns = 0..table.columns.len();
    let mut tests: Vec<Expr> = columns
        .clone()
        .map(|at| piece(Expr::all(rows.iter().map(|row| as_witnessed(&row[at])).unique())))
        .collect();
    for at in columns {
        let elsewhere = |tests: &[Expr]| {
            Expr::all(tests.iter().enumerate().filter(|it| it.0 != at).map(|it| it.1.clone()))
        };
        let rest = elsewhere(&tests);
        let misses = |row: &&Vec<Expr>| row[at].holds(witness) != Some(true);
        let in_the_way = rows
            .iter()
            .filter(misses)
            .filter(|row| !study.solver.is_impossible(&rest.and(&elsewhere(row))));
        let wider = piece(Expr::all(in_the_way.map(|row| row[at].not()).unique()));
        // Columns that read the same input can make a row come into reach after all.
        let is_clear = |row: &Vec<Expr>| {
            study.solver.is_impossible(&Expr::all(row.iter().chain([&rest, &wider]).cloned()))
        };
        if rows.iter().filter(|row| !misses(row)).all(is_clear) {
            tests[at] = wider;
        }
    }
    tests
}

/// Closes an open edge: adds a gap to a range that ends right at it.
fn widen(study: &Study, name: &str, test: &Expr, span: Span, hole: &Expr) -> Option<Fix> {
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
