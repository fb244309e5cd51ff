//! A function's decision table: one rule for each feasible path.

use itertools::Itertools;

use super::{Study, as_cell, is_readable};
use crate::model::*;
use crate::program::{ExitKind, Flow, Path, Source, one_line, paths};

/// Paths beyond which the table is cut short, and marked as incomplete.
const MAX_RULES: usize = 64;

/// Terms, each with a test of it.
type Row = Vec<(Expr, Expr)>;

pub fn table(study: &Study, flow: &Flow) -> Option<Table> {
    let mut paths = paths(flow, &study.solver, MAX_RULES + 1);
    let incomplete = paths.len() > MAX_RULES;
    paths.truncate(MAX_RULES);
    let rows: Vec<Row> = paths.iter().map(|path| tests_by_term(study, flow, path)).collect();
    let terms: Vec<&Expr> = rows.iter().flatten().map(|(term, _)| term).unique().collect();
    let rule = |(number, (path, row)): (usize, (&Path, &Row))| {
        let exit = flow.exits.iter().find(|exit| exit.reach.holds(&path.witness) == Some(true));
        let span = exit.map_or(flow.program.name_span, |exit| exit.span);
        let cell = |term: &&Expr| {
            let tests = row.iter().filter(|(it, _)| it == *term).map(|(_, test)| test.clone());
            let test = Expr::all(tests);
            let test = if term.is_test() { test } else { study.shortened(&test) };
            Cell { span, text: as_cell(&test, term).into(), test }
        };
        let outcome = match exit.map(|exit| &exit.kind) {
            Some(ExitKind::Returns(value)) => {
                Outcome::Returns(vec![on_path(&study.solver.with_guesses(value), &path.witness)])
            }
            Some(ExitKind::Raises(error)) => Outcome::Raises(error.clone()),
            Some(ExitKind::FallsOff) => {
                Outcome::Returns(vec![Expr::constant(flow.program.dialect.nothing.0.clone())])
            }
            None => Outcome::Open,
        };
        Rule { number, span, cells: terms.iter().map(cell).collect(), outcome }
    };
    let rules = (1..).zip(std::iter::zip(&paths, &rows)).map(rule).collect();
    let columns = terms.iter().map(|term| {
        let as_written = flow
            .decisions
            .iter()
            .find(|it| study.likely(&it.test) == **term && it.origin == Source::Own);
        let name = as_written.map_or_else(|| one_line(&term.to_string()), |it| flow.text(it.span));
        Column { name, term: Expr::clone(term) }
    });
    let (span, outputs) = (flow.program.name_span, vec!["result".into()]);
    (!terms.is_empty()).then(|| Table {
        span,
        policy: Policy::Unique,
        columns: columns.collect(),
        outputs,
        rules,
        incomplete,
        ..Table::default()
    })
}

/// What a path asks of each term. A test that is not about one term is a term of its own.
fn tests_by_term(study: &Study, flow: &Flow, path: &Path) -> Row {
    let tests = path.choices.iter().filter_map(|&(decision, holds)| {
        let test = study.likely(&flow.decisions[decision].test);
        let term = study
            .as_set(&test)
            .filter(|_| is_readable(&test))
            .map_or(test.clone(), |(term, _)| term);
        test.value().is_none().then(|| (term, if holds { test } else { test.not() }))
    });
    tests.collect()
}

/// A value without the alternatives that this path does not take.
fn on_path(value: &Expr, witness: &[Value]) -> Expr {
    value.rewrite(&mut |part| {
        if part == value && value.is_test() {
            return value.holds(witness).map(Expr::truth);
        }
        let [test, then, otherwise] = part.operands_of(&Op::If)? else { return None };
        Some(on_path(if test.holds(witness)? { then } else { otherwise }, witness))
    })
}

impl Study<'_> {
    /// A test of one term in its plainest form. Any other test is left as it is.
    pub fn shortened(&self, test: &Expr) -> Expr {
        match self.as_set(test).filter(|(term, _)| !term.is_test()) {
            Some((term, set)) => {
                let range = self.range(&term);
                set.intersect(&range).to_test(&term, &self.whole(self.ty(&term)), &range)
            }
            None => test.clone(),
        }
    }
}
