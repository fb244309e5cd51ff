//! The independence pairs of a subject's decisions, for its preview.

use std::sync::Arc;

use itertools::Itertools;

use super::Block;
use crate::model::ExistingCase;
use crate::model::predicate::{Evaluation, Independence, Pairing, Predicate};
use crate::study::predicates::{Pairs, independent_rows};
use crate::study::{Study, counted};
use crate::suite::holds_pair;

const MAX_DECISIONS: usize = 8;
/// A wider table cannot be read.
const MAX_CONDITIONS: usize = 26;
/// With more, the pairs of the first few say little, and would take most of a hover's time.
const MAX_RULES: usize = 500;

/// For the decisions with several conditions. `tests` is `None` where there cannot be any.
pub fn blocks(study: &Study, tests: Option<&[ExistingCase]>) -> Vec<Block> {
    if study.subject.tables.iter().any(|it| it.rules.len() > MAX_RULES) {
        let note = "`fencepost gen --technique mcdc` gives the independence pairs of the rules.";
        return vec![Block::Note(note.into())];
    }
    let mut compound = study.predicates();
    // The two ends of a range are among the edges.
    compound.retain(|it| it.conditions.len() > 1 && study.as_set(&it.test()).is_none());
    let shown = compound.iter().filter(|it| it.conditions.len() <= MAX_CONDITIONS);
    let shown = shown.take(MAX_DECISIONS).collect_vec();
    let rest = (compound.len() > shown.len()).then(|| {
        let count = counted(compound.len() - shown.len(), "more decision");
        Block::Note(format!("`fencepost gen --technique mcdc` also gives the pairs of {count}."))
    });
    shown.into_iter().flat_map(|it| decision(study, it, tests)).chain(rest).collect()
}

/// A line for each condition, and a column for each case.
fn decision(
    study: &Study,
    predicate: &Arc<Predicate>,
    tests: Option<&[ExistingCase]>,
) -> Vec<Block> {
    let rows = independent_rows(study, predicate);
    let pairs = Pairs::among(rows.iter().enumerate());
    let letter =
        |truth: Option<bool>| truth.map_or("-", |it| if it { "T" } else { "F" }).to_owned();
    let line = |first: &str, cell: &dyn Fn((usize, &Evaluation)) -> String, last: [String; 2]| {
        let last = last.into_iter().take(1 + usize::from(tests.is_some()));
        [first.to_owned()]
            .into_iter()
            .chain(rows.iter().enumerate().map(cell))
            .chain(last)
            .collect()
    };
    let conditions = predicate.conditions.iter().enumerate().map(|(condition, (name, _))| {
        let last = pairs.strictest(condition).map(|(pairing, [a, b])| {
            let how = match pairing {
                Pairing::UniqueCause => "",
                Pairing::ShortCircuit => ", short circuit",
                Pairing::Masking => ", masking",
            };
            let wanted = Independence { predicate: predicate.clone(), condition, pairing };
            let tested =
                if holds_pair(study, &wanted, tests.unwrap_or_default()) { "yes" } else { "no" };
            [format!("{} and {}{how}", a + 1, b + 1), tested.into()]
        });
        let last = last.unwrap_or_else(|| ["none found".into(), String::new()]);
        line(name, &|(_, row)| letter(row.truths[condition]), last)
    });
    let header =
        line("condition", &|(at, _)| (at + 1).to_string(), ["pair", "tested"].map(Into::into));
    let results = line("→ result", &|(_, row)| letter(Some(row.result)), Default::default());
    vec![
        Block::Heading(format!("Independence pairs (MC/DC) of {}", predicate.name)),
        Block::Table([header].into_iter().chain(conditions).chain([results]).collect()),
    ]
}
