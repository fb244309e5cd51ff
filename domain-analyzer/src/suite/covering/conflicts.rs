//! The choices that no row can have, and the rules that are to blame.

use itertools::Itertools;

use super::space::{Compiled, Space};
use super::{Cell, Refusal};
use crate::model::choices::Model;

/// Conflicts beyond which the rules are not looked for.
const MAX_EXPLAINED: usize = 50;

pub struct Conflict {
    /// A factor and its choice. `None` where the rules allow no row at all.
    pub choice: Option<Cell>,
    /// None of them can be left out.
    pub rules: Vec<usize>,
}

pub fn conflicts(model: &Model) -> Result<Vec<Conflict>, Refusal> {
    let sizes = model.sizes();
    let every = sizes.iter().map(|size| (0..*size).collect()).collect_vec();
    let space = |rules: &[usize]| -> Result<Option<Space>, Refusal> {
        Compiled::new(&sizes, rules.iter().map(|it| &model.rules[*it].condition))?.space(&every)
    };
    let rules = (0..model.rules.len()).collect_vec();
    let excluded = match space(&rules)? {
        None => vec![None],
        Some(mut space) => {
            let cells =
                every.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |it| (at, *it)));
            let excluded = cells.filter(|cell| !space.allows(&[*cell])).map(Some).collect();
            space.check()?;
            excluded
        }
    };
    let conflict = |(at, choice): (usize, Option<Cell>)| {
        let excludes = |rules: &[usize]| match space(rules) {
            Ok(Some(mut space)) => !space.allows(choice.as_slice()) && space.check().is_ok(),
            other => other.is_ok(),
        };
        let rules = if at < MAX_EXPLAINED { needed(rules.clone(), excludes) } else { Vec::new() };
        Conflict { choice, rules }
    };
    Ok(excluded.into_iter().enumerate().map(conflict).collect())
}

/// Leaves out ever smaller runs of the items, for as long as the rest suffices.
pub fn needed<T: Clone>(mut items: Vec<T>, suffices: impl Fn(&[T]) -> bool) -> Vec<T> {
    let mut run = items.len();
    while run > 0 {
        let mut start = 0;
        while start < items.len() {
            let rest = [&items[..start], &items[(start + run).min(items.len())..]].concat();
            if suffices(&rest) { items = rest } else { start += run }
        }
        run = if run == 1 { 0 } else { run.div_ceil(2) };
    }
    items
}
