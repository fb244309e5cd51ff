//! The gaps of a table whose cells relate inputs, found one by one with the solver.

use itertools::Itertools;

use super::Checked;
use crate::checks::MAX_FINDINGS;
use crate::model::*;
use crate::study::Study;

/// A test for each column, and an input that passes them.
type Gap = (Vec<Expr>, Vec<Value>);

/// Each gap is grown from a witness into as large a missing rule as will fit. The flag tells that
/// no more were found.
pub fn gaps(&Checked { study, table, .. }: &Checked) -> (Vec<Gap>, bool) {
    let widest =
        |cell: &Cell| cell.as_undecided().map_or(cell.test().clone(), |_| Expr::truth(true));
    let mut rows: Vec<Vec<Expr>> =
        table.rules.iter().map(|rule| rule.cells.iter().map(widest).collect()).collect();
    let mut unmatched: Vec<Expr> = table.expects.iter().map(|(_, test)| test.clone()).collect();
    unmatched.extend(rows.iter().map(|row| Expr::all(row.iter().cloned()).not()));
    // Where the spec's classes say what happens, the table need not.
    let classes = study.subject.partitions.iter().flat_map(|it| &it.classes);
    unmatched.extend(classes.filter(|it| it.outcome.is_some()).map(|class| class.test.not()));
    let mut gaps = Vec::new();
    while let Some(witness) = study.solver.witness(&Expr::all(unmatched.iter().cloned())) {
        if gaps.len() == MAX_FINDINGS {
            return (gaps, false);
        }
        let tests = missing_rule(study, table, &rows, &witness);
        let region = Expr::all(tests.iter().cloned());
        let is_inside = region.holds(&witness) == Some(true);
        gaps.push((tests.clone(), witness));
        if !is_inside {
            break;
        }
        unmatched.push(region.not());
        rows.push(tests);
    }
    (gaps, true)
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
