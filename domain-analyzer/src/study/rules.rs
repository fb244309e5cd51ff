//! A function's decision table: one rule for each feasible path.

use itertools::Itertools;

use super::{Study, as_cell, is_readable};
use crate::model::*;
use crate::program::{ExitKind, Flow, Path, Source, one_line, paths};

/// Paths beyond which the table is cut short, and marked as incomplete.
const MAX_RULES: usize = 64;

/// Terms, each with a test of it.
type Row = Vec<(Expr, Expr)>;

/// A path, or one of the ways in which its conditions lead along it.
struct Way {
    /// Each with whether it holds.
    tests: Vec<(Expr, bool)>,
    witness: Vec<Value>,
}

pub fn table(study: &Study, flow: &Flow) -> Option<Table> {
    let paths = paths(flow, &study.solver, MAX_RULES + 1);
    tabulate(study, flow, paths.iter().map(|path| way(study, flow, path)).collect())
}

/// With `and` and `or` taken apart, so that a column is an input wherever it can be.
/// `None` if that takes too many rules.
fn table_by_condition(study: &Study, flow: &Flow) -> Option<Table> {
    let mut ways = Vec::new();
    for path in paths(flow, &study.solver, MAX_RULES + 1) {
        let mut pending = vec![way(study, flow, &path)];
        while let Some(way) = pending.pop() {
            let parted = |(at, it): (usize, &(Expr, bool))| Some((at, parts(study, &it.0, it.1)?));
            let Some((at, alternatives)) = way.tests.iter().enumerate().find_map(parted) else {
                ways.push(way);
                (ways.len() <= MAX_RULES).then_some(())?;
                continue;
            };
            for parts in alternatives.into_iter().rev() {
                let tests = [&way.tests[..at], &parts[..], &way.tests[at + 1..]].concat();
                let goal = path.test.and(&Expr::all(tests.iter().map(literal)));
                match study.solver.witness(&goal) {
                    Some(witness) => pending.push(Way { tests, witness }),
                    None => study.solver.is_impossible(&goal).then_some(())?,
                }
            }
        }
    }
    tabulate(study, flow, ways)
}

fn way(study: &Study, flow: &Flow, path: &Path) -> Way {
    let mut tests = Vec::new();
    for &(at, holds) in &path.choices {
        let test = study.likely(&flow.decisions[at].test);
        // A test that the user wrote keeps its form, by which it is named.
        let is_implicit = flow.decisions[at].origin == Source::Implicit;
        tests.push((if is_implicit { after(&tests, &test) } else { test }, holds));
    }
    Way { tests, witness: path.witness.clone() }
}

/// A term without the alternatives that earlier tests have ruled out.
fn after(earlier: &[(Expr, bool)], term: &Expr) -> Expr {
    term.rewrite(&mut |part| {
        let [test, then, otherwise] = part.operands_of(&Op::If)? else { return None };
        let (_, holds) = earlier.iter().find(|it| it.0 == *test)?;
        Some(after(earlier, if *holds { then } else { otherwise }))
    })
}

fn literal((test, holds): &(Expr, bool)) -> Expr {
    test.to_be(*holds)
}

/// The ways for a test of several terms to come out, which exclude one another.
fn parts(study: &Study, test: &Expr, holds: bool) -> Option<Vec<Vec<(Expr, bool)>>> {
    let (neutral, operands) = match test.operation()? {
        _ if term_of(study, test).is_some() => return None,
        (Op::Not, [inner]) => return parts(study, inner, !holds),
        (Op::And, operands) => (true, operands),
        (Op::Or, operands) => (false, operands),
        _ => return None,
    };
    let passed = |end: usize| operands[..end].iter().map(move |it| (it.clone(), neutral));
    let settled_by = |at: usize| passed(at).chain([(operands[at].clone(), holds)]).collect_vec();
    Some(match holds == neutral {
        true => vec![passed(operands.len()).collect()],
        false => (0..operands.len()).map(settled_by).collect(),
    })
}

fn term_of(study: &Study, test: &Expr) -> Option<Expr> {
    study.as_set(test).filter(|_| is_readable(test)).map(|(term, _)| term)
}

fn tabulate(study: &Study, flow: &Flow, mut paths: Vec<Way>) -> Option<Table> {
    let incomplete = paths.len() > MAX_RULES;
    paths.truncate(MAX_RULES);
    let rows: Vec<Row> = paths.iter().map(|path| tests_by_term(study, path)).collect();
    let terms: Vec<&Expr> = rows.iter().flatten().map(|(term, _)| term).unique().collect();
    let rule = |(number, (path, row)): (usize, (&Way, &Row))| {
        let exit = flow.exits.iter().find(|exit| exit.reach.holds(&path.witness) == Some(true));
        let span = exit.map_or(flow.program.name_span, |exit| exit.span);
        let cell = |term: &&Expr| {
            let tests = row.iter().filter(|(it, _)| it == *term).map(|(_, test)| test.clone());
            let test = Expr::all(tests);
            let test = if term.is_test() { test } else { study.shortened(&test) };
            Cell::new(span, &as_cell(&test, term), test)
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
fn tests_by_term(study: &Study, path: &Way) -> Row {
    let open = path.tests.iter().filter(|it| it.0.value().is_none());
    open.map(|it| (term_of(study, &it.0).unwrap_or_else(|| it.0.clone()), literal(it))).collect()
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
    /// The tables as another file is to hold them.
    pub fn exported_tables(&self) -> Vec<Table> {
        let detailed = self.flow.as_ref().and_then(|flow| table_by_condition(self, flow));
        detailed.map_or_else(|| self.tables().to_vec(), |it| vec![it])
    }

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
