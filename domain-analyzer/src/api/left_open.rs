//! What the analysis of a subject could not settle, and why.

use itertools::Itertools;

use super::Block;
use crate::logic::Answer;
use crate::model::*;
use crate::program::one_line;
use crate::study::{Study, listed};

/// Of each sort.
const MAX_NAMED: usize = 5;
/// Pairs of one partition's classes that are asked about.
const MAX_PAIRS: usize = 200;

/// In words, and as a goal for the solver.
type Question = (String, Expr);

pub fn blocks(study: &Study) -> Vec<Block> {
    let (unread, opaque, open) = (unread_cells(study), opaque_inputs(study), undecided(study));
    let notes = [
        (!unread.is_empty())
            .then(|| format!("Not decided, since it is beyond the tests that are read: {unread}.")),
        (!opaque.is_empty()).then(|| {
            format!("A test cannot set {opaque}, so cases that depend on that are to-dos.")
        }),
        (!open.is_empty())
            .then(|| format!("Not decided, since no example and no proof was found: {open}.")),
    ];
    Block::notes("Left open".into(), notes.into_iter().flatten())
}

fn unread_cells(study: &Study) -> String {
    let cells = study.subject.tables.iter().flat_map(|it| &it.rules).flat_map(|rule| {
        let unread = rule.cells.iter().filter_map(|it| it.as_undecided());
        unread.map(|text| format!("{} in rule {}", one_line(text), rule.number))
    });
    listed(cells.take(MAX_NAMED))
}

/// Those that some decision reads.
fn opaque_inputs(study: &Study) -> String {
    let decisions = study.flow.iter().flat_map(|flow| &flow.decisions);
    let read = decisions.flat_map(|it| study.solver.with_guesses(&it.test).inputs());
    let opaque = read.map(|at| &study.subject.inputs[at]).filter(|it| !it.settable);
    listed(opaque.map(|it| &it.name).unique().take(MAX_NAMED))
}

fn undecided(study: &Study) -> String {
    let branches = study.flow.iter().flat_map(|flow| {
        flow.decisions
            .iter()
            .map(|it| (format!("whether {} can hold", flow.text(it.span)), it.reach.and(&it.test)))
    });
    let classes = study.subject.partitions.iter().flat_map(about_classes);
    let may_have_gap = |(at, table): &(usize, &Table)| {
        table.policy.is_single_hit()
            && table.default.is_none()
            && study.grid(*at).is_vague.contains(&true)
    };
    let tables = study.subject.tables.iter().enumerate().filter(may_have_gap);
    let gaps = tables.map(|(_, it)| ("whether the table has a gap".to_owned(), it.unmatched()));
    let questions = branches.chain(classes).chain(gaps);
    let open = questions.filter(|(_, goal)| study.solver.solve(goal) == Answer::Undecided);
    open.map(|it| it.0).unique().take(MAX_NAMED).join("; ")
}

fn about_classes(partition: &Partition) -> impl Iterator<Item = Question> {
    let classes = partition.classes.iter();
    let members =
        classes.clone().map(|it| (format!("whether {} has a member", it.name), it.test.clone()));
    let pairs = classes.clone().filter(|it| !it.otherwise).array_combinations().take(MAX_PAIRS);
    let overlaps = pairs
        .map(|[a, b]| (format!("whether {} and {} overlap", a.name, b.name), a.test.and(&b.test)));
    let gap = classes.clone().all(|it| !it.otherwise).then(|| {
        (
            format!("whether {} has a gap", partition.name),
            Expr::all(classes.map(|it| it.test.not())),
        )
    });
    members.chain(overlaps).chain(gap)
}
